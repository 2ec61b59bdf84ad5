package dev.coppice.service.api.datasets;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.messages.DriverRequest;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A page of a dataset's rows, in forms that {@code /predict} takes back. */
public final class Previews {
    private Previews() {}

    static String json(DriverRequest.TextRows table, @Nullable String next) {
        ObjectNode answer = JsonNodeFactory.instance.objectNode();
        answer.set("rows", rows(table));
        return (next == null ? answer : answer.put("next", next)).toString();
    }

    static ArrayNode rows(DriverRequest.TextRows table) {
        ArrayNode rows = JsonNodeFactory.instance.arrayNode();
        for (List<@Nullable String> cells : table.rows()) {
            ObjectNode row = rows.addObject();
            for (int i = 0; i < cells.size(); i++) {
                put(row, table.columns().columns().get(i), cells.get(i));
            }
        }
        return rows;
    }

    private static void put(ObjectNode row, Column column, @Nullable String cell) {
        if (cell == null) {
            row.putNull(column.name());
            return;
        }
        switch (column.type()) {
            case BOOLEAN -> row.put(column.name(), Boolean.parseBoolean(cell));
            case INTEGER -> row.put(column.name(), Long.parseLong(cell));
            // JSON has no infinity, so one is written as a string.
            case DOUBLE -> row.put(column.name(), Cells.parseDouble(cell));
            case STRING, TIMESTAMP, UNSUPPORTED -> row.put(column.name(), cell);
        }
    }

    /** {@code writing} is applied to each name and cell. */
    static String csv(DriverRequest.TextRows table, UnaryOperator<String> writing) {
        return csv(
                table.columns().names(),
                table.rows().stream()
                        .map(cells -> cells.stream()
                                .map(cell -> requireNonNullElse(cell, ""))
                                .toList()),
                writing);
    }

    public static String csv(List<String> header, Stream<List<String>> rows, UnaryOperator<String> writing) {
        StringWriter text = new StringWriter();
        try (CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(text)) {
            Stream.concat(Stream.of(header), rows)
                    .forEach(
                            cells -> csv.writeRecord(cells.stream().map(writing).toList()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
