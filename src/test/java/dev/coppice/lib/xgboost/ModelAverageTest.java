package dev.coppice.lib.xgboost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModelAverageTest {
    @ParameterizedTest
    @ValueSource(strings = {"xgb-softprob", "xgb-cat-partition"})
    void itsMarginsAreTheWeightedMeanOfItsMembers(String name) {
        ReferenceModel reference = ReferenceModel.named(name);
        byte[] other = reference
                .text()
                .replaceFirst("\"base_score\": ?\"[^\"]*\"", "\"base_score\":\"2.5E-1\"")
                .getBytes(UTF_8);
        Forest first = reference.forest();
        Forest second = ForestReader.read(other, Rounds.ALL);
        assertThat(second.intercept(0)).isNotEqualTo(first.intercept(0));

        ModelAverage average = new ModelAverage();
        average.add(reference.file(), 0.25);
        average.add(other, 0.75);
        Forest mean = ForestReader.read(average.json(), Rounds.ALL);

        assertThat(mean.rounds()).isEqualTo(2 * first.rounds());
        Matrix rows = reference.rows(first);
        for (int row = 0; row < rows.rows(); row++) {
            double[] a = first.margins(rows, row);
            double[] b = second.margins(rows, row);
            assertThat(mean.margins(rows, row))
                    .containsExactly(
                            IntStream.range(0, a.length)
                                    .mapToDouble(i -> 0.25 * a[i] + 0.75 * b[i])
                                    .toArray(),
                            within(1e-4));
        }
    }
}
