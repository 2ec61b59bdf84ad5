package dev.coppice.service.api.predictions;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowReader;
import dev.coppice.lib.arrow.ArrowSource;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads an Arrow request. Columns that the model does not need are not decoded, whatever their types. */
final class ArrowRows {
    private static final String PLACE = "the Arrow schema";

    private ArrowRows() {}

    /** {@code memory} is as for {@link ArrowReader}. */
    static SentRows read(Model model, byte[] body, @Nullable String id, LongConsumer memory) {
        ArrowReader reader = new ArrowReader(ArrowSource.of(body), "the Arrow body", memory);
        List<ArrowField> fields = reader.fields();
        List<String> names = fields.stream().map(ArrowField::name).toList();
        int[] positions = InputColumns.bind(model, names, PLACE);
        int idField = id == null ? -1 : Ids.find(id, names, PLACE);
        Map<Integer, List<ArrowColumn>> parts = new TreeMap<>();
        for (int field = 0; field < fields.size(); field++) {
            if (positions[field] >= 0 || field == idField) {
                parts.put(field, new ArrayList<>());
            }
        }
        long rows = 0;
        while (reader.next()) {
            rows += reader.rows();
            model.checkRows(rows);
            if (reader.rows() > 0) {
                parts.forEach((field, earlier) -> earlier.add(reader.column(field)));
            }
        }

        Schema inputs = model.inputs().accepted();
        Values[] values = new Values[inputs.size()];
        Ids ids = null;
        for (Map.Entry<Integer, List<ArrowColumn>> each : parts.entrySet()) {
            int field = each.getKey();
            ArrowColumn column = ArrowColumn.concat(fields.get(field).type(), each.getValue());
            each.getValue().clear();
            if (field == idField) {
                ids = Ids.of(names.get(field), column);
            }
            if (positions[field] >= 0) {
                Column input = inputs.columns().get(positions[field]);
                values[positions[field]] =
                        column.as(input, model.inputs().reading().format(input));
            }
        }
        return new SentRows(new Batch(inputs, List.of(values), (int) rows), ids);
    }
}
