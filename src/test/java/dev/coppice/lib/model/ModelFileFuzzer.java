package dev.coppice.lib.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.testing.Fuzzing;
import dev.coppice.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Any file is refused, or becomes a model whose trees can be walked. */
public final class ModelFileFuzzer {
    private ModelFileFuzzer() {}

    public static void fuzzerTestOneInput(byte[] file) {
        Fuzzing.accepts(() -> walk(file));
    }

    static void walk(byte[] file) {
        Model model = new Model(ModelImport.bundle(file, Manifest.RoundsServed.BEST));
        BatchBuilder row = model.inputs().newBatch(1);
        IntStream.range(0, model.inputs().accepted().size()).forEach(column -> row.setText(column, "1"));
        row.endRow();
        Matrix features = model.encode(row.build());
        model.forest()
                .ifPresent(forest -> assertThat(forest.margins(features, 0)).hasSize(forest.width(Output.MARGIN)));
    }

    public static List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Fuzzing.files(Path.of("src/test/resources"), "model\\.(json|ubj|txt)"));
        seeds.add(Tables.stump(1));
        ReferenceModel.foreign("expected.csv").forEach(model -> seeds.add(model.file()));
        seeds.add(MlflowImportTest.folder());
        return seeds;
    }
}
