package dev.coppice.service.serving;

import dev.coppice.service.catalog.BaselineCatalog;
import dev.coppice.service.catalog.DatasetBaseline;
import dev.coppice.service.catalog.ModelVersion;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The baselines that versions have been given from datasets, in memory so that counting a request needs no query. */
@Singleton
public final class Baselines {
    private final BaselineCatalog catalog;
    private final Map<ModelVersion, DatasetBaseline> given = new ConcurrentHashMap<>();

    Baselines(BaselineCatalog catalog) {
        this.catalog = catalog;
        follow();
    }

    public @Nullable DatasetBaseline of(ModelVersion version) {
        return given.isEmpty() ? null : given.get(version);
    }

    /** Takes over what this replica or another has committed. */
    public synchronized void follow() {
        Map<ModelVersion, Long> jobs = catalog.jobs();
        given.keySet().retainAll(jobs.keySet());
        jobs.forEach((version, job) -> {
            if (DatasetBaseline.id(given.get(version)) != job) {
                catalog.find(version).ifPresent(found -> given.put(version, found));
            }
        });
    }
}
