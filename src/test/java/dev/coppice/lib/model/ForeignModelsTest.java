package dev.coppice.lib.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.Scorer;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.testing.Fuzzing;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ONNX, CatBoost and linear leaves, from the file to the label, against those tools' own answers. */
class ForeignModelsTest {
    private static final ForestRuntime RUNTIME = new ForestRuntime();

    static List<ReferenceModel> readable() {
        return ReferenceModel.foreign("expected.csv");
    }

    static List<ReferenceModel> refused() {
        return ReferenceModel.foreign("refusal.txt");
    }

    @Test
    void noneIsLeftOut() {
        assertThat(readable()).hasSize(54);
        assertThat(ReferenceModel.foreign("labels.csv")).hasSize(23);
        assertThat(ReferenceModel.foreign("contribs.csv")).hasSize(12);
        assertThat(refused()).hasSize(20);
    }

    @ParameterizedTest
    @MethodSource("readable")
    void answersAsItsToolDoes(ReferenceModel reference) {
        Model model = imported(reference.file());
        Forest forest = model.forest().orElseThrow();
        Matrix rows = encode(model, reference);
        // ONNX Runtime gives floats, even of doubles.
        double tolerance = reference.files().containsKey("model.onnx") ? 1e-6 : 1e-12;
        try (ForestEngine engine = RUNTIME.load(forest, Placement.CPU)) {
            for (Scorer scorer : List.<Scorer>of(engine::predict, Scorer.plain(forest))) {
                reference.assertMatches("expected.csv", scorer.score(forest, rows, Output.VALUE), tolerance);
                if (reference.files().containsKey("margin.csv")) {
                    reference.assertMatches("margin.csv", scorer.score(forest, rows, Output.MARGIN), tolerance);
                }
            }
            if (reference.files().containsKey("labels.csv")) {
                List<String> labels = reference.csv("labels.csv").stream()
                        .skip(1)
                        .map(line -> line[0].toLowerCase(Locale.ROOT))
                        .toList();
                assertThat(labels(model, engine, rows, Output.VALUE)).isEqualTo(labels);
                assertThat(labels(model, engine, rows, Output.MARGIN)).isEqualTo(labels);
            }
            if (reference.files().containsKey("contribs.csv")) {
                reference.assertMatches("contribs.csv", engine.explain(rows), 1e-9);
            } else if (model.isExplainable()) {
                assertSumToMargins(forest, rows, engine.explain(rows));
            }
        }
    }

    private static List<String> labels(Model model, ForestEngine engine, Matrix rows, Output output) {
        Matrix out = Matrix.allocate(model.precision(), rows.rows(), model.width(output));
        model.outputStage().predict(engine, rows, output, out);
        return IntStream.range(0, rows.rows())
                .mapToObj(row -> model.outputStage().label(out, row, output))
                .toList();
    }

    private static void assertSumToMargins(Forest forest, Matrix rows, double[] contributions) {
        double[] margins = Scorer.plain(forest).score(forest, rows, Output.MARGIN);
        int width = rows.columns() + 1;
        for (int i = 0; i < margins.length; i++) {
            assertThat(Arrays.stream(contributions, i * width, (i + 1) * width).sum() - margins[i])
                    .isBetween(-1e-5, 1e-5);
        }
    }

    @ParameterizedTest
    @MethodSource("refused")
    void whatCannotBeExactIsRefusedByName(ReferenceModel reference) {
        assertThatThrownBy(() -> imported(reference.file()))
                .isInstanceOfSatisfying(
                        CoppiceException.class,
                        e -> assertThat(e.code().status()).isEqualTo(400))
                .hasMessageContaining(new String(reference.files().get("refusal.txt"), UTF_8));
    }

    @Test
    void aGraphIsScoredInThePrecisionOfItsInputs() {
        assertThat(imported(ReferenceModel.named("skl-columns").file()).precision())
                .isEqualTo(Precision.FLOAT32);
        assertThat(imported(ReferenceModel.named("skl-doubles").file()).precision())
                .isEqualTo(Precision.FLOAT64);
    }

    @ParameterizedTest
    @ValueSource(strings = {"skl-boosting", "cat-regression-cbm"})
    void anOffsetCannotReplaceAnIntercept(String name) {
        ModelImport.Options options = new ModelImport.Options(Manifest.RoundsServed.BEST, null, "start");
        assertThatThrownBy(() -> ModelImport.bundle(ReferenceModel.named(name).file(), options))
                .hasMessageStartingWith("Cannot use 'offset' with an ONNX model, or a CatBoost model with a bias");
    }

    @ParameterizedTest
    @ValueSource(strings = {"onnx-5-floats", "cat-poisson-cbm"})
    void aFileThatIsCutShortIsRefused(String name) {
        byte[] file = ReferenceModel.named(name).file();
        // The last bytes of an ONNX file name its operator sets, and say nothing of the model.
        for (int length = file.length - 24; length > 4; length -= 1 + length / 200) {
            byte[] cut = Arrays.copyOf(file, length);
            assertThatThrownBy(() -> imported(cut), "%d bytes", length).hasMessageContaining("cut short");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "skl-columns",
                "onnx-5-floats",
                "onnx-lgb-split",
                "cat-classes-cbm",
                "cat-poisson-cbm",
                "cat-poisson-json",
                "linear-regression"
            })
    void damageIsRefusedOrHarmless(String name) {
        byte[] whole = ReferenceModel.named(name).file();
        SplittableRandom random = new SplittableRandom(1);
        int attempts = Integer.getInteger("coppice.test.mutants", 90);
        int accepted = 0;
        for (int attempt = 0; attempt < attempts; attempt++) {
            byte[] file = whole.clone();
            file[random.nextInt(file.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            accepted += Fuzzing.accepts(() -> ModelFileFuzzer.walk(file)) ? 1 : 0;
        }
        assertThat(accepted).isBetween(1, attempts - 1);
    }

    static Model imported(byte[] file) {
        return new Model(ModelImport.bundle(file, Manifest.RoundsServed.BEST));
    }

    private static Matrix encode(Model model, ReferenceModel reference) {
        List<String[]> lines = reference.csv("input.csv");
        int[] inputs = model.inputs().positions(List.of(lines.getFirst()));
        BatchBuilder rows = model.inputs().newBatch(lines.size());
        for (String[] line : lines.subList(1, lines.size())) {
            IntStream.range(0, line.length).forEach(column -> rows.setText(inputs[column], line[column]));
            rows.endRow();
        }
        return model.encode(rows.build());
    }
}
