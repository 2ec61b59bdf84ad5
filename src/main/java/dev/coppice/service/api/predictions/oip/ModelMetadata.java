package dev.coppice.service.api.predictions.oip;

import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.serving.ServedVersion;
import java.util.ArrayList;
import java.util.List;

/** What the protocol tells of a model. */
public record ModelMetadata(
        String name,
        List<String> versions,
        String platform,
        List<TensorMetadata> inputs,
        List<TensorMetadata> outputs) {
    private static final int ANY = -1;

    /** A tensor's name, type and shape, with -1 for the number of rows. */
    public record TensorMetadata(String name, String datatype, List<Integer> shape) {}

    /** Every model takes both kinds of input. One that does nothing to its columns lists the single tensor. */
    static ModelMetadata of(ServedVersion served, ModelEntry entry) {
        Model model = served.model();
        Manifest manifest = model.manifest();
        String floats = Datatype.of(model.precision()).name();
        boolean plain = manifest.provenance().training() == null
                && model.inputs().trained().columns().stream().allMatch(column -> column.type() == ColumnType.DOUBLE);
        List<TensorMetadata> inputs = plain
                ? List.of(new TensorMetadata(
                        InferRequest.FEATURES,
                        floats,
                        List.of(ANY, manifest.features().size())))
                : model.inputs().trained().columns().stream()
                        .map(column -> new TensorMetadata(
                                column.name(), Datatype.of(column.type()).name(), List.of(ANY, 1)))
                        .toList();
        List<TensorMetadata> outputs = new ArrayList<>();
        outputs.add(new TensorMetadata(InferRequest.PREDICTIONS, floats, List.of(ANY, model.width(Output.VALUE))));
        if (model.isExplainable()) {
            outputs.add(new TensorMetadata(InferRequest.SHAP, floats, OutputTensor.shapShape(model, ANY)));
        }
        if (manifest.intervals() != null) {
            outputs.add(new TensorMetadata(InferRequest.INTERVALS, floats, List.of(ANY, 2)));
        }
        return new ModelMetadata(
                entry.name(),
                entry.versions().keySet().stream().map(String::valueOf).toList(),
                "coppice_forest",
                inputs,
                outputs);
    }
}
