package dev.coppice.lib.forest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;

class GpuDelayTest {
    private static final long SLOW = 2_000_000;

    private final GpuDelay delay = new GpuDelay(Duration.ZERO, Runnable::run);

    /** The expected delay before each probe, when a slow call starts probes that wait so long. */
    private List<Long> watch(IntToLongFunction waits) {
        List<Long> expected = new ArrayList<>();
        delay.observe(SLOW, () -> {
            expected.add(delay.nanos());
            return OptionalLong.of(waits.applyAsLong(expected.size() - 1));
        });
        return expected;
    }

    @Test
    void aQuickCallStartsNoProbes() {
        List<String> probes = new ArrayList<>();
        delay.observe(GpuDelay.NOTICEABLE_NANOS - 1, () -> {
            probes.add("probe");
            return OptionalLong.empty();
        });
        assertThat(probes).isEmpty();
    }

    @Test
    void oneSlowCallAndOneSlowProbeMoveNoRequest() {
        assertThat(watch(probe -> probe == 5 ? SLOW : 0))
                .hasSize(GpuDelay.WINDOW)
                .containsOnly(0L);
    }

    @Test
    void aSharedGpuIsAvoidedUntilItsProbesAreQuickAgain() {
        List<Long> expected = watch(probe -> probe < 300 && probe % 10 == 0 ? SLOW : 1000);

        assertThat(expected.subList(0, 11)).containsOnly(0L);
        assertThat(expected.subList(11, expected.size())).containsOnly(SLOW).hasSize(280 + GpuDelay.WINDOW - 10);
        assertThat(delay.nanos()).isZero();
    }

    @Test
    void probesEndWithTheirModelAndAnotherCanStartThem() {
        Iterator<OptionalLong> waits = List.of(OptionalLong.of(SLOW), OptionalLong.of(SLOW), OptionalLong.empty())
                .iterator();
        delay.observe(SLOW, waits::next);

        assertThat(delay.nanos()).isZero();
        assertThat(watch(_ -> 0)).hasSize(GpuDelay.WINDOW);
    }
}
