package dev.coppice.service.api.predictions.oip;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.service.api.predictions.InputColumns;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Turns a request's tensors into a model's features, or into its raw columns. */
final class Inputs {
    private Inputs() {}

    /** Whether they skip the pipeline. */
    static boolean areFeatures(List<Tensor> tensors) {
        return tensors.size() == 1 && tensors.getFirst().name().equals(InferRequest.FEATURES);
    }

    static Matrix features(Model model, List<Tensor> tensors, byte[] body) {
        try {
            return areFeatures(tensors)
                    ? model.withoutMarkers(direct(model, tensors.getFirst(), body))
                    : model.encode(rawColumns(model, tensors, body));
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    static Batch columns(Model model, List<Tensor> tensors, byte[] body) {
        try {
            return rawColumns(model, tensors, body);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static CoppiceException unreadable(IOException cause) {
        return invalidRequest("Cannot read the inputs' data: " + cause.getMessage());
    }

    /** Features that skip the pipeline. Binary ones are scored where they lie. */
    private static Matrix direct(Model model, Tensor tensor, byte[] body) throws IOException {
        int width = model.manifest().features().size();
        if (tensor.shape().size() != 2 || tensor.shape().getLast() != width) {
            throw invalidRequest(
                    "The shape of " + tensor.name() + " must be [rows, " + width + "], but is " + tensor.shape() + ".");
        }
        Precision precision = switch (tensor.datatype()) {
            case FP32 -> Precision.FLOAT32;
            case FP64 -> Precision.FLOAT64;
            default -> throw invalidRequest("The datatype of " + tensor.name() + " must be FP32 or FP64.");
        };
        int rows = tensor.elements() / width;
        model.checkRows(rows);
        if (tensor.binary()) {
            return new Matrix(
                    MemorySegment.ofArray(body).asSlice(tensor.offset(), tensor.length()), precision, rows, width);
        }
        Elements elements = Elements.of(tensor, body);
        Matrix features = Matrix.allocate(precision, rows, width);
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < width; column++) {
                features.set(row, column, elements.nextNumber());
            }
        }
        elements.finish();
        return features;
    }

    private static Batch rawColumns(Model model, List<Tensor> tensors, byte[] body) throws IOException {
        int[] positions =
                InputColumns.bind(model, tensors.stream().map(Tensor::name).toList(), "the inputs");
        int rows = tensors.getFirst().shape().getFirst().intValue();
        model.checkRows(rows);
        Elements[] columns = new Elements[model.inputs().accepted().size()];
        for (int i = 0; i < positions.length; i++) {
            Tensor tensor = tensors.get(i);
            if (positions[i] >= 0) {
                if (tensor.shape().getFirst() != rows || tensor.elements() != rows) {
                    throw invalidRequest("The shape of input '%s' must be [%d] or [%d, 1], but is %s."
                            .formatted(tensor.name(), rows, rows, tensor.shape()));
                }
                columns[positions[i]] = Elements.of(tensor, body);
            }
        }
        BatchBuilder batch = model.inputs().newBatch(rows);
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns.length; column++) {
                columns[column].next(batch, model.inputs().accepted(), column);
            }
            batch.endRow();
        }
        for (Elements column : columns) {
            column.finish();
        }
        return batch.build();
    }
}
