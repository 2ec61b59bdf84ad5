package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.Matrix;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Copies host memory on several cores, since one core copies at a fraction of the speed of the GPU's link. For one calling thread
 * at a time. The caller copies too, so it never waits for a helper to start.
 */
final class ParallelCopy {
    private static final int PART_BYTES = Integer.getInteger("x.part", 128 << 10);
    private static final int HELPERS = Math.min(
            Integer.getInteger("x.helpers", 8),
            Runtime.getRuntime().availableProcessors() / Integer.getInteger("x.div", 2));

    /** Waking a thread takes about as long as copying a piece, so a helper waits this long for the batch's next one. */
    private static final long SPIN_NANOS = 300_000;

    private static final Executor THREADS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("gpu-copy-", 0).daemon().factory());

    private final AtomicInteger helpers = new AtomicInteger();
    private volatile @Nullable Copy current;

    /** Copies into a matrix of the same shape, in that one's precision. */
    void copy(Matrix source, Matrix target) {
        int partRows = (int) Math.max(1, PART_BYTES / source.rowBytes());
        if (source.rows() <= 2 * partRows || !source.isShareable() || !target.isShareable()) {
            source.copyTo(target);
            return;
        }
        Copy copy = new Copy(source, target, partRows);
        current = copy;
        try {
            recruit();
        } finally {
            copy.finish();
            current = null;
        }
    }

    /** Each helper starts two more, so that the caller pays for one start alone. */
    private void recruit() {
        if (helpers.getAndUpdate(count -> Math.min(count + 1, HELPERS)) < HELPERS) {
            THREADS.execute(this::help);
        }
    }

    private void help() {
        try {
            recruit();
            recruit();
            for (long idleSince = System.nanoTime(); System.nanoTime() - idleSince < SPIN_NANOS; ) {
                Copy copy = current;
                if (copy != null && copy.copyPart()) {
                    idleSince = System.nanoTime();
                } else {
                    Thread.onSpinWait();
                }
            }
        } finally {
            helpers.decrementAndGet();
        }
    }

    private static final class Copy {
        private final Matrix source;
        private final Matrix target;
        private final int partRows;
        private final int parts;
        private final AtomicInteger taken = new AtomicInteger();
        private final AtomicInteger ended = new AtomicInteger();
        private volatile @Nullable RuntimeException failure;

        Copy(Matrix source, Matrix target, int partRows) {
            this.source = source;
            this.target = target;
            this.partRows = partRows;
            parts = Math.ceilDiv(source.rows(), partRows);
        }

        /** False if no part was left. */
        boolean copyPart() {
            int part = taken.get() < parts ? taken.getAndIncrement() : parts;
            if (part >= parts) {
                return false;
            }
            try {
                int first = part * partRows;
                int count = Math.min(partRows, source.rows() - first);
                source.slice(first, count).copyTo(target.slice(first, count));
            } catch (RuntimeException e) {
                failure = e;
            } finally {
                ended.incrementAndGet();
            }
            return true;
        }

        void finish() {
            while (ended.get() < parts) {
                if (!copyPart()) {
                    Thread.onSpinWait();
                }
            }
            RuntimeException thrown = failure;
            if (thrown != null) {
                throw thrown;
            }
        }
    }
}
