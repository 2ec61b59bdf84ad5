package dev.coppice.bench;

import java.util.Arrays;
import java.util.stream.LongStream;

/** Times a call that is repeated. */
final class Stopwatch {
    private static final long WARM_NANOS = 150_000_000;
    private static final long TIMED_NANOS = 250_000_000;
    private static final int MIN_CALLS = 3;

    private Stopwatch() {}

    /** The median, in seconds, after a warm-up. */
    static double median(Runnable call) {
        repeat(call, WARM_NANOS, 1);
        long[] nanos = repeat(call, TIMED_NANOS, MIN_CALLS);
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e9;
    }

    private static long[] repeat(Runnable call, long forNanos, int atLeast) {
        LongStream.Builder times = LongStream.builder();
        long begun = System.nanoTime();
        for (int calls = 0; calls < atLeast || System.nanoTime() - begun < forNanos; calls++) {
            long start = System.nanoTime();
            call.run();
            times.add(System.nanoTime() - start);
        }
        return times.build().toArray();
    }
}
