package dev.coppice.lib.forest.engine;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.CpuPredictor;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.cuda.CudaAccelerator;
import dev.coppice.lib.forest.engine.GpuStatus.State;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a process's predictors share: the compiled kernels, the GPU's buffers, and whether it works. Thread-safe. */
public final class ForestRuntime implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(ForestRuntime.class.getName());

    final GpuDelay gpuDelay = new GpuDelay();

    private final Supplier<Optional<String>> whyAbsent;
    private final Supplier<Accelerator> opener;
    private final Set<Engine> onGpu = ConcurrentHashMap.newKeySet();
    private volatile GpuStatus status = new GpuStatus(State.STARTING, "the kernels are being compiled");
    private volatile @Nullable Accelerator accelerator;
    private volatile boolean faulted;

    public ForestRuntime() {
        this(
                Gpu::whyUnavailable,
                () -> AcceleratorGroup.open(Gpu.all().stream()
                        .<Supplier<Accelerator>>map(gpu -> () -> new CudaAccelerator(gpu))
                        .toList()));
    }

    ForestRuntime(Supplier<Optional<String>> whyAbsent, Supplier<Accelerator> opener) {
        this.whyAbsent = whyAbsent;
        this.opener = opener;
    }

    /**
     * Compiles and exercises the kernels of both devices side by side, which takes a second or two, once. Without this
     * call, the first {@link #load} does so for the devices that it needs.
     */
    public void warmUp() {
        CompletableFuture<Void> cpu = WarmUp.cpu();
        start();
        cpu.join();
    }

    private synchronized void start() {
        if (status.state() != State.STARTING) {
            return;
        }
        Optional<String> absent = whyAbsent.get();
        if (absent.isPresent()) {
            status = new GpuStatus(State.ABSENT, absent.get());
            return;
        }
        try {
            Accelerator opened = opener.get();
            accelerator = opened;
            WarmUp.exercise(opened);
            status = new GpuStatus(State.READY, opened.name());
        } catch (CoppiceException e) {
            degrade(e);
        }
    }

    /**
     * Lays a forest out, runs it, and measures which device is faster for which batches. The caller closes the result.
     *
     * <p>Under AUTO a forest that the GPU has no room for stays on the CPU. Under CUDA that is OUT_OF_MEMORY, and a GPU
     * that is absent is DEVICE_UNAVAILABLE, and one that is broken DEVICE_FAULT. No GPU kernel knows linear leaves, so
     * a forest with those stays on the CPU under every placement.
     */
    public ForestEngine load(Forest forest, Placement placement) {
        return place(
                forest.hasLinearLeaves() ? Placement.CPU : placement,
                device -> device.load(forest),
                gpu -> new ForestEngine(this, forest, gpu == null ? Placement.CPU : placement, gpu));
    }

    /** The same for another kind of predictor, which {@code upload} puts on the GPU. */
    public Engine load(CpuPredictor cpu, Function<Gpu, Accelerator.Resident> upload, Placement placement) {
        return place(
                placement,
                device -> device.load(upload),
                gpu -> new Engine(this, cpu, gpu == null ? Placement.CPU : placement, gpu));
    }

    private <E extends Engine> E place(
            Placement placement,
            Function<Accelerator, Accelerator.Resident> upload,
            Function<Accelerator.@Nullable Resident, E> engines) {
        switch (placement) {
            case AUTO -> warmUp();
            case CUDA -> start();
            case CPU -> WarmUp.cpu().join();
        }
        Accelerator device = accelerator;
        if (placement != Placement.CPU && device != null && gpuWorks()) {
            try {
                return onGpu(upload.apply(device), engines);
            } catch (CoppiceException e) {
                if (e.code() != ErrorCode.OUT_OF_MEMORY) {
                    degrade(e);
                } else if (placement == Placement.CUDA) {
                    throw e;
                }
            }
        }
        if (placement == Placement.CUDA) {
            throw unavailable(status.detail());
        }
        return engines.apply(null);
    }

    private <E extends Engine> E onGpu(
            Accelerator.Resident resident, Function<Accelerator.@Nullable Resident, E> engines) {
        try {
            E engine = engines.apply(resident);
            onGpu.add(engine);
            return engine;
        } catch (RuntimeException e) {
            resident.close();
            throw e;
        }
    }

    /** The GPU's state. It never blocks. */
    public GpuStatus gpuStatus() {
        return status;
    }

    boolean gpuWorks() {
        return status.state() == State.READY;
    }

    /** A fault spoils the GPU's context for as long as the process lives, so there is no way back. */
    synchronized void degrade(CoppiceException cause) {
        if (status.state() != State.DEGRADED) {
            LOG.log(Level.WARNING, "Predictions are computed on the CPU from now on. {0}", cause.getMessage());
            faulted = cause.code() == ErrorCode.DEVICE_FAULT;
            status = new GpuStatus(State.DEGRADED, cause.getMessage());
        }
    }

    void forget(Engine engine) {
        onGpu.remove(engine);
    }

    /** After a fault it says so by its code, since a worker that reports one is replaced. */
    CoppiceException unavailable(String reason) {
        String sentence = reason.endsWith(".") ? reason : reason + ".";
        return new CoppiceException(
                faulted ? ErrorCode.DEVICE_FAULT : ErrorCode.DEVICE_UNAVAILABLE,
                "Cannot use a GPU: " + sentence + " Set the device to auto or cpu.");
    }

    /** Frees the GPU. Engines that are still in use go on answering on the CPU. No load may be in flight. */
    @Override
    public void close() {
        Accelerator device;
        synchronized (this) {
            status = new GpuStatus(State.ABSENT, "the runtime is closed");
            device = accelerator;
            accelerator = null;
        }
        onGpu.forEach(Engine::close);
        if (device != null) {
            device.close();
        }
    }
}
