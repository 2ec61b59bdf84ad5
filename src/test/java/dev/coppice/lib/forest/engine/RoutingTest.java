package dev.coppice.lib.forest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoutingTest {
    @Test
    void batchesGoToTheGpuFromTheSizeAtWhichItIsFaster() {
        Routing routing = Routing.choose(4096, rows -> 1000L * rows, rows -> 12_000L + rows);
        // At 32 rows the GPU is faster too, but not by the cost of handing the batch over.
        assertThat(routing.gpuRows()).isEqualTo(64);
        assertThat(routing.inlineRows()).isEqualTo(64);
    }

    @Test
    void oneSlowTimingOfTheCpuMovesNoSmallBatch() {
        Routing routing = Routing.choose(4096, rows -> rows == 2 ? 90_000 : 1000L * rows, _ -> 40_000);
        assertThat(routing.gpuRows()).isEqualTo(128);
    }

    @Test
    void aGpuThatIsNeverFasterGetsNothing() {
        assertThat(Routing.choose(4096, rows -> 10L * rows, rows -> 12_000 + 20L * rows)
                        .gpuRows())
                .isEqualTo(Routing.NEVER);
    }

    @Test
    void aHeavyForestIsNotTimedOnLargeBatches() {
        List<Integer> timed = new ArrayList<>();
        Routing routing = Routing.choose(
                4096,
                rows -> {
                    timed.add(rows);
                    return 200_000L * rows;
                },
                _ -> Long.MAX_VALUE);
        assertThat(timed).containsExactly(1, 2, 4);
        assertThat(routing.inlineRows()).isZero();
    }
}
