package dev.coppice.service.api.predictions.oip;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.messages.predictionlog.LabelWriter;
import dev.coppice.messages.predictionlog.LogColumns;
import dev.coppice.service.serving.PredictionCall;
import dev.coppice.service.serving.ServedVersion;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A request's tensors as rows. */
final class TensorRows implements PredictionCall.Rows {
    private static final Schema IDS = new Schema(List.of(LogColumns.ID));

    /** The raw columns as the version that answers has read them. */
    private record Reading(Model model, Batch inputs) {}

    private final InferRequest request;
    private final byte[] body;
    private final @Nullable String loggedId;
    private @Nullable Reading first;

    TensorRows(InferRequest request, byte[] body, @Nullable String loggedId) {
        this.request = request;
        this.body = body;
        this.loggedId = loggedId;
    }

    @Override
    public Matrix features(ServedVersion served) {
        Batch inputs = inputs(served.model());
        return inputs == null
                ? Inputs.features(served.model(), request.inputs(), body)
                : served.model().encode(inputs);
    }

    @Override
    public @Nullable Batch inputs(Model model) {
        if (Inputs.areFeatures(request.inputs())) {
            return null;
        }
        if (first == null) {
            first = new Reading(model, Inputs.columns(model, request.inputs(), body));
        }
        return model.equals(first.model()) ? first.inputs() : Inputs.columns(model, request.inputs(), body);
    }

    /** An input with the name of the log's id column, or else the request's own id, with each row's number if there are several. */
    @Override
    public IntFunction<@Nullable String> ids(int rows) {
        for (Tensor tensor : request.inputs()) {
            if (loggedId != null && Schema.key(tensor.name()).equals(Schema.key(loggedId))) {
                return read(tensor, rows);
            }
        }
        String id = LabelWriter.id(request.id());
        return row -> id == null || rows == 1 ? id : id + ":" + row;
    }

    @Override
    public boolean areRead(Model model) {
        return Inputs.areFeatures(request.inputs()) || (first != null && model.equals(first.model()));
    }

    private IntFunction<@Nullable String> read(Tensor tensor, int rows) {
        try {
            if (tensor.elements() != rows) {
                return _ -> null;
            }
            Elements elements = Elements.of(tensor, body);
            BatchBuilder ids = new BatchBuilder(IDS);
            for (int row = 0; row < rows; row++) {
                elements.next(ids, IDS, 0);
                ids.endRow();
            }
            elements.finish();
            Values texts = ids.build().columns().getFirst();
            return row -> Cells.text(texts, ColumnType.STRING, row);
        } catch (IOException | CoppiceException _) {
            return _ -> null;
        }
    }
}
