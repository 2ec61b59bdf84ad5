package dev.coppice.driver.training;

import org.jspecify.annotations.Nullable;

/** What is left of a job's {@code budgetSeconds} for its search. */
public final class TimeBudget {
    /** This share and these seconds are kept for merging, measuring, storing and loading the model. */
    private static final double RESERVE = 0.15;

    private static final double RESERVE_SECONDS = 0.5;

    private final long start = System.nanoTime();
    private final @Nullable Integer seconds;

    /** It counts from now. {@code seconds} is null for a job without a budget. */
    public TimeBudget(@Nullable Integer seconds) {
        this.seconds = seconds;
    }

    /** Null without a budget, and below 0 once it is spent. */
    public @Nullable Double secondsLeft() {
        return seconds == null ? null : (1 - RESERVE) * seconds - RESERVE_SECONDS - elapsed();
    }

    /** From 0 to 1, and 0 without a budget. */
    public double spent() {
        return seconds == null ? 0 : Math.min(1, elapsed() / seconds);
    }

    private double elapsed() {
        return (System.nanoTime() - start) / 1e9;
    }
}
