package dev.coppice.lib.model.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RandomForests;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.Scorer;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelImport;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TritonRepositoryTest {
    static Stream<ReferenceModel> references() {
        return Stream.concat(
                ReferenceModel.all().stream(),
                Stream.of("skl-hist", "skl-boosting-binary", "skl-boosting-classes", "cat-binary-cbm")
                        .map(ReferenceModel::named));
    }

    @ParameterizedTest
    @MethodSource("references")
    void theTreesGiveTheSameBitsOrAreRefused(ReferenceModel reference) throws IOException {
        Model model = new Model(ModelImport.bundle(reference.file(), Manifest.RoundsServed.BEST));
        Forest forest = model.forest().orElseThrow();
        if (forest.precision() == Precision.FLOAT64
                || (forest.width(Output.MARGIN) > 1
                        && !Set.of(Link.Kind.SOFTMAX, Link.Kind.ARGMAX)
                                .contains(forest.link(Output.VALUE).kind()))) {
            assertThatThrownBy(() -> new TritonRepository(model, "m", 3))
                    .hasMessageContaining(forest.precision() == Precision.FLOAT64 ? "float32" : "several outputs");
            return;
        }

        Map<String, byte[]> files = files(new TritonRepository(model, "m", 3));

        assertThat(files)
                .containsOnlyKeys(
                        "m/config.pbtxt",
                        "m/3/",
                        "m_features/config.pbtxt",
                        "m_features/3/model.onnx",
                        "m_trees/config.pbtxt",
                        "m_trees/3/xgboost.json");
        Forest written = ForestReader.read(files.get("m_trees/3/xgboost.json"), Rounds.ALL);
        Matrix rows = RandomForests.rows(forest, forest.precision(), 200, 1);
        assertThat(Scorer.plain(written).score(written, rows, Output.VALUE))
                .containsExactly(Scorer.plain(forest).score(forest, rows, Output.VALUE));
    }

    private static Map<String, byte[]> files(TritonRepository repository) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            repository.writeWhole(zip);
        }
        Map<String, byte[]> files = new HashMap<>();
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                files.put(entry.getName(), zip.readAllBytes());
            }
        }
        return files;
    }
}
