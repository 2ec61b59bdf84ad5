package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes a large batch through the GPU in pieces, so that some arrive while others are computed and leave. For one thread at a time. */
final class TransferPipeline {
    static final int IN_BYTES = Integer.getInteger("x.in", 8 << 20);
    static final int OUT_BYTES = 2 << 20;

    private static final int SLOTS = 4;
    private static final int MIN_PIECE_BYTES = Integer.getInteger("x.min", 1 << 20);

    private final Gpu gpu;

    /** Every piece arrives on this one stream. On several, their copies got in each other's way. */
    private final GpuStream arrivals;

    private final List<TransferBuffer> slots;
    private final ParallelCopy copier = new ParallelCopy();

    /** The work on one piece. */
    interface Stage {
        /** Queues it on the slot's stream. Returns where the result will be in pinned memory, or null if it goes straight to {@code target}. */
        @Nullable
        Matrix start(TransferBuffer slot, int firstRow, Matrix target);
    }

    /** Queues a kernel that scores rows in device memory into device memory. */
    interface Kernel {
        void launch(GpuStream stream, long input, int rows, long out);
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
        boolean direct = goesDirectly(precision, out);
        long most = Math.min(IN_BYTES / rows.rowBytes(), fittingRows(precision, out));
        long least = Math.max(1, MIN_PIECE_BYTES / rows.rowBytes());
        // Nothing overlaps the last piece's kernel, or the staging of the first, so pieces are small there.
        IntUnaryOperator sizes =
                done -> (int) Math.min(most, Math.max(least, Math.min((rows.rows() - done) / 2, pinned ? most : done)));
        run(out, sizes, (slot, first, target) -> {
            Matrix piece = rows.slice(first, target.rows());
            arrivals.copy(
                    slot.deviceIn(), (pinned ? piece.data() : stage(piece, slot.hostIn())).address(), piece.bytes());
            slot.stream().follow(arrivals);
            return score(slot, kernel, slot.deviceIn(), precision, direct, target);
        });
    }

    /** Scores rows in device memory. */
    void predict(long rowsAddress, long rowBytes, Kernel kernel, Precision precision, Matrix out) {
        boolean direct = goesDirectly(precision, out);
        run(
                out,
                _ -> fittingRows(precision, out),
                (slot, first, target) ->
                        score(slot, kernel, rowsAddress + first * rowBytes, precision, direct, target));
    }

    private boolean goesDirectly(Precision precision, Matrix out) {
        return out.precision() == precision && gpu.isPinned(out.data());
    }

    private static int fittingRows(Precision precision, Matrix out) {
        return OUT_BYTES / (out.columns() * precision.bytes());
    }

    private static @Nullable Matrix score(
            TransferBuffer slot, Kernel kernel, long input, Precision precision, boolean direct, Matrix target) {
        kernel.launch(slot.stream(), input, target.rows(), slot.deviceOut());
        Matrix result = direct ? target : new Matrix(slot.hostOut(), precision, target.rows(), target.columns());
        slot.stream().copy(result.data().address(), slot.deviceOut(), result.bytes());
        return direct ? null : result;
    }

    /** Copies rows into {@code pinned}, and returns that. */
    MemorySegment stage(Matrix rows, MemorySegment pinned) {
        copier.copy(rows, new Matrix(pinned, rows.precision(), rows.rows(), rows.columns()));
        return pinned;
    }

    /** Fills {@code out} a piece at a time. {@code sizes} gives the most rows of the next piece, from the number that are done. */
    void run(Matrix out, IntUnaryOperator sizes, Stage stage) {
        record Piece(TransferBuffer slot, @Nullable Matrix result, Matrix target) {}
        Deque<Piece> underWay = new ArrayDeque<>();
        try {
            for (int done = 0, started = 0; done < out.rows() || !underWay.isEmpty(); ) {
                if (done < out.rows() && underWay.size() < SLOTS) {
                    TransferBuffer slot = slots.get(started++ % SLOTS);
                    Matrix target = out.slice(done, Math.min(sizes.applyAsInt(done), out.rows() - done));
                    underWay.add(new Piece(slot, stage.start(slot, done, target), target));
                    done += target.rows();
                } else {
                    Piece oldest = underWay.remove();
                    oldest.slot().stream().synchronize();
                    if (oldest.result() != null) {
                        copier.copy(oldest.result(), oldest.target());
                    }
                }
            }
        } catch (RuntimeException e) {
            drain(e);
            throw e;
        }
    }

    /** No copy may still be touching the caller's memory when a failure reaches the caller. */
    private void drain(RuntimeException failure) {
        for (GpuStream stream : Stream.concat(
                        Stream.of(arrivals), slots.stream().map(TransferBuffer::stream))
                .toList()) {
            try {
                stream.synchronize();
            } catch (CoppiceException e) {
                failure.addSuppressed(e);
            }
        }
    }
}
