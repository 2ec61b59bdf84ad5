package dev.coppice.lib.forest;

/** Times a call while a model is loaded, to choose between ways of scoring it. */
public final class Timing {
    private static final int REPEATS = 5;
    private static final long PATIENCE_NANOS = 3_000_000;

    private Timing() {}

    /** The nanoseconds of the fastest of a few calls: at least two, and more while they are quick. */
    public static long fastest(Runnable call) {
        long best = Long.MAX_VALUE;
        long spent = 0;
        for (int i = 0; i < REPEATS && (i < 2 || spent < PATIENCE_NANOS); i++) {
            long start = System.nanoTime();
            call.run();
            long nanos = System.nanoTime() - start;
            best = Math.min(best, nanos);
            spent += nanos;
        }
        return best;
    }
}
