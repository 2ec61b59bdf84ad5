package dev.coppice.service.serving;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.forest.engine.GpuStatus;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.configuration.MemorySize;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The loaded models, by their bundles. Past the memory budget, those unused for longest are let go. */
@Singleton
public final class ModelCache {
    private final Storage storage;
    private final ServingSettings settings;
    private final long budget;
    private final ForestRuntime runtime = new ForestRuntime();
    private final Map<Location, CompletableFuture<LoadedModel>> models = new ConcurrentHashMap<>();

    /**
     * The threads that load models. They are few, because a model takes several times its final size while it is read.
     */
    private final Executor loaders = Executors.newFixedThreadPool(
            2, Thread.ofPlatform().name("model-loader-", 0).daemon().factory());

    private final Executor scorers = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("scorer-", 0).daemon().factory());

    ModelCache(Storage storage, ServingSettings settings, MeterRegistry registry) {
        this.storage = storage;
        this.settings = settings;
        this.budget = settings.modelMemory()
                .map(MemorySize::asLongValue)
                .orElse(Runtime.getRuntime().maxMemory() / 3);
        if (settings.device() == Placement.CUDA) {
            Gpu.get();
        }
        Gauge.builder("coppice.models.bytes", this::bytes)
                .description("Host and GPU memory of the loaded models")
                .register(registry);
        loaders.execute(() -> {
            runtime.warmUp();
            watchGpu(registry);
        });
    }

    private void watchGpu(MeterRegistry registry) {
        if (Gpu.whyUnavailable().isEmpty()) {
            Map.<String, ToLongFunction<Gpu>>of(
                            "total", Gpu::totalBytes, "free", Gpu::freeBytes, "service", Gpu::bytesHeld)
                    .forEach((part, bytes) -> Gauge.builder(
                                    "coppice.gpu.memory.bytes",
                                    () -> Gpu.all().stream().mapToLong(bytes).sum())
                            .tag("part", part)
                            .register(registry));
        }
    }

    public GpuStatus gpuStatus() {
        return runtime.gpuStatus();
    }

    /** The bytes that loaded models hold. */
    public long bytes() {
        return loaded().mapToLong(entry -> entry.getValue().resultNow().bytes()).sum();
    }

    public long budget() {
        return budget;
    }

    /** The model, at once if it is loaded. Callers that ask for it while it loads share the one load. */
    CompletableFuture<LoadedModel> get(Location bundle) {
        CompletableFuture<LoadedModel> model = models.get(bundle);
        return model != null ? model : load(bundle, () -> ModelBundle.read(storage, bundle));
    }

    @Nullable
    LoadedModel ifLoaded(Location bundle) {
        CompletableFuture<LoadedModel> model = models.get(bundle);
        return model != null && model.state() == Future.State.SUCCESS ? model.resultNow() : null;
    }

    /** The model without its engine. One that is not loaded is read, and is not kept. */
    CompletableFuture<Model> read(Location bundle) {
        LoadedModel loaded = ifLoaded(bundle);
        return loaded != null
                ? CompletableFuture.completedFuture(loaded.model())
                : CompletableFuture.supplyAsync(() -> new Model(ModelBundle.read(storage, bundle)), loaders);
    }

    /** Loads a bundle that is at hand, whether or not it has been stored yet. */
    CompletableFuture<LoadedModel> load(Location location, Supplier<ModelBundle> bundle) {
        CompletableFuture<LoadedModel> loading = new CompletableFuture<>();
        CompletableFuture<LoadedModel> earlier = models.putIfAbsent(location, loading);
        if (earlier != null) {
            return earlier;
        }
        loaders.execute(() -> {
            try {
                admit(build(bundle.get()), loading);
            } catch (Throwable e) {
                models.remove(location, loading);
                loading.completeExceptionally(e);
            }
        });
        return loading;
    }

    private LoadedModel build(ModelBundle bundle) {
        Model model = new Model(bundle);
        LoadedModel loaded =
                new LoadedModel(model, model.predictor().load(runtime, settings.device()), scorers, settings);
        if (loaded.bytes() > budget) {
            long needed = loaded.bytes();
            loaded.unload();
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "Cannot load the model: it needs %d bytes, and COPPICE_SERVING_MODEL_MEMORY allows %d."
                            .formatted(needed, budget));
        }
        return loaded;
    }

    @SuppressWarnings("ReferenceEquality") // It is this very load that is replaced.
    private void admit(LoadedModel model, CompletableFuture<LoadedModel> loading) {
        CompletableFuture<LoadedModel> admitted = CompletableFuture.completedFuture(model);
        synchronized (this) {
            while (bytes() + model.bytes() > budget) {
                Optional<Location> idlest = loaded().min(Comparator.comparingLong(
                                entry -> entry.getValue().resultNow().lastUsed()))
                        .map(Map.Entry::getKey);
                if (idlest.isEmpty()) {
                    break;
                }
                evict(idlest.get());
            }
            // It counts from here, but its waiting requests run outside the lock.
            models.replaceAll((_, present) -> present == loading ? admitted : present);
        }
        loading.complete(model);
    }

    void evict(Location bundle) {
        CompletableFuture<LoadedModel> model = models.remove(bundle);
        if (model != null) {
            var _ = model.thenAccept(LoadedModel::unload);
        }
    }

    private Stream<Map.Entry<Location, CompletableFuture<LoadedModel>>> loaded() {
        return models.entrySet().stream().filter(entry -> entry.getValue().state() == Future.State.SUCCESS);
    }
}
