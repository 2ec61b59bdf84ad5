package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.FLOAT;
import static dev.coppice.lib.model.export.onnx.OnnxRuntime.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.frame.TestFiles;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.kmeans.CpuCentres;
import dev.coppice.lib.model.CentresFile;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.KeyedModelTest;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.ModelImport;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.lib.model.PredictionIntervals.Band;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.BatchBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class OnnxModelTest {
    static Stream<ReferenceModel> references() {
        return Stream.concat(ReferenceModel.all().stream(), ReferenceModel.foreign("expected.csv").stream());
    }

    @ParameterizedTest
    @MethodSource("references")
    void anImportedModelGivesItsLibrarysAnswersOnRawColumns(ReferenceModel reference) {
        Model model = new Model(ModelImport.bundle(reference.file(), Manifest.RoundsServed.ALL));
        if (reference.name().startsWith("linear-")) {
            assertThatThrownBy(() -> OnnxModel.whole(model, "test")).hasMessageStartingWith("its leaves are linear");
            return;
        }
        OnnxModel onnx = OnnxModel.whole(model, "test");
        List<String[]> lines = reference.csv("input.csv");
        List<String> header = List.of(lines.getFirst());
        BatchBuilder rows = new BatchBuilder(new Schema(onnx.columns()));
        for (String[] line : lines.subList(1, lines.size())) {
            for (int i = 0; i < onnx.columns().size(); i++) {
                String cell = line[header.indexOf(onnx.columns().get(i).name())];
                rows.setText(i, cell.isEmpty() ? null : cell);
            }
            rows.endRow();
        }

        Map<String, Object> answers = OnnxRuntime.run(onnx.proto(), OnnxRuntime.inputs(rows.build()));

        reference.assertMatches("expected.csv", numbers(answers.get("predictions")), 1e-5);
        if (reference.files().containsKey("margin.csv")) {
            reference.assertMatches("margin.csv", numbers(answers.get("margins")), 1e-5);
        }
        if (reference.files().containsKey("labels.csv")) {
            List<String[]> labels = reference.csv("labels.csv");
            for (int row = 0; row < labels.size() - 1; row++) {
                Object label = Array.get(answers.get("labels"), row);
                assertThat(label instanceof Double number ? Cells.text(number) : label.toString())
                        .isEqualToIgnoringCase(labels.get(row + 1)[0]);
            }
        }
    }

    @Test
    void fittedStepsAndCategoriesGiveTheFeaturesOfAPrediction() throws IOException {
        VocabularyStore vocabularies = VocabularyStore.inMemory();
        Statistic.Codes ids = new Statistic.Codes("ids", ColumnType.INTEGER, 2);
        Statistic.Codes words = new Statistic.Codes("words", ColumnType.STRING, 2);
        store(vocabularies, ids, bytes(16).putLong(9007199254740993L).putLong(7));
        store(
                vocabularies,
                words,
                bytes(14).put("ba".getBytes(UTF_8)).putInt(0).putInt(1).putInt(2));
        List<Step> steps = new ArrayList<>(Tables.steps("{'derive': {'h': 'hour(t)'}}, {'filter': 'length(w) > 5'}"));
        steps.add(new Step.Fitted(
                new Step.Categorify(List.of("id", "w"), 10, 1, Step.Coding.CATEGORY), Map.of("id", ids, "w", words)));
        Batch rows = Tables.batch(
                "features double, id integer, w string, c string, p boolean, t timestamp",
                "1e300|9007199254740993|a| red\t|true|2016-02-29 12:34:56",
                "-inf|9007199254740992|b|e\u0301|false|1969-12-31 23:59:59",
                "0.1|7||gone|?|?",
                "?|?|?|?|?|?",
                "-999|0|z||true|1970-01-01");
        Model model = clusters(
                rows.schema(),
                steps,
                List.of(
                        number("features"),
                        new Feature("id", ColumnType.INTEGER, List.of("0", "1", "2", "3")),
                        number("w"),
                        new Feature("c", ColumnType.STRING, List.of("gone", "red", "é"), List.of("gone")),
                        number("p"),
                        number("t"),
                        number("h")),
                vocabularies);
        OnnxModel onnx = OnnxModel.pipeline(model, "test");

        Object features =
                OnnxRuntime.run(onnx.proto(), OnnxRuntime.inputs(rows)).get("features_");

        assertThat(onnx.outputs()).containsEntry("features", "features_");
        assertThat(numbers(features)).containsExactly(numbers(OnnxRuntime.array(model.encode(rows))));
    }

    @Test
    void keyedStepsGiveTheFeaturesOfAPrediction(@TempDir Path folder) {
        try (TestFiles files = new TestFiles(folder)) {
            Model model = new Model(KeyedModelTest.bundle(files, false));
            Batch asked = KeyedModelTest.ASKED;
            Batch rows = new Batch(model.inputs().accepted(), asked.columns().subList(0, 2), asked.rows());

            Object features = OnnxRuntime.run(OnnxModel.pipeline(model, "test").proto(), OnnxRuntime.inputs(rows))
                    .get("features");

            assertThat(numbers(features)).containsExactly(numbers(OnnxRuntime.array(model.encode(rows))));
        }
    }

    @Test
    void aStepThatCannotBeExpressedIsNamed() {
        Model model = clusters(
                Tables.schema("x double, zip string"),
                Tables.steps("""
                        {'derive': {'unused': 'substr(zip, 2)'}}, {'derive': {'area': 'substr(zip, 1, 2)'}},
                        {'cast': {'area': 'double'}}"""),
                List.of(number("x"), number("area")),
                VocabularyStore.inMemory());

        assertThatThrownBy(() -> OnnxModel.whole(model, "test"))
                .hasMessage(
                        "for the feature 'area', steps[1].derive takes a part of a string (substr), which ONNX cannot"
                                + " do exactly. Ask for pipeline=false, which gives a model that takes the features.");
        assertThat(OnnxModel.predictor(model, "test").proto().getGraph().getInputList())
                .extracting(input -> input.getName())
                .containsExactly("features");
    }

    @Test
    void distancesFromCentresAreTheSameBits() {
        Random random = new Random(3);
        float[] values = new float[3 * 500];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextInt(5) == 0 ? Float.NaN : (float) random.nextGaussian();
        }
        // Two roundings of the second sum would give another float. The second row is as near to both centres.
        float[] edges = {0x1p-40f, 4097, Float.NaN, 0.5f, 0.5f, 0.5f, Float.MAX_VALUE, 0, 0};
        System.arraycopy(edges, 0, values, 0, edges.length);
        Matrix rows = Matrix.of(values, values.length / 3, 3);
        Model model = clusters(
                Tables.schema("x double, y double, z double"),
                List.of(),
                List.of(number("x"), number("y"), number("z")),
                VocabularyStore.inMemory());

        Map<String, Object> answers = OnnxRuntime.run(
                OnnxModel.predictor(model, "test").proto(), Map.of("features", OnnxRuntime.array(rows)));

        for (Output output : Output.values()) {
            Matrix expected = Matrix.allocate(Precision.FLOAT32, rows.rows(), model.width(output));
            new CpuCentres(model.centres().orElseThrow()).predict(rows, output, expected);
            assertThat(numbers(answers.get(output == Output.VALUE ? "predictions" : "margins")))
                    .containsExactly(numbers(OnnxRuntime.array(expected)));
        }
    }

    @Test
    void aProbabilityOnTheThresholdIsPositiveAndAPredictionOnABandsEndIsInIt() {
        OnnxGraph graph = new OnnxGraph();
        Tensor values = graph.input("x", FLOAT, OnnxGraph.ROWS, 1);
        Classes classes = new Classes(ColumnType.STRING, List.of("fraud", "ok"), "fraud", 0.25);
        var intervals = new PredictionIntervals(0.9, List.of(new Band(0.25, -0.125, 1), new Band(null, -1, 2)), 0.0);
        graph.output("labels", OutputNodes.labels(classes, values), OnnxGraph.ROWS);
        graph.output("intervals", OutputNodes.intervals(intervals, values), OnnxGraph.ROWS, 2);

        Map<String, Object> answers =
                OnnxRuntime.run(graph.model("test").build(), Map.of("x", new float[][] {{0.125f}, {0.25f}, {0.5f}}));

        assertThat((String[]) answers.get("labels")).containsExactly("ok", "fraud", "fraud");
        assertThat(numbers(answers.get("intervals"))).containsExactly(0, 1.125, 0.125, 1.25, 0, 2.5);
    }

    private static Feature number(String name) {
        return new Feature(name, ColumnType.DOUBLE, null);
    }

    private static ByteBuffer bytes(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void store(VocabularyStore vocabularies, Statistic.Codes codes, ByteBuffer bytes)
            throws IOException {
        byte[] stored = new byte[bytes.capacity()];
        bytes.get(0, stored);
        vocabularies.read(VocabularyStore.entry(codes), new ByteArrayInputStream(stored));
    }

    /** A model whose centres are all zeros and all ones. */
    private static Model clusters(Schema columns, List<Step> steps, List<Feature> features, VocabularyStore codes) {
        Manifest manifest = new Manifest(
                2,
                columns,
                Map.of(),
                steps,
                features,
                null,
                Manifest.RoundsServed.ALL,
                new Provenance("test", null, null, null),
                List.of(),
                List.of(),
                false,
                null);
        CentresFile centres = new CentresFile(
                List.of(Collections.nCopies(features.size(), 0f), Collections.nCopies(features.size(), 1f)));
        return new Model(new ModelBundle(manifest, Json.write(centres).getBytes(UTF_8), codes));
    }
}
