package dev.coppice.serving;

import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends each request to a version, by its reference and the alias's canary. It never touches the database. */
@Singleton
public final class Router {
    private final ModelDirectory directory;
    private final Traffic traffic;
    private final Shadows shadows;
    private final DriftWatch drift;

    Router(ModelDirectory directory, Traffic traffic, Shadows shadows, DriftWatch drift) {
        this.drift = drift;
        this.directory = directory;
        this.traffic = traffic;
        this.shadows = shadows;
    }

    /** A request for predictions, whose body has so many bytes. Those with one key get one version. */
    public CompletableFuture<Call> prediction(String reference, @Nullable String key, int bytes) {
        Rollout rollout = rollout(reference);
        Lane lane = rollout.deal(key);
        CompletableFuture<Served> main = directory.serve(rollout.main().version());
        return lane.role() == Role.CANARY
                ? main.thenCombine(
                        directory.serve(lane.version()),
                        (first, canary) -> new Call(this, rollout, first, lane, canary, bytes))
                : main.thenApply(first -> new Call(this, rollout, first, lane, first, bytes));
    }

    /** The version that explains: the one that predicts for the key, or without a key the main one. */
    public CompletableFuture<Served> explanation(String reference, @Nullable String key) {
        Rollout rollout = rollout(reference);
        return directory.serve((key == null ? rollout.main() : rollout.deal(key)).version());
    }

    private Rollout rollout(String reference) {
        Reference parts = Reference.of(reference);
        return traffic.rollout(directory.entry(parts.model()), parts.selector());
    }

    DriftWatch drift() {
        return drift;
    }

    /** Offers a request that has been answered to the shadow, if that is loaded. */
    void copy(Rollout rollout, Lane lane, Shadows.Request request) {
        Served shadow = directory.ifLoaded(lane.version());
        if (shadow == null) {
            lane.dropped();
            if (rollout.mayReloadShadow()) {
                var _ = directory.serve(lane.version());
            }
        } else if (request.skipsPipeline() && !rollout.sameFeatures(request.main(), shadow)) {
            lane.skipped();
        } else {
            shadows.offer(lane, shadow, request);
        }
    }
}
