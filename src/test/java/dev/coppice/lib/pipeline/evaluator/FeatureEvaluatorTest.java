package dev.coppice.lib.pipeline.evaluator;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.schema;
import static dev.coppice.lib.pipeline.Tables.steps;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.Batch;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FeatureEvaluatorTest {
    private final FeatureEvaluator evaluator = new FeatureEvaluator(
            schema("fare double, km double, zone string, tip double"),
            steps(
                    "{'filter': 'fare > 0 AND km > 1'}, {'sample': {'fraction': 0.01}}, {'derive': {'tenth': 'km / 10'}}"),
            List.of(new Feature("zone", STRING, List.of("b", "a")), new Feature("tenth", DOUBLE, null)));

    @Test
    void needsOnlyTheFeaturesColumnsAndAnswersEveryRow() {
        assertThat(evaluator.inputs()).isEqualTo(schema("km double, zone string"));
        Batch rows = batch("km double, zone string", "1|a", "?|new", "1e300|b");
        float[] floats = new float[6];
        double[] doubles = new double[6];
        evaluator.encode(rows, floats);
        evaluator.encode(rows, doubles);
        assertThat(floats).containsExactly(1, 0.1f, Float.NaN, Float.NaN, 0, Float.MAX_VALUE);
        assertThat(doubles).containsExactly(1, 0.1, Double.NaN, Double.NaN, 0, 1e299);
    }

    @Test
    void manyRowsGetTheBitsThatEachGetsAlone() {
        List<String> kinds = List.of("1|a", "?|new", "1e300|b", "-7|?", "0.3|a");
        Batch rows = batch(
                "km double, zone string",
                IntStream.range(0, 1100).mapToObj(row -> kinds.get(row % 5)).toArray(String[]::new));
        float[] floats = new float[2200];
        double[] doubles = new double[2200];
        evaluator.encode(rows, floats);
        evaluator.encode(rows, doubles);

        for (int i = 0; i < floats.length; i++) {
            float[] oneFloat = new float[2];
            double[] oneDouble = new double[2];
            evaluator.encode(rows.slice(i / 2, i / 2 + 1), oneFloat);
            evaluator.encode(rows.slice(i / 2, i / 2 + 1), oneDouble);
            assertThat(Float.floatToRawIntBits(floats[i])).isEqualTo(Float.floatToRawIntBits(oneFloat[i % 2]));
            assertThat(Double.doubleToRawLongBits(doubles[i])).isEqualTo(Double.doubleToRawLongBits(oneDouble[i % 2]));
        }
        assertThat(FeatureEvaluator.isUnseen(floats[2])).isTrue();
        assertThat(FeatureEvaluator.isUnseen(floats[6])).isFalse();
    }

    @Test
    void threadsDoNotSeeEachOthersRows() {
        assertThat(IntStream.range(0, 20_000).parallel().filter(i -> {
                    float[] out = new float[2];
                    evaluator.encode(batch("km double, zone string", i * 10 + "|a"), out);
                    return (int) out[1] != i;
                }))
                .isEmpty();
    }

    @Test
    void refusesCategoriesThatTheColumnCannotTellApart() {
        for (List<String> categories : List.of(List.of("7", "007"), List.of("1.5"), List.of(""))) {
            assertThatThrownBy(() -> new FeatureEvaluator(
                            schema("zip integer"), List.of(), List.of(new Feature("zip", INTEGER, categories))))
                    .hasMessageContainingAll("Cannot code the column 'zip'", "'" + categories.getLast() + "'");
        }
    }
}
