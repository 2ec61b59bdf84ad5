package dev.coppice.lib.forest;

import java.util.function.IntFunction;
import java.util.function.LongSupplier;

/** Times calls while a model is loaded, to choose between ways of scoring it. It makes two, and more while they are quick. */
public record Timing(int mostCalls, long patienceNanos) {
    /** For a call that is repeated as it is. */
    public static final Timing BRIEF = new Timing(5, 3_000_000);

    /** The nanoseconds of the fastest call. */
    public long fastest(Runnable call) {
        return fastest(_ -> call, System::nanoTime);
    }

    /** As {@link #fastest(Runnable)}. {@code calls} prepares the first call, the second and so on, which is not timed. */
    public long fastest(IntFunction<Runnable> calls, LongSupplier clock) {
        long best = Long.MAX_VALUE;
        long spent = 0;
        for (int i = 0; i < mostCalls && (i < 2 || spent < patienceNanos); i++) {
            Runnable call = calls.apply(i);
            long start = clock.getAsLong();
            call.run();
            long nanos = clock.getAsLong() - start;
            best = Math.min(best, nanos);
            spent += nanos;
        }
        return best;
    }
}
