package dev.coppice.serving;

import dev.coppice.catalog.ModelCatalog;
import dev.coppice.catalog.ModelEntry;
import dev.coppice.catalog.ModelVersion;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Futures;
import dev.coppice.error.Suggestions;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The catalog's models and aliases, held in memory so that routing a request needs no query. */
@Singleton
public final class ModelDirectory {
    private static final Logger LOG = Logger.getLogger(ModelDirectory.class);

    private final ModelCatalog catalog;
    private final ModelCache cache;
    private final Map<String, ModelEntry> entries = new ConcurrentHashMap<>();
    private final CompletableFuture<@Nullable Void> preloaded = new CompletableFuture<>();

    ModelDirectory(ModelCatalog catalog, ModelCache cache) {
        this.catalog = catalog;
        this.cache = cache;
        catalog.names().forEach(this::refresh);
    }

    /** Warms the versions that have aliases, as far as they fit. */
    void preload(@Observes StartupEvent event) {
        Thread.ofPlatform().name("model-preload").daemon().start(() -> {
            for (ModelEntry entry : list()) {
                for (String alias : entry.aliases().keySet()) {
                    try {
                        if (cache.bytes() < cache.budget() / 2) {
                            Futures.await(serve(entry.resolve(alias)));
                        }
                    } catch (CoppiceException e) {
                        LOG.errorf("Cannot load %s@%s: %s", entry.name(), alias, e.getMessage());
                    }
                }
            }
            preloaded.complete(null);
        });
    }

    /** Whether the models that were live at the start have been warmed. */
    public boolean ready() {
        return preloaded.isDone();
    }

    public List<ModelEntry> list() {
        return entries.values().stream()
                .sorted(Comparator.comparing(ModelEntry::name))
                .toList();
    }

    public ModelEntry entry(String name) {
        ModelEntry entry = entries.get(name);
        if (entry == null) {
            throw new CoppiceException(
                    ErrorCode.NOT_FOUND,
                    "No model '" + name + "'. " + Suggestions.hint(name, new TreeSet<>(entries.keySet())));
        }
        return entry;
    }

    /** The version that {@code fare}, {@code fare@3}, {@code fare@latest} or {@code fare@ALIAS} stands for. */
    public ModelVersion resolve(String reference) {
        int at = reference.indexOf('@');
        return at < 0
                ? entry(reference).resolve(ModelEntry.DEFAULT_ALIAS)
                : entry(reference.substring(0, at)).resolve(reference.substring(at + 1));
    }

    /** The version, at once if it is loaded. */
    public CompletableFuture<Served> serve(ModelVersion version) {
        return cache.get(version.bundle()).thenApply(loaded -> {
            loaded.touch();
            return new Served(version, loaded);
        });
    }

    /** Call it after each committed change to a model. */
    void refresh(String name) {
        catalog.find(name).ifPresentOrElse(entry -> entries.put(name, entry), () -> entries.remove(name));
    }
}
