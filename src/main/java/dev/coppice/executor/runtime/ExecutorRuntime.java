package dev.coppice.executor.runtime;

import static java.util.Objects.requireNonNull;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.Futures;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.cudf.CudfExecutor;
import dev.coppice.lib.frame.cudf.CudfRuntime;
import dev.coppice.lib.frame.duckdb.DuckDbExecutor;
import dev.coppice.lib.storage.Folders;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.messages.HostSettings;
import dev.coppice.messages.PoolStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.resource.ResourceInformation;
import org.jspecify.annotations.Nullable;

/**
 * A process that runs tasks, with its native libraries loaded: an executor, or in local mode the driver.
 *
 * @param host this process's part of its machine
 * @param gpuProblem why jobs cannot use a GPU here, or null if they can
 */
public record ExecutorRuntime(
        HostSettings host,
        PoolStatus.@Nullable Card gpu,
        @Nullable String gpuProblem) {
    private static final CompletableFuture<ExecutorRuntime> CURRENT = new CompletableFuture<>();
    private static final AtomicBoolean STARTED = new AtomicBoolean();
    private static final String OWNER = "owner";

    /** Waits until this process is warm. */
    public static ExecutorRuntime current() {
        return Futures.await(CURRENT);
    }

    /** Only the first call has an effect. */
    public static void startInDriver(HostSettings host, List<PoolStatus.Card> gpus) {
        start(() -> warm(host, gpus.isEmpty() ? null : gpus.getFirst()));
    }

    /** Takes the GPU that Spark has assigned, as the only one that this process sees. */
    static void startInExecutor(PluginContext context) {
        start(() -> {
            List<PoolStatus.Card> gpus = GpuDiscovery.visible();
            ResourceInformation assigned = context.resources().get(GpuDiscovery.RESOURCE);
            PoolStatus.Card own = gpus.stream()
                    .filter(gpu -> assigned != null && gpu.uuid().equals(assigned.addresses()[0]))
                    .findAny()
                    .orElse(null);
            Environment.export("CUDA_VISIBLE_DEVICES", own == null ? "" : own.uuid());
            Network.nccl(context.conf().get("spark.driver.host"), Environment::text)
                    .forEach(Environment::export);
            HostSettings host = Environment.host();
            if (Environment.text("SPARK_HOME").isPresent()) {
                sweepSiblings(Path.of(host.scratchDir()));
            }
            return warm(host.divided(own == null ? 1 : gpus.size()), own);
        });
    }

    private static void start(Supplier<ExecutorRuntime> work) {
        if (STARTED.getAndSet(true)) {
            return;
        }
        var _ = CURRENT.completeAsync(
                work, task -> Thread.ofPlatform().name("warm-up").daemon().start(task));
    }

    private static ExecutorRuntime warm(HostSettings host, PoolStatus.@Nullable Card gpu) {
        Trainer.libraryVersion();
        String problem = ExecutorRuntime.class.getResource("/ai/rapids/cudf/Table.class") == null
                ? "this build has no GPU libraries (COPPICE_FLAVOR=gpu adds them)."
                : CudfExecutor.whyUnavailable().orElse(null);
        if (problem == null) {
            CudfRuntime.limitTo(host.gpuMemoryShare());
        }
        FrameSettings settings = TaskContext.frameSettings(host);
        Storage unused = new Storage(new StorageSettings(host.scratchDir(), List.of()));
        (problem == null
                        ? new CudfExecutor(unused, settings, () -> {})
                        : new DuckDbExecutor(unused, settings, () -> {}))
                .close();
        return new ExecutorRuntime(host, gpu, problem);
    }

    /** A standalone worker keeps each executor's folder, where one that was killed leaves its libraries and spills. */
    private static void sweepSiblings(Path own) {
        Path work = requireNonNull(requireNonNull(own.getParent()).getParent());
        try {
            Files.writeString(
                    own.resolve(OWNER), Long.toString(ProcessHandle.current().pid()));
            try (Stream<Path> owners = Files.find(work, 3, (path, _) -> path.endsWith(OWNER))) {
                for (Path owner : owners.toList()) {
                    if (ProcessHandle.of(Long.parseLong(Files.readString(owner)))
                            .isEmpty()) {
                        try (Stream<Path> left = Files.list(requireNonNull(owner.getParent()))) {
                            left.filter(path -> !path.endsWith("stderr")).forEach(Folders::delete);
                        }
                    }
                }
            }
        } catch (IOException | RuntimeException e) {
            // Another executor is starting or sweeping, and the next one will try again.
            System.getLogger(ExecutorRuntime.class.getName()).log(System.Logger.Level.DEBUG, e.toString());
        }
    }

    public PoolStatus.Worker describe(String id, String hostName) {
        Long gpuBudget = gpuProblem == null ? (Long) (long) (Gpu.get().totalBytes() * host.gpuMemoryShare()) : null;
        return new PoolStatus.Worker(
                id,
                hostName,
                MachineName.find(hostName),
                ProcessHandle.current().pid(),
                host.cores(),
                host.memoryBytes(),
                gpuBudget,
                gpu,
                gpuProblem);
    }
}
