package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.Matrix;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Copies host memory on several cores, since one core copies at a tenth of the speed of the GPU's link. For one calling thread at a
 * time. Copies are made in the order that they were started. The caller copies too, so it never waits for a helper to start.
 */
final class ParallelCopy {
    /** A copy of this many parts or fewer is left to the caller. */
    private static final int MIN_SHARED_PARTS = 8;

    private static final int PART_BYTES = 32 << 10;

    /** With eight, wide rows reached 70 to 90% of the rate from pinned memory. More than twelve gained nothing. */
    private static final int HELPERS = Math.min(12, Runtime.getRuntime().availableProcessors() * 3 / 4);

    /** Waking a thread takes longer than a piece's copy, so a helper waits this long for the batch's next one. */
    private static final long WAIT_NANOS = 1_000_000;

    private static final Executor THREADS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("gpu-copy-", 0).daemon().factory());

    private final AtomicInteger helpers = new AtomicInteger();

    /** The copies that have parts which nobody has taken. */
    private final Queue<Copy> queue = new ConcurrentLinkedQueue<>();

    /** Starts a copy into a matrix of the same shape, in that one's precision. Both must stay until it is finished. */
    Copy start(Matrix source, Matrix target) {
        Copy copy = new Copy(source, target);
        if (copy.parts > MIN_SHARED_PARTS && source.isShareable() && target.isShareable()) {
            queue.add(copy);
            recruit();
        }
        return copy;
    }

    /** Each helper starts two more, so that the caller pays for one start alone. */
    private void recruit() {
        if (helpers.get() < HELPERS && helpers.getAndUpdate(count -> Math.min(count + 1, HELPERS)) < HELPERS) {
            THREADS.execute(this::help);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // An idle helper must give way to any thread that shares its core.
    private void help() {
        try {
            recruit();
            recruit();
            for (long idleSince = System.nanoTime(); System.nanoTime() - idleSince < WAIT_NANOS; ) {
                Copy copy = queue.peek();
                if (copy == null) {
                    Thread.yield();
                } else if (copy.copyPart()) {
                    idleSince = System.nanoTime();
                } else {
                    queue.remove(copy);
                }
            }
        } finally {
            helpers.decrementAndGet();
        }
    }

    /** A copy that is under way. */
    final class Copy {
        private final Matrix source;
        private final Matrix target;
        private final int partRows;
        private final int parts;
        private final AtomicInteger taken = new AtomicInteger();
        private final AtomicInteger ended = new AtomicInteger();
        private volatile @Nullable RuntimeException failure;

        private Copy(Matrix source, Matrix target) {
            this.source = source;
            this.target = target;
            partRows = (int) Math.max(1, PART_BYTES / source.rowBytes());
            parts = Math.ceilDiv(source.rows(), partRows);
        }

        /** False if no part was left. */
        private boolean copyPart() {
            int part = taken.get() < parts ? taken.getAndIncrement() : parts;
            if (part >= parts) {
                return false;
            }
            try {
                int first = part * partRows;
                Matrix from = source.slice(first, Math.min(partRows, source.rows() - first));
                Matrix to = target.slice(first, from.rows());
                if (from.precision() == to.precision()) {
                    Memcpy.copy(from.data(), to.data(), from.bytes());
                } else {
                    from.copyTo(to);
                }
            } catch (RuntimeException e) {
                failure = e;
            } finally {
                ended.incrementAndGet();
            }
            return true;
        }

        /** Helps until the copy has ended. */
        @SuppressWarnings("ThreadPriorityCheck") // The helper that has the last part may share this core.
        void finish() {
            while (ended.get() < parts) {
                if (!copyPart()) {
                    Thread.yield();
                }
            }
            queue.remove(this);
            RuntimeException thrown = failure;
            failure = null;
            if (thrown != null) {
                throw thrown;
            }
        }
    }
}
