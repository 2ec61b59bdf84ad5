package dev.coppice.service.api.predictions.oip;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import java.util.List;

/** An output, in its model's precision. Every platform that runs Coppice is little-endian, as the protocol is. */
record OutputTensor(String name, List<Integer> shape, Matrix values) {
    static OutputTensor of(Model model, String name, Matrix values) {
        List<Integer> shape = name.equals(InferRequest.SHAP)
                ? shapShape(model, values.rows() / model.width(Output.MARGIN))
                : List.of(values.rows(), values.columns());
        if (values.precision() == model.precision()) {
            return new OutputTensor(name, shape, values);
        }
        Matrix converted = Matrix.allocate(model.precision(), values.rows(), values.columns());
        values.copyTo(converted);
        return new OutputTensor(name, shape, converted);
    }

    /** The shape of the SHAP values of some rows. */
    static List<Integer> shapShape(Model model, int rows) {
        int outputs = model.width(Output.MARGIN);
        int width = model.manifest().features().size() + 1;
        return outputs == 1 ? List.of(rows, width) : List.of(rows, outputs, width);
    }

    Datatype datatype() {
        return Datatype.of(values.precision());
    }
}
