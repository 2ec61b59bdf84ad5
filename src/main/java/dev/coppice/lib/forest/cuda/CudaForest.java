package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.TreeShap;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A forest on the GPU: chooses the kernel for a batch, and the way by which its rows and predictions move. */
final class CudaForest implements Accelerator.Resident {
    private static final int FEW_BYTES = 4096;

    /** The sizes of batch at which the kernels are timed. */
    private static final int MOST_SMALL_ROWS = 1 << 12;

    private static final int LEAST_LARGE_ROWS = 1 << 11;
    private static final int MOST_LARGE_ROWS = 1 << 19;

    private final CudaAccelerator device;
    private final Forest forest;
    /** For batches that are read and written in pinned memory. */
    private final KernelChoice small;

    private final KernelChoice choice;

    /** Each layout that is the fastest for some size of batch. */
    private final List<Layout> layouts = new ArrayList<>();

    /** It takes several times the forest's memory, so the first explanation makes it. */
    private volatile @Nullable CudaShap explainer;

    CudaForest(CudaAccelerator device, Forest forest) {
        this.device = device;
        this.forest = forest;
        try {
            layouts.add(new WalkLayout(device.gpu, device.kernels, forest));
            SubtreeLayout.of(device.gpu, device.kernels, forest).ifPresent(layouts::add);
            small = KernelChoice.measure(device.gpu, forest, variants(), 1, MOST_SMALL_ROWS);
            CompactLayout.of(device.gpu, device.kernels, forest).ifPresent(layouts::add);
            RankedLayout.of(device.gpu, device.kernels, forest).ifPresent(layouts::add);
            choice = KernelChoice.measure(device.gpu, forest, variants(), LEAST_LARGE_ROWS, MOST_LARGE_ROWS);
        } catch (RuntimeException e) {
            layouts.forEach(Layout::close);
            throw e;
        }
        List<Layout> unused = layouts.stream()
                .filter(layout -> !choice.uses(layout) && !small.uses(layout))
                .toList();
        unused.forEach(Layout::close);
        layouts.removeAll(unused);
    }

    private List<Layout.Variant> variants() {
        return layouts.stream().flatMap(layout -> layout.variants().stream()).toList();
    }

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        forest.checkShapes(rows, output, out);
        if (rows.rows() == 0) {
            return;
        }
        long predictionBytes =
                (long) out.rows() * out.columns() * forest.precision().bytes();
        if (Math.max(rows.bytes(), predictionBytes) <= CudaAccelerator.SMALL_BYTES) {
            device.slots.use(slot -> predictInPlace(slot, rows, forest.link(output), out));
        } else {
            device.pipelines.use(
                    pipeline -> pipeline.predict(rows, kernel(rows.precision(), output), forest.precision(), out));
        }
    }

    @Override
    public void predictOnDevice(long rowsAddress, Precision precision, Output output, Matrix out) {
        long rowBytes = (long) forest.features().size() * precision.bytes();
        device.pipelines.use(pipeline ->
                pipeline.predict(rowsAddress, rowBytes, kernel(precision, output), forest.precision(), out));
    }

    @Override
    public void predictOnDevice(long rowsAddress, Precision precision, int rows, Output output, long outAddress) {
        if (rows > 0) {
            device.slots.use(slot -> {
                kernel(precision, output).launch(slot.stream(), rowsAddress, rows, rows, outAddress);
                slot.stream().synchronize();
            });
        }
    }

    private TransferPipeline.Kernel kernel(Precision precision, Output output) {
        return (stream, input, rows, load, out) -> choice.forRows(load)
                .launch()
                .accept(stream, new Launch(input, precision, rows, load, forest.link(output), out));
    }

    /** One launch and no transfer: the kernel reads and writes pinned memory, and we watch the predictions arrive. */
    private void predictInPlace(TransferBuffer slot, Matrix rows, Link link, Matrix out) {
        MemorySegment input = rows.data();
        if (!readsInPlace(rows)) {
            input = slot.hostIn();
            Memcpy.copy(rows.data(), input, rows.bytes());
        }
        Matrix staged = new Matrix(slot.hostOut(), forest.precision(), out.rows(), out.columns());
        MemorySegment pending = slot.hostOut().asSlice(0, staged.bytes());
        ResultPoller.expect(pending);
        small.forRows(rows.rows())
                .launch()
                .accept(
                        slot.stream(),
                        new Launch(input.address(), rows.precision(), rows.rows(), link, pending.address()));
        if (!slot.arrival().await(pending)) {
            slot.stream().synchronize();
        }
        staged.copyTo(out);
    }

    /** Whether the rows are pinned and aligned. Asking the driver takes as long as copying a few. */
    private boolean readsInPlace(Matrix rows) {
        return rows.bytes() > FEW_BYTES
                && rows.data().address() % rows.precision().bytes() == 0
                && device.gpu.isPinned(rows.data());
    }

    @Override
    public boolean explain(TreeShap shap, Matrix rows, Matrix out) {
        if (!CudaShap.fits(device.gpu, shap)) {
            return false;
        }
        CudaShap ready = explainer(shap);
        device.pipelines.use(pipeline -> ready.explain(pipeline, rows, out));
        return true;
    }

    private synchronized CudaShap explainer(TreeShap shap) {
        CudaShap made = explainer;
        if (made == null) {
            made = new CudaShap(device.gpu, device.kernels, shap);
            explainer = made;
        }
        return made;
    }

    @Override
    public long bytes() {
        CudaShap made = explainer;
        return layouts.stream().mapToLong(Layout::bytes).sum() + (made == null ? 0 : made.bytes());
    }

    @Override
    public void close() {
        layouts.forEach(Layout::close);
        CudaShap made = explainer;
        if (made != null) {
            made.close();
        }
    }
}
