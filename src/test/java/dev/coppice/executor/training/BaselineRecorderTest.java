package dev.coppice.executor.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.drift.Histogram;
import dev.coppice.lib.drift.PredictionKind;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BaselineRecorderTest {
    static final int WIDTH = 2;

    /** Blocks of these sizes, whose rows count up from {@code first}. The second feature is missing in every fourth. */
    record Rows(int first, List<Integer> sizes, ToLongFunction<float[]> place) implements Blocks {
        @Override
        public int size() {
            return sizes.size();
        }

        @Override
        public Block open(int index) {
            int start = first
                    + sizes.subList(0, index).stream()
                            .mapToInt(Integer::intValue)
                            .sum();
            float[] values = new float[sizes.get(index) * WIDTH];
            for (int row = 0; row < sizes.get(index); row++) {
                values[row * WIDTH] = (float) start + row;
                values[row * WIDTH + 1] = row % 4 == 0 ? Float.NaN : 1;
            }
            return Block.borrowed(sizes.get(index), place.applyAsLong(values), List.of());
        }
    }

    static Sketch onHost(int first, Integer... sizes) {
        try (Arena arena = Arena.ofConfined()) {
            Rows rows = new Rows(
                    first,
                    List.of(sizes),
                    values -> arena.allocateFrom(ValueLayout.JAVA_FLOAT, values).address());
            return new BaselineRecorder(PredictionKind.NUMBER).finish(rows, WIDTH, Device.CPU);
        }
    }

    @Test
    void sortedRowsOnUnequalWorkersGiveTheDecilesOfAll() {
        List<Sketch> sketches = Stream.of(onHost(0, 500_000, 300_000, 1000), onHost(0), onHost(801_000, 199_000))
                .map(sketch -> Json.read(Json.write(sketch), Sketch.class))
                .toList();
        List<Feature> features = Stream.of("row", "holes")
                .map(name -> new Feature(name, ColumnType.DOUBLE, null))
                .toList();

        List<Histogram> histograms =
                Baseline.of(sketches, features, Map.of(), List.of()).features();

        Histogram rows = histograms.getFirst();
        assertThat(rows.edges().length).isBetween(9, 12);
        for (int bin = 1; bin < rows.edges().length; bin++) {
            assertThat(rows.shares()[bin])
                    .isLessThan(0.12)
                    .isCloseTo((rows.edges()[bin] - rows.edges()[bin - 1]) / 1e6, within(0.002));
        }
        assertThat(histograms.getLast().shares()).containsExactly(0, 0.75, 0, 0, 0.25);
    }
}
