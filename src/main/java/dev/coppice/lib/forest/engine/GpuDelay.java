package dev.coppice.lib.forest.engine;

import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * How long a small batch waits for the GPU. A GPU gives each process a turn of some milliseconds, so while a job trains there, the
 * CPU answers small batches sooner. Thread-safe.
 *
 * <p>A slow call may have other causes, so it only starts a thread that probes the GPU. The probes, and no request, then pay for
 * learning whether the GPU is still shared.
 */
final class GpuDelay {
    /** A wait below this is noise. */
    static final long NOTICEABLE_NANOS = 300_000;

    /** The probes that are remembered. One slow probe among them is ignored. */
    static final int WINDOW = 100;

    private static final long IDLE_NANOS = 5_000_000_000L;

    private final Duration interval;
    private final Executor thread;
    private final AtomicBoolean probing = new AtomicBoolean();
    private volatile long nanos;
    private volatile boolean asked;

    GpuDelay() {
        this(Duration.ofMillis(10), Thread.ofPlatform().name("gpu-probe").daemon()::start);
    }

    GpuDelay(Duration interval, Executor thread) {
        this.interval = interval;
        this.thread = thread;
    }

    /** The wait to expect, or 0. */
    long nanos() {
        long now = nanos;
        if (now > 0 && !asked) {
            asked = true;
        }
        return now;
    }

    /** Reports a call's wait. {@code probe} makes a call and gives its wait, or nothing once it no longer can. */
    void observe(long waitNanos, Supplier<OptionalLong> probe) {
        if (waitNanos >= NOTICEABLE_NANOS && !probing.getAndSet(true)) {
            thread.execute(() -> watch(probe));
        }
    }

    private void watch(Supplier<OptionalLong> probe) {
        long[] waits = new long[WINDOW];
        long lastAsked = System.nanoTime();
        try {
            for (long count = 0; (count < WINDOW || nanos > 0) && System.nanoTime() - lastAsked < IDLE_NANOS; count++) {
                OptionalLong wait = probe.get();
                if (wait.isEmpty()) {
                    return;
                }
                waits[(int) (count % WINDOW)] = wait.getAsLong();
                long second = Arrays.stream(waits).sorted().toArray()[WINDOW - 2];
                nanos = second < NOTICEABLE_NANOS ? 0 : second;
                if (asked) {
                    asked = false;
                    lastAsked = System.nanoTime();
                }
                LockSupport.parkNanos(interval.toNanos());
            }
        } finally {
            nanos = 0;
            probing.set(false);
        }
    }
}
