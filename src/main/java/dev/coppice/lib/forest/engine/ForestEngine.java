package dev.coppice.lib.forest.engine;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.TreeShap;
import dev.coppice.lib.forest.cpu.CpuForest;
import dev.coppice.lib.forest.cpu.ShapKernel;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A loaded forest, which can also explain its predictions. */
public final class ForestEngine extends Engine {
    /** The most numbers that one call of {@link #explain} returns: 512 MiB. */
    public static final long MAX_CONTRIBUTIONS = 1L << 26;

    /** The splits that a core explains in the time of the GPU's launches and copies. */
    private static final double LAUNCH_SPLITS = 10_000;

    /** A thread of the GPU takes a whole tree, and is about this many times slower than a core. */
    private static final double GPU_THREAD_SLOWDOWN = 50;

    private final Forest forest;
    private final TreeShap shap;

    /** The least rows that are explained on the GPU. */
    private final int gpuExplainRows;

    ForestEngine(ForestRuntime runtime, Forest forest, Placement placement, Accelerator.@Nullable Resident gpu) {
        super(
                runtime,
                placement == Placement.CUDA ? new CpuForest(forest) : CpuForest.measured(forest),
                placement,
                gpu);
        this.forest = forest;
        shap = new TreeShap(forest);
        IntSummaryStatistics leaves =
                shap.passes().stream().mapToInt(pass -> pass.tree().leaves()).summaryStatistics();
        double gpuSplits = LAUNCH_SPLITS + GPU_THREAD_SLOWDOWN * Math.max(0, leaves.getMax());
        gpuExplainRows = placement == Placement.CUDA ? 1 : (int) Math.ceil(gpuSplits / Math.max(1, leaves.getSum()));
    }

    public Forest forest() {
        return forest;
    }

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        super.predict(forest.withoutFractions(rows), output, out);
    }

    @Override
    public boolean takesDeviceRows() {
        return !forest.hasLinearLeaves() && !forest.hasExactCodes();
    }

    /** Refuses a forest whose SHAP values would not be exact. */
    public static void checkExplainable(Forest forest) {
        if (forest.hasLinearLeaves()) {
            throw CoppiceException.invalidRequest(
                    "Cannot explain this model: its leaves are linear models, and TreeSHAP is exact only for constant ones.");
        }
    }

    /** SHAP values of the margins: for each row and margin, one a feature and then the bias. They are the same bits on either device. */
    public double[] explain(Matrix given) {
        checkExplainable(forest);
        if (given.columns() != forest.features().size()) {
            throw new IllegalArgumentException(
                    "The forest has " + forest.features().size() + " features, not " + given.columns());
        }
        Matrix rows = forest.withoutFractions(given);
        if (rows.rows() * shap.width() > MAX_CONTRIBUTIONS) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "Cannot explain %d rows at once: each has %d contributions. Send at most %d."
                            .formatted(rows.rows(), shap.width(), MAX_CONTRIBUTIONS / shap.width()));
        }
        double[] out = new double[(int) (rows.rows() * shap.width())];
        if (rows.rows() >= gpuExplainRows && onGpu()) {
            AtomicBoolean done = new AtomicBoolean();
            tryGpu(resident -> done.set(resident.explain(shap, rows, Matrix.of(out, rows.rows(), (int) shap.width()))));
            if (done.get()) {
                return out;
            }
            // A fault may have left anything behind.
            Arrays.fill(out, 0);
        }
        explainOnCpu(rows, out);
        return out;
    }

    private void explainOnCpu(Matrix rows, double[] out) {
        if (rows.rows() == 1) {
            shap.explain(rows, 0, out);
            return;
        }
        int cores = rows.isShareable() ? Runtime.getRuntime().availableProcessors() : 1;
        int share = Math.max(1, Math.ceilDiv(rows.rows(), cores * ShapKernel.TILE_ROWS)) * ShapKernel.TILE_ROWS;
        inParallel(
                Math.ceilDiv(rows.rows(), share),
                part -> new ShapKernel(shap)
                        .explain(rows, part * share, Math.min(share, rows.rows() - part * share), out));
    }
}
