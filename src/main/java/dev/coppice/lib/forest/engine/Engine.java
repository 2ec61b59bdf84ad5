package dev.coppice.lib.forest.engine;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.CpuPredictor;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import java.util.OptionalLong;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A loaded predictor. Thread-safe. A row's margins are the same bits on either device and in any batch. */
public sealed class Engine implements AutoCloseable permits ForestEngine {

    /** A lone row that takes less than this is not worth holding back for others. */
    private static final long GROUPING_NANOS = 3000;

    /** About as many requests as a busy event loop reads at once. */
    private static final int GROUP_ROWS = 32;

    private final ForestRuntime runtime;
    private final CpuPredictor cpu;
    private final Routing routing;
    /** Calls on the GPU share it, and closing takes it alone. */
    private final StampedLock inUse = new StampedLock();

    private volatile Accelerator.@Nullable Resident gpu;

    Engine(ForestRuntime runtime, CpuPredictor cpu, Placement placement, Accelerator.@Nullable Resident gpu) {
        this.runtime = runtime;
        this.cpu = cpu;
        this.gpu = gpu;

        routing = placement == Placement.CUDA ? Routing.ALL_ON_GPU : Routing.measure(cpu, gpu);
    }

    /** Fills {@code out}, which has the predictor's width. If the GPU fails, the CPU answers. */
    public void predict(Matrix rows, Output output, Matrix out) {
        cpu.checkShapes(rows, output, out);
        if (deviceFor(rows.rows()) == Placement.CUDA) {
            OptionalLong wait = predictOnGpu(rows, output, out);
            if (wait.isPresent()) {
                runtime.gpuDelay.observe(wait.getAsLong(), this::probe);
                return;
            }
        }
        int share = routing.rowsACore();
        if (rows.rows() <= share || !rows.isShareable() || !out.isShareable()) {
            cpu.predict(rows, output, out);
            return;
        }
        inParallel(Math.ceilDiv(rows.rows(), share), part -> {
            int count = Math.min(share, rows.rows() - part * share);
            cpu.predict(rows.slice(part * share, count), output, out.slice(part * share, count));
        });
    }

    /** How much longer the GPU took than it can, as far as that is known. Empty if it did not answer. */
    private OptionalLong predictOnGpu(Matrix rows, Output output, Matrix out) {
        long start = System.nanoTime();
        if (!tryGpu(resident -> resident.predict(rows, output, out))) {
            return OptionalLong.empty();
        }
        Routing.Times usual = routing.timesFor(rows.rows());
        return OptionalLong.of(usual == null ? 0 : System.nanoTime() - start - usual.gpuNanos());
    }

    private OptionalLong probe() {
        return predictOnGpu(
                Matrix.allocate(Precision.FLOAT32, 1, cpu.features()),
                Output.VALUE,
                Matrix.allocate(Precision.FLOAT32, 1, cpu.width(Output.VALUE)));
    }

    /**
     * Scores row-major rows in the primary context's device memory, on which other work has finished, into device
     * memory, in the predictor's precision. It returns when that is done. There is no CPU to fall back on, so without a
     * working GPU that holds the predictor it throws DEVICE_UNAVAILABLE or DEVICE_FAULT.
     */
    public void predictOnDevice(long rowsAddress, Precision precision, int rows, Output output, long outAddress) {
        requireGpu(resident -> resident.predictOnDevice(rowsAddress, precision, rows, output, outAddress));
    }

    /** The same, into host memory. */
    public void predictOnDevice(long rowsAddress, Precision precision, int rows, Output output, Matrix out) {
        if (out.rows() != rows || out.columns() != cpu.width(output)) {
            throw new IllegalArgumentException("The predictions are %d x %d, not %d x %d"
                    .formatted(rows, cpu.width(output), out.rows(), out.columns()));
        }
        requireGpu(resident -> resident.predictOnDevice(rowsAddress, precision, output, out));
    }

    /** False for a predictor whose rows must pass through the host even where a GPU works: {@link #predictOnDevice} refuses those. */
    public boolean takesDeviceRows() {
        return true;
    }

    private void requireGpu(Consumer<Accelerator.Resident> call) {
        if (!takesDeviceRows()) {
            throw new IllegalStateException("This predictor takes its rows from the host");
        }
        if (!runtime.gpuWorks() || !tryGpu(call)) {
            throw runtime.unavailable(
                    gpu == null ? "the model is not on it" : runtime.gpuStatus().detail());
        }
    }

    /** False if the predictor is not on the GPU, or the call failed there. */
    final boolean tryGpu(Consumer<Accelerator.Resident> call) {
        long stamp = inUse.readLock();
        try {
            Accelerator.Resident resident = gpu;
            if (resident != null) {
                call.accept(resident);
            }
            return resident != null;
        } catch (CoppiceException e) {
            if (e.code() != ErrorCode.OUT_OF_MEMORY) {
                runtime.degrade(e);
            }
            return false;
        } finally {
            inUse.unlockRead(stamp);
        }
    }

    static void inParallel(int parts, IntConsumer part) {
        if (parts == 1) {
            part.accept(0);
        } else {
            IntStream.range(0, parts).parallel().forEach(part);
        }
    }

    /** Whether {@link #predict} takes about 100 microseconds or less for so many rows, and cannot block. */
    public boolean runsInline(int rows) {
        return rows <= routing.inlineRows() && (rows < routing.gpuRows() || !onGpu());
    }

    /** CUDA if any batch goes to the GPU now, else CPU. */
    public Placement device() {
        return deviceFor(Routing.NEVER - 1);
    }

    public Placement deviceFor(int rows) {
        if (rows < routing.gpuRows() || !onGpu()) {
            return Placement.CPU;
        }
        long delay = runtime.gpuDelay.nanos();
        Routing.Times usual = delay == 0 ? null : routing.timesFor(rows);
        return usual != null && usual.cpuNanos() < usual.gpuNanos() + delay ? Placement.CPU : Placement.CUDA;
    }

    final boolean onGpu() {
        return gpu != null && runtime.gpuWorks();
    }

    /**
     * Whether small requests that arrive together should be scored together: a lone row is slow, and a few go to the GPU. On the CPU
     * a few dozen rows cost as much together as apart.
     */
    public boolean gainsFromGrouping() {
        Routing.Times one = routing.timesFor(1);
        return onGpu() && routing.gpuRows() <= GROUP_ROWS && (one == null || one.cpuNanos() >= GROUPING_NANOS);
    }

    public long hostBytes() {
        return cpu.bytes();
    }

    public long deviceBytes() {
        Accelerator.Resident resident = gpu;
        return resident == null ? 0 : resident.bytes();
    }

    /** Waits for the calls that are on the GPU, and frees its memory. Later calls are answered on the CPU. */
    @Override
    public void close() {
        long stamp = inUse.writeLock();
        try {
            Accelerator.Resident resident = gpu;
            gpu = null;
            if (resident != null) {
                resident.close();
            }
        } finally {
            inUse.unlockWrite(stamp);
        }
        runtime.forget(this);
    }
}
