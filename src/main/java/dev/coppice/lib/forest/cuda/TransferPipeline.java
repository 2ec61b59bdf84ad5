package dev.coppice.lib.forest.cuda;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Passes a large batch through the GPU in pieces, so that some are staged and arrive while others are computed and leave. For one
 * thread at a time.
 */
final class TransferPipeline {
    static final int IN_BYTES = 8 << 20;
    static final int OUT_BYTES = 2 << 20;

    private static final int SLOTS = 6;
    private static final int MIN_PIECE_BYTES = 1 << 20;

    private final Gpu gpu;

    /** Every piece arrives on this one stream. On several, their copies got in each other's way. */
    private final GpuStream arrivals;

    private final List<TransferBuffer> slots;
    private final ParallelCopy copier = new ParallelCopy();

    /**
     * The work on one piece.
     *
     * @param staging null if the GPU can reach the rows where they lie
     * @param queue queues its copies and kernels, the last of them on the slot's stream
     * @param result where that leaves the result in pinned memory; null if it goes straight to the caller's
     */
    record Work(
            @Nullable Staging staging,
            Runnable queue,
            @Nullable Matrix result) {}

    /** Rows that must first be copied to a slot's pinned memory. */
    record Staging(Matrix rows, MemorySegment pinned) {}

    interface Planner {
        Work plan(TransferBuffer slot, int firstRow, Matrix target);
    }

    /**
     * Queues a kernel that scores rows in device memory into device memory. {@code load} is how many rows the GPU will have at once:
     * a kernel that is slow on one piece may leave room for the next ones.
     */
    interface Kernel {
        void launch(GpuStream stream, long input, int rows, int load, long out);
    }

    /** Pushes onto {@code releases} what gives each part back. */
    TransferPipeline(Gpu gpu, Deque<Runnable> releases) {
        this.gpu = gpu;
        arrivals = new GpuStream(gpu);
        releases.push(arrivals::close);
        slots = Stream.generate(() -> TransferBuffer.allocate(gpu, GpuStream::new, IN_BYTES, OUT_BYTES, releases))
                .limit(SLOTS)
                .toList();
    }

    /** Scores rows in host memory. {@code precision} is that of the kernel's predictions. */
    void predict(Matrix rows, Kernel kernel, Precision precision, Matrix out) {
        boolean pinned = gpu.isPinned(rows.data());
        Scoring scoring = scoring(kernel, precision, out);
        long most = Math.min(IN_BYTES / rows.rowBytes(), scoring.fittingRows());
        long least = Math.max(1, MIN_PIECE_BYTES / rows.rowBytes());
        // Nothing overlaps the last piece's kernel, or the staging of the first, so pieces are small there.
        IntUnaryOperator sizes =
                done -> (int) Math.min(most, Math.max(least, Math.min((rows.rows() - done) / 2, pinned ? most : done)));
        run(out, sizes, (slot, first, target) -> {
            Matrix piece = rows.slice(first, target.rows());
            Runnable queue = () -> {
                arrivals.copy(slot.deviceIn(), (pinned ? piece.data() : slot.hostIn()).address(), piece.bytes());
                slot.stream().follow(arrivals);
                scoring.queue(slot, slot.deviceIn(), first, target);
            };
            return new Work(pinned ? null : new Staging(piece, slot.hostIn()), queue, scoring.result(slot, target));
        });
    }

    /** Scores rows in device memory. */
    void predict(long rowsAddress, long rowBytes, Kernel kernel, Precision precision, Matrix out) {
        Scoring scoring = scoring(kernel, precision, out);
        run(
                out,
                _ -> scoring.fittingRows(),
                (slot, first, target) -> new Work(
                        null,
                        () -> scoring.queue(slot, rowsAddress + first * rowBytes, first, target),
                        scoring.result(slot, target)));
    }

    private Scoring scoring(Kernel kernel, Precision precision, Matrix out) {
        return new Scoring(kernel, precision, out, out.precision() == precision && gpu.isPinned(out.data()));
    }

    /** {@code direct} says whether predictions go from the GPU straight to {@code out}. */
    private record Scoring(Kernel kernel, Precision precision, Matrix out, boolean direct) {
        int fittingRows() {
            return OUT_BYTES / (out.columns() * precision.bytes());
        }

        @Nullable
        Matrix result(TransferBuffer slot, Matrix target) {
            return direct ? null : new Matrix(slot.hostOut(), precision, target.rows(), target.columns());
        }

        void queue(TransferBuffer slot, long input, int firstRow, Matrix target) {
            int load = Math.clamp((out.rows() - firstRow) / 2, target.rows(), SLOTS * target.rows());
            kernel.launch(slot.stream(), input, target.rows(), load, slot.deviceOut());
            Matrix to = requireNonNullElse(result(slot, target), target);
            slot.stream().copy(to.data().address(), slot.deviceOut(), to.bytes());
        }
    }

    /** A piece on its way. {@code staged} is the copy of its rows. */
    private record Piece(TransferBuffer slot, Work work, Matrix target, ParallelCopy.@Nullable Copy staged) {}

    /** Fills {@code out} a piece at a time. {@code sizes} gives the most rows of the next piece, from the number before it. */
    void run(Matrix out, IntUnaryOperator sizes, Planner planner) {
        Deque<Piece> staging = new ArrayDeque<>();
        Deque<Piece> onGpu = new ArrayDeque<>();
        // The copy that is taking each slot's last result away.
        IdentityHashMap<TransferBuffer, ParallelCopy.Copy> leaving = new IdentityHashMap<>();
        try {
            for (int done = 0, started = 0; done < out.rows() || !staging.isEmpty() || !onGpu.isEmpty(); ) {
                boolean mayStart = done < out.rows() && staging.size() + onGpu.size() < SLOTS;
                if (mayStart && (staging.isEmpty() || staging.getLast().staged() != null)) {
                    Matrix target = out.slice(done, Math.min(sizes.applyAsInt(done), out.rows() - done));
                    staging.add(start(slots.get(started++ % SLOTS), planner, done, target));
                    done += target.rows();
                } else if (!onGpu.isEmpty()
                        && (staging.isEmpty()
                                || onGpu.getFirst().slot().stream().isDone())) {
                    Piece oldest = onGpu.remove();
                    oldest.slot().stream().synchronize();
                    if (oldest.work().result() != null) {
                        leaving.put(oldest.slot(), copier.start(oldest.work().result(), oldest.target()));
                    }
                } else {
                    Piece next = staging.remove();
                    finish(next.staged());
                    finish(leaving.remove(next.slot()));
                    next.work().queue().run();
                    onGpu.add(next);
                }
            }
            leaving.values().forEach(ParallelCopy.Copy::finish);
        } catch (RuntimeException e) {
            // No copy may still be touching the caller's memory when the failure reaches the caller.
            staging.forEach(piece -> attempt(() -> finish(piece.staged()), e));
            leaving.values().forEach(copy -> attempt(copy::finish, e));
            attempt(arrivals::synchronize, e);
            slots.forEach(slot -> attempt(slot.stream()::synchronize, e));
            throw e;
        }
    }

    private Piece start(TransferBuffer slot, Planner planner, int firstRow, Matrix target) {
        Work work = planner.plan(slot, firstRow, target);
        if (work.staging() instanceof Staging(Matrix rows, MemorySegment pinned)) {
            return new Piece(
                    slot,
                    work,
                    target,
                    copier.start(rows, new Matrix(pinned, rows.precision(), rows.rows(), rows.columns())));
        }
        return new Piece(slot, work, target, null);
    }

    private static void finish(ParallelCopy.@Nullable Copy copy) {
        if (copy != null) {
            copy.finish();
        }
    }

    private static void attempt(Runnable step, RuntimeException failure) {
        try {
            step.run();
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
    }
}
