package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.Quadrature;
import dev.coppice.lib.forest.TreeShap;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A forest as shap.cu reads it, and the launches that explain a batch. Thread-safe. */
final class CudaShap implements AutoCloseable {
    private static final int THREADS = 32;
    private static final int COPY_THREADS = 256;
    private static final int STACK_ENTRY_BYTES = THREADS * Quadrature.POINTS * Double.BYTES;

    /** The most splits, summed over the passes. Each takes up to 140 bytes. */
    private static final long MAX_SPLITS = 1 << 22;

    private static final int COLUMNS = 6;
    private static final int BIASES = 7;

    private final TreeShap shap;
    private final Forest forest;
    private final GpuModule.Kernel toColumns;
    private final GpuModule.Kernel kernel;
    private final GpuModule.Kernel toRows;
    private final DeviceArrays image;
    private final int stackBytes;

    static Map<String, Integer> constants() {
        return Map.of(
                "SHAP_THREADS",
                THREADS,
                "POINTS",
                Quadrature.POINTS,
                "STEP_ENTERS",
                ShapSteps.ENTERS,
                "STEP_TO_LEFT",
                ShapSteps.TO_LEFT,
                "STEP_TO_RIGHT",
                ShapSteps.TO_RIGHT,
                "STEP_LEFT_LEAF",
                ShapSteps.LEFT_LEAF,
                "STEP_RIGHT_LEAF",
                ShapSteps.RIGHT_LEAF,
                "STEP_STACK_SHIFT",
                ShapSteps.STACK_SHIFT,
                "TEST_MISSING_GOES_RIGHT",
                ShapSteps.MISSING_GOES_RIGHT,
                "TEST_CATEGORY",
                ShapSteps.CATEGORY);
    }

    /** False for a forest with no splits, and for one that is too deep, too wide or too large. */
    static boolean fits(Gpu gpu, TreeShap shap) {
        int deepest = Math.min(ShapSteps.MAX_DEPTH, gpu.sharedBytesPerBlock() / (2 * STACK_ENTRY_BYTES));
        return shap.depth() > 0
                && shap.depth() <= deepest
                && pieceRows(shap) > 0
                && shap.passes().stream()
                                .mapToLong(pass -> pass.tree().leaves())
                                .sum()
                        <= MAX_SPLITS;
    }

    /** A piece's rows lie in a slot's smaller buffers, and its columns, sums and contributions in the larger ones. */
    private static int pieceRows(TreeShap shap) {
        Forest forest = shap.forest();
        long numbers = Math.min(
                TransferPipeline.OUT_BYTES / forest.features().size(),
                TransferPipeline.IN_BYTES
                        / (shap.width() + forest.columns().all().size()));
        return (int) Math.min(
                        numbers / Double.BYTES / THREADS,
                        Integer.MAX_VALUE / shap.passes().size())
                * THREADS;
    }

    CudaShap(Gpu gpu, ForestKernels kernels, TreeShap shap) {
        this.shap = shap;
        forest = shap.forest();
        GpuModule module = kernels.module(ForestKernels.SHAP);
        toColumns = module.kernel("shapColumns");
        kernel = module.kernel("shap");
        toRows = module.kernel("shapRows");
        ShapSteps steps = new ShapSteps(shap);
        stackBytes = steps.stackSize() * STACK_ENTRY_BYTES;
        List<MemorySegment> arrays = new ArrayList<>(steps.arrays());
        arrays.add(MemorySegment.ofArray(forest.columns().all().stream()
                .flatMapToInt(
                        column -> IntStream.of(column.feature(), ForestKernels.code(column), column.categories(), 0))
                .toArray()));
        arrays.add(MemorySegment.ofArray(IntStream.range(0, forest.width(Output.MARGIN))
                .mapToDouble(shap::bias)
                .toArray()));
        image = new DeviceArrays(gpu, arrays);
    }

    void explain(TransferPipeline pipeline, Matrix rows, Matrix out) {
        pipeline.run(out, _ -> pieceRows(shap), (slot, first, target) -> {
            Matrix piece = rows.slice(first, target.rows());
            Runnable queue = () -> {
                slot.stream().copy(slot.deviceOut(), slot.hostOut().address(), piece.bytes());
                launch(slot, piece.precision(), piece.rows());
            };
            return new TransferPipeline.Work(
                    new TransferPipeline.Staging(piece, slot.hostOut()),
                    queue,
                    new Matrix(slot.hostIn(), Precision.FLOAT64, target.rows(), target.columns()));
        });
    }

    private void launch(TransferBuffer slot, Precision precision, int rows) {
        int features = forest.features().size();
        int outputs = forest.width(Output.MARGIN);
        int columns = forest.columns().all().size();
        int stride = Math.ceilDiv(rows, THREADS) * THREADS;
        long values = slot.deviceIn();
        long sums = values + (long) columns * stride * Double.BYTES;
        slot.stream()
                .launch(
                        toColumns,
                        Math.ceilDiv(Math.max(columns, outputs * features) * stride, COPY_THREADS),
                        COPY_THREADS,
                        0,
                        slot.deviceOut(),
                        precision == Precision.FLOAT64 ? 1 : 0,
                        rows,
                        stride,
                        features,
                        forest.precision() == Precision.FLOAT32 ? 1 : 0,
                        Double.doubleToRawLongBits(forest.library().categoryFloor()),
                        image.address(COLUMNS),
                        columns,
                        values,
                        sums,
                        (long) outputs * features);
        slot.stream()
                .launch(
                        kernel,
                        shap.passes().size() * (stride / THREADS),
                        THREADS,
                        stackBytes,
                        values,
                        stride,
                        features,
                        image.address(0),
                        image.address(1),
                        image.address(2),
                        image.address(3),
                        image.address(4),
                        image.address(5),
                        sums);
        slot.stream()
                .launch(
                        toRows,
                        (int) Math.ceilDiv(rows * shap.width(), COPY_THREADS),
                        COPY_THREADS,
                        0,
                        sums,
                        rows,
                        stride,
                        features,
                        outputs,
                        image.address(BIASES),
                        slot.hostIn().address());
    }

    long bytes() {
        return image.bytes();
    }

    @Override
    public void close() {
        image.close();
    }
}
