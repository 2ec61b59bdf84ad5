package dev.coppice.executor.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Importance;
import dev.coppice.testing.Tables;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShapImportanceTest {
    private static final long[] PLACES = RowSample.places(10_000, 100);

    /** A worker's part of the sample, from blocks of these sizes whose first feature is the row's place. */
    private static RowSample sample(int first, Integer... sizes) {
        try (Arena arena = Arena.ofConfined()) {
            Blocks rows = new BaselineRecorderTest.Rows(
                    first,
                    List.of(sizes),
                    values -> arena.allocateFrom(ValueLayout.JAVA_FLOAT, values).address());
            return new RowSample(PLACES, first, rows, BaselineRecorderTest.WIDTH, Device.CPU);
        }
    }

    private static LongStream places(RowSample sample) {
        Matrix rows = sample.features();
        return IntStream.range(0, rows.rows()).mapToLong(row -> (long) rows.get(row, 0));
    }

    @Test
    void anyWorkersAndBlocksGiveOneRowOfEachPart() {
        long[] shared = Stream.of(sample(0, 1, 4000, 17), sample(4018), sample(4018, 5000, 982))
                .flatMapToLong(ShapImportanceTest::places)
                .toArray();

        assertThat(shared).isEqualTo(places(sample(0, 10_000)).toArray());
        assertThat(LongStream.of(shared).map(place -> place / 100).toArray())
                .isEqualTo(LongStream.range(0, 100).toArray());
    }

    @Test
    void theSampleGrowsWithTheJobWithinBounds() {
        ShapImportance wide = new ShapImportance(ForestReader.read(Tables.wideStump(30_000), Rounds.ALL));

        assertThat(wide.sampleSize(40)).isEqualTo(40);
        assertThat(wide.sampleSize(10_000)).isEqualTo(100);
        assertThat(wide.sampleSize(500_000_000)).isEqualTo(590);
        assertThat(wide.sampleSize(50_000_000_000L)).isEqualTo(2048);
    }

    @Test
    void theSumsAreTheSameOnAnyNumberOfThreads() {
        Forest stump = ForestReader.read(Tables.stump(10), Rounds.ALL);
        RowSample sample = sample(0, 10_000);

        assertThat(new ShapImportance(stump).sums(sample, 3, () -> {}))
                .containsExactly(new double[] {50, 0, 100}, within(1e-9))
                .isEqualTo(new ShapImportance(stump).sums(sample, 1, () -> {}));
    }

    @Test
    void aWorkerWithoutRowsAddsNothing() {
        assertThat(new ShapImportance(ForestReader.read(Tables.stump(10), Rounds.ALL)).sums(sample(4018), 2, () -> {}))
                .containsExactly(0, 0, 0);
    }

    @Test
    void aSampleWithoutWeightGivesNoMean() {
        List<Importance> stored = List.of(Json.read("{\"feature\":\"a\",\"gain\":1.0,\"splits\":2}", Importance.class));

        assertThat(ShapImportance.withMeans(stored, List.of("a"), new double[] {0, 0}))
                .isEqualTo(stored);
        assertThat(ShapImportance.withMeans(stored, List.of("a"), new double[] {3, 2}))
                .containsExactly(new Importance("a", 1, 2, 1.5));
    }
}
