package dev.coppice.driver.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class YieldingTest {
    private static final List<String> WORKER = List.of("0");

    private int jobs = 1;
    private double now;
    private final Yielding yielding = new Yielding(_ -> jobs, () -> now);

    @Test
    void aLongJobPausesUntilTheNewOneHasEndedOrIsNewNoMore() {
        Yielding.Job old = yielding.start(WORKER);
        now = 10;
        assertThat(old.pauses()).isFalse();

        jobs = 2;
        Yielding.Job quick = yielding.start(WORKER);
        now = 10.5;
        assertThat(old.pauses()).isTrue();
        assertThat(quick.pauses()).isFalse();
        jobs = 1;
        assertThat(old.pauses()).isFalse();

        now = 20;
        jobs = 2;
        Yielding.Job slow = yielding.start(WORKER);
        assertThat(old.pauses()).isTrue();
        now += Yielding.NEW_SECONDS;
        assertThat(List.of(old.pauses(), slow.pauses())).containsOnly(false);
    }

    @Test
    void noJobPausesForOneElsewhereOrWhileItHasSeveralWorkers() {
        Yielding.Job elsewhere = yielding.start(List.of("2"));
        Yielding.Job wide = yielding.start(List.of("0", "1"));
        now = 10;
        jobs = 2;
        var _ = yielding.start(WORKER);

        assertThat(List.of(elsewhere.pauses(), wide.pauses())).containsOnly(false);
    }

    @Test
    void anEndlessStreamOfNewJobsTakesHalfOfALongOnesTime() {
        Yielding.Job old = yielding.start(WORKER);
        jobs = 2;
        int paused = 0;
        for (int tick = 0; tick < 30_000; tick++) {
            now = tick / 100.0;
            if (tick % 100 == 0) {
                var _ = yielding.start(WORKER);
            }
            paused += old.pauses() ? 1 : 0;
        }

        assertThat(paused).isBetween(14_900, 15_010);
    }
}
