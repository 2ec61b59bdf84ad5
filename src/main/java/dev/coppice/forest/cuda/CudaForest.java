package dev.coppice.forest.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.coppice.cuda.GpuStream;
import dev.coppice.error.CoppiceException;
import dev.coppice.forest.Accelerator;
import dev.coppice.forest.Forest;
import dev.coppice.forest.Link;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;
import dev.coppice.forest.Precision;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A forest on the GPU: chooses the kernel for a batch, and moves its rows and predictions. */
final class CudaForest implements Accelerator.Resident {
    /** How long to watch for a small batch's predictions before asking the driver, which alone can report a fault. */
    private static final long SPIN_NANOS = 200_000;

    /** A batch is cut into at least this many pieces, so that copies overlap, unless they would be tiny. */
    private static final int MIN_PIECES = 4;

    private static final int MIN_PIECE_BYTES = 1 << 20;

    private final CudaAccelerator device;
    private final Forest forest;
    private final WalkLayout walk;
    private final @Nullable RankedLayout ranked;

    CudaForest(CudaAccelerator device, Forest forest) {
        this.device = device;
        this.forest = forest;
        walk = new WalkLayout(device.gpu, device.kernels, forest);
        try {
            ranked = RankedLayout.of(device.gpu, device.kernels, forest).orElse(null);
        } catch (RuntimeException e) {
            walk.close();
            throw e;
        }
    }

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        forest.checkShapes(rows, output, out);
        if (rows.rows() == 0) {
            return;
        }
        if (Math.max(rows.bytes(), rows.rows() * predictionBytes(out)) <= CudaAccelerator.SMALL_BYTES) {
            Slot slot = device.slots.take();
            try {
                predictInPlace(slot, rows, forest.link(output), out);
            } finally {
                device.slots.give(slot);
            }
            return;
        }
        List<Slot> pipeline = device.pipelines.take();
        try {
            predictInPieces(pipeline, rows, forest.link(output), out);
        } catch (RuntimeException e) {
            drain(pipeline, e);
            throw e;
        } finally {
            device.pipelines.give(pipeline);
        }
    }

    /** One launch and no copies: the kernel reads and writes pinned memory, and we watch the predictions arrive. */
    private void predictInPlace(Slot slot, Matrix rows, Link link, Matrix out) {
        Matrix staged = staged(slot, out);
        MemorySegment.copy(rows.data(), 0, slot.hostIn(), 0, rows.bytes());
        MemorySegment pending = slot.hostOut().asSlice(0, staged.bytes()).fill((byte) -1);
        walk.launch(
                slot.stream(),
                new Launch(
                        slot.hostIn().address(),
                        rows.precision(),
                        rows.rows(),
                        link,
                        pending.address(),
                        slot.deviceOut()));
        if (Boolean.getBoolean("x.sync") || !arrives(pending)) {
            slot.stream().synchronize();
        }
        staged.copyTo(out);
    }

    /** Whether every word changes from all ones in time. One that is rightly all ones only costs that time. */
    private static boolean arrives(MemorySegment pending) {
        long deadline = System.nanoTime() + SPIN_NANOS;
        for (long at = 0; at < pending.byteSize(); at += Integer.BYTES) {
            while (pending.get(JAVA_INT, at) == -1) {
                if (System.nanoTime() - deadline > 0) {
                    return false;
                }
                VarHandle.acquireFence();
            }
        }
        VarHandle.acquireFence();
        return true;
    }

    private void predictInPieces(List<Slot> pipeline, Matrix rows, Link link, Matrix out) {
        boolean pinnedIn = device.gpu.isPinned(rows.data());
        boolean pinnedOut = out.precision() == forest.precision() && device.gpu.isPinned(out.data());
        Slot any = pipeline.getFirst();
        long fitting = Math.min(
                any.hostIn().byteSize() / rows.rowBytes(), any.hostOut().byteSize() / predictionBytes(out));
        long wanted = Math.max(Math.ceilDiv(rows.rows(), MIN_PIECES), MIN_PIECE_BYTES / rows.rowBytes());
        int pieceRows = (int) Math.min(fitting, wanted);
        int pieces = Math.ceilDiv(rows.rows(), pieceRows);
        for (int piece = 0; piece < pieces + pipeline.size(); piece++) {
            Slot slot = pipeline.get(piece % pipeline.size());
            int earlier = piece - pipeline.size();
            // A stream orders the uses of its device buffers; only the staging buffers need the host to wait.
            if (earlier >= 0 && (!pinnedIn || !pinnedOut || piece >= pieces)) {
                slot.stream().synchronize();
                if (!pinnedOut) {
                    Matrix target = piece(out, earlier, pieceRows);
                    staged(slot, target).copyTo(target);
                }
            }
            if (piece < pieces) {
                Matrix source = piece(rows, piece, pieceRows);
                MemorySegment from = pinnedIn ? source.data() : slot.hostIn().copyFrom(source.data());
                MemorySegment to = pinnedOut ? piece(out, piece, pieceRows).data() : slot.hostOut();
                slot.stream().copy(slot.deviceIn(), from.address(), source.bytes());
                launch(slot.stream(), slot.deviceIn(), rows.precision(), source.rows(), link, slot.deviceOut());
                slot.stream().copy(to.address(), slot.deviceOut(), source.rows() * predictionBytes(out));
            }
        }
    }

    /** No copy may still be touching the caller's memory when a failure reaches the caller. */
    private static void drain(List<Slot> pipeline, RuntimeException failure) {
        for (Slot slot : pipeline) {
            try {
                slot.stream().synchronize();
            } catch (CoppiceException e) {
                failure.addSuppressed(e);
            }
        }
    }

    private static Matrix piece(Matrix whole, int piece, int pieceRows) {
        int first = piece * pieceRows;
        return whole.slice(first, Math.min(pieceRows, whole.rows() - first));
    }

    private Matrix staged(Slot slot, Matrix out) {
        return new Matrix(slot.hostOut(), forest.precision(), out.rows(), out.columns());
    }

    private long predictionBytes(Matrix out) {
        return (long) out.columns() * forest.precision().bytes();
    }

    @Override
    public void predictOnDevice(long rowsAddress, Precision precision, int rows, Output output, long outAddress) {
        if (rows > 0) {
            Slot slot = device.slots.take();
            try {
                launch(slot.stream(), rowsAddress, precision, rows, forest.link(output), outAddress);
                slot.stream().synchronize();
            } finally {
                device.slots.give(slot);
            }
        }
    }

    private void launch(GpuStream stream, long input, Precision precision, int rows, Link link, long out) {
        Launch launch = new Launch(input, precision, rows, link, out, out);
        if (ranked != null && ranked.suits(rows)) {
            ranked.launch(stream, launch);
        } else {
            walk.launch(stream, launch);
        }
    }

    @Override
    public long bytes() {
        return walk.bytes() + (ranked == null ? 0 : ranked.bytes());
    }

    @Override
    public void close() {
        walk.close();
        if (ranked != null) {
            ranked.close();
        }
    }
}
