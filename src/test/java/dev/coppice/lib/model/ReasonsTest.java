package dev.coppice.lib.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.testing.Tables;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReasonsTest {
    private static Model model(byte[] file) {
        return new Model(ModelImport.bundle(file, Manifest.RoundsServed.ALL));
    }

    @Test
    void ranksBySizeThenByOrderAndLeavesTheBiasOut() {
        Reasons reasons = new Reasons(model(Tables.stump(0)), 5);
        Matrix contributions = Matrix.of(new double[] {1, -2, 9, -2, 2, 9, -0.0, 0, 9}, 3, 3);

        assertThat(reasons.strongest(contributions, 0)).containsExactly(1, 0);
        assertThat(reasons.strongest(contributions, 1)).containsExactly(0, 1);
        assertThat(reasons.strongest(contributions, 2)).containsExactly(0, 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 40})
    void givesTheStartOfAStableSort(int top) {
        Reasons reasons = new Reasons(model(Tables.wideStump(40)), top);
        Random random = new Random(top);
        for (int trial = 0; trial < 100; trial++) {
            double[] line = random.ints(41, -6, 7).asDoubleStream().toArray();

            assertThat(reasons.strongest(Matrix.of(line, 1, 41), 0))
                    .containsExactly(IntStream.range(0, 40)
                            .boxed()
                            .sorted(Comparator.comparingDouble(feature -> -Math.abs(line[feature])))
                            .limit(top)
                            .mapToInt(Integer::intValue)
                            .toArray());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "xgb-softprob, true",
        "xgb-softmax, true",
        "lgb-multiclass, true",
        "xgb-binary-logistic, false",
        "xgb-multi-target, false",
        "xgb-quantile, false"
    })
    void knowsWhichModelsChooseAmongClasses(String name, boolean multiclass) {
        assertThat(new Reasons(model(ReferenceModel.named(name).file()), 1).multiclass())
                .isEqualTo(multiclass);
    }

    @Test
    void oneAgainstAllChoosesAClassToo() {
        String text = ReferenceModel.named("lgb-multiclass")
                .text()
                .replaceFirst("objective=multiclass (\\S+)", "objective=multiclassova $1 sigmoid:1");

        assertThat(text).contains("multiclassova");
        assertThat(new Reasons(model(text.getBytes(UTF_8)), 1).lists()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"xgb-softprob", "xgb-softmax", "lgb-multiclass"})
    void thePredictedClassHasTheGreatestMargin(String name) {
        ReferenceModel reference = ReferenceModel.named(name);
        Forest forest = reference.forest();
        Matrix rows = reference.rows(forest);
        Reasons reasons = new Reasons(model(reference.file()), 1);

        for (int row = 0; row < rows.rows(); row++) {
            double[] margins = forest.margins(rows, row);
            assertThat(margins[reasons.predictClass(rows, row)])
                    .isEqualTo(Arrays.stream(margins).max().orElseThrow());
        }
    }
}
