package dev.coppice.lib.forest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimingTest {
    private static final long[] NANOS = {50, 30, 40, 20, 25, 1};

    @ParameterizedTest
    @CsvSource({"0, 2, 30", "100, 3, 30", "130, 4, 20", "1000, 5, 20"})
    void callsGoOnWhileThereIsPatienceAndTheirPreparationIsNotCounted(long patience, int calls, long fastest) {
        AtomicLong clock = new AtomicLong();
        AtomicInteger made = new AtomicInteger();

        long found = new Timing(5, patience)
                .fastest(
                        call -> {
                            clock.addAndGet(10_000);
                            return () -> {
                                made.incrementAndGet();
                                clock.addAndGet(NANOS[call]);
                            };
                        },
                        clock::get);

        assertThat(found).isEqualTo(fastest);
        assertThat(made).hasValue(calls);
    }
}
