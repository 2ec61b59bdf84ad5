package dev.coppice.service.serving;

import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.catalog.RetentionCatalog;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Notes which versions get requests, so that retention leaves them. A request only adds its version to a set. */
@Singleton
public final class VersionRequests {
    /** A note in the catalog holds for so long, so a busy version is seldom written. */
    private static final Duration TERM = Duration.ofMinutes(10);

    private final RetentionCatalog catalog;
    private final Set<ModelVersion> unsaved = ConcurrentHashMap.newKeySet();
    private final Map<ModelVersion, Instant> savedUntil = new ConcurrentHashMap<>();

    VersionRequests(RetentionCatalog catalog) {
        this.catalog = catalog;
    }

    void note(ModelVersion version) {
        // Adding would take a lock, on every event loop.
        if (!unsaved.contains(version)) {
            unsaved.add(version);
        }
    }

    /** A version leaves the set only once the catalog has it, so a transaction finds it in one or the other. */
    public void save() {
        Instant now = Instant.now();
        savedUntil.values().removeIf(until -> until.isBefore(now));
        for (ModelVersion version : Set.copyOf(unsaved)) {
            if (!savedUntil.containsKey(version)) {
                catalog.usedUntil(version, now.plus(TERM));
                savedUntil.put(version, now.plus(TERM));
            }
            unsaved.remove(version);
        }
    }

    /** The numbers of the model's versions that have had a request since then, here or as the other replicas have saved. */
    public Set<Integer> since(String model, Instant time) {
        Set<Integer> used = new HashSet<>();
        unsaved.stream()
                .filter(version -> version.model().equals(model))
                .forEach(version -> used.add(version.version()));
        used.addAll(catalog.usedSince(model, time));
        return used;
    }
}
