package dev.coppice.service.serving;

import dev.coppice.service.catalog.ModelVersion;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends each request to a version, by its reference and the alias's canary. It never touches the database. */
@Singleton
public final class Router {
    private final ModelDirectory directory;
    private final Traffic traffic;
    private final Shadows shadows;
    private final DriftMonitor drift;
    private final VersionRequests requests;
    private final LogWriter log;

    Router(
            ModelDirectory directory,
            Traffic traffic,
            Shadows shadows,
            DriftMonitor drift,
            LogWriter log,
            VersionRequests requests) {
        this.requests = requests;
        this.log = log;
        this.drift = drift;
        this.directory = directory;
        this.traffic = traffic;
        this.shadows = shadows;
    }

    /** A request for predictions, whose body has so many bytes. Those with one key get one version. */
    public CompletableFuture<PredictionCall> prediction(String reference, @Nullable String key, int bytes) {
        Rollout rollout = rollout(reference);
        VersionStats stats = rollout.choose(key);
        requests.note(stats.version());
        LogSample sample = log.sample(rollout, key);
        CompletableFuture<ServedVersion> main = directory.serve(rollout.main().version());
        return stats.role() == Role.CANARY
                ? main.thenCombine(
                        directory.serve(stats.version()),
                        (first, canary) -> new PredictionCall(this, rollout, first, stats, canary, sample, bytes))
                : main.thenApply(first -> new PredictionCall(this, rollout, first, stats, first, sample, bytes));
    }

    /** The version that explains: the one that predicts for the key, or without a key the main one. */
    public CompletableFuture<ExplanationCall> explanation(String reference, @Nullable String key, int bytes) {
        Rollout rollout = rollout(reference);
        ModelVersion version = (key == null ? rollout.main() : rollout.choose(key)).version();
        requests.note(version);
        return directory
                .serve(version)
                .thenApply(served -> new ExplanationCall(served, log, log.sample(rollout, key), bytes));
    }

    private Rollout rollout(String reference) {
        Reference parts = Reference.of(reference);
        return traffic.rollout(directory.entry(parts.model()), parts.selector());
    }

    LogWriter log() {
        return log;
    }

    DriftMonitor drift() {
        return drift;
    }

    /** Offers a request that has been answered to the shadow, if that is loaded. */
    void copy(Rollout rollout, VersionStats stats, Shadows.Request request) {
        ServedVersion shadow = directory.ifLoaded(stats.version());
        if (shadow == null) {
            stats.dropped();
            if (rollout.mayReloadShadow()) {
                var _ = directory.serve(stats.version());
            }
        } else if (request.skipsPipeline() && !rollout.sameFeatures(request.main(), shadow)) {
            stats.skipped();
        } else {
            shadows.offer(stats, shadow, request);
        }
    }
}
