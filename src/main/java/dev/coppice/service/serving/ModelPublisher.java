package dev.coppice.service.serving;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Futures;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.ModelCatalog;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.catalog.Route;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Changes what is served. A version is warm before anything points at it, and committed before it gets a request. */
@Singleton
public final class ModelPublisher {
    private final Database database;
    private final ModelCatalog catalog;
    private final ModelDirectory directory;
    private final ModelCache cache;
    private final Storage storage;
    private final OrphanFiles orphans;

    ModelPublisher(
            Database database,
            ModelCatalog catalog,
            ModelDirectory directory,
            ModelCache cache,
            Storage storage,
            OrphanFiles orphans) {
        this.database = database;
        this.catalog = catalog;
        this.directory = directory;
        this.cache = cache;
        this.storage = storage;
        this.orphans = orphans;
    }

    /**
     * Makes a stored bundle the model's next version.
     *
     * @param alongside runs in the same transaction, and may refuse it by throwing
     */
    public ServedVersion publish(String model, Location bundle, Consumer<ServedVersion> alongside) {
        LoadedModel loaded = Futures.await(cache.get(bundle));
        try {
            return change(model, () -> {
                ServedVersion served = directory.served(catalog.addVersion(model, bundle), loaded);

                alongside.accept(served);
                return served;
            });
        } catch (RuntimeException e) {
            cache.evict(bundle);
            throw e;
        }
    }

    /** Makes a user's model the next version. It is read only if the name is valid. */
    public ServedVersion importModel(String model, Supplier<ModelBundle> reader) {
        Names.checked(model, "model");
        ModelBundle bundle = reader.get();
        Location location = ModelBundle.freshLocation();
        Futures.await(cache.load(location, () -> bundle));
        try (OrphanFiles.Claim claim = orphans.claim(location, null)) {
            bundle.write(storage, location);
            return publish(model, location, _ -> claim.keep());
        } catch (RuntimeException e) {
            cache.evict(location);
            throw e;
        }
    }

    /** Points an alias at a version alone, from the {@code alongside} that publishes it. */
    public void promote(ServedVersion served, String alias, long job) {
        ModelVersion version = served.version();
        catalog.setAlias(version.model(), alias, Route.to(version.version()), AliasMove.Reason.promotedBy(job));
    }

    /** Deletes one version, unless an alias sends it requests or their copies. */
    public void deleteVersion(String model, String selector) {
        change(model, () -> {
                    ModelEntry entry = directory.entry(model);
                    ModelVersion version = entry.resolve(selector);
                    entry.aliases().forEach((alias, move) -> checkUnused(version, alias, move.route()));
                    return forget(version);
                })
                .close();
    }

    /** Deletes the versions that {@code choose} picks, inside the transaction, from the model as it then stands. */
    public List<ModelVersion> deleteVersions(String model, Function<ModelEntry, List<ModelVersion>> choose) {
        List<OrphanFiles.Claim> files = new ArrayList<>();
        List<ModelVersion> deleted = change(model, () -> {
            List<ModelVersion> chosen = catalog.find(model).map(choose).orElse(List.of());
            chosen.forEach(version -> files.add(forget(version)));
            return chosen;
        });
        files.forEach(OrphanFiles.Claim::close);
        return deleted;
    }

    private static void checkUnused(ModelVersion version, String alias, Route route) {
        if (route.versions().contains(version.version())) {
            String use = route.version() == version.version()
                    ? "points at it"
                    : route.canary() != null ? "has it as its canary" : "has it as its shadow";
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot delete %s@%d: the alias '%s' %s. Move or delete the alias first."
                            .formatted(version.model(), version.version(), alias, use));
        }
    }

    /** Deletes every version of a model, unless someone has given one an alias of their own. */
    public void deleteModel(String model) {
        change(model, () -> {
                    ModelEntry entry = directory.entry(model);
                    entry.aliases().keySet().stream()
                            .filter(alias -> !alias.equals(ModelEntry.DEFAULT_ALIAS))
                            .findFirst()
                            .ifPresent(alias -> {
                                throw new CoppiceException(
                                        ErrorCode.CONFLICT,
                                        "Cannot delete '%s': it has the alias '%s'. Delete the alias first."
                                                .formatted(model, alias));
                            });
                    return entry.versions().values().stream().map(this::forget).toList();
                })
                .forEach(OrphanFiles.Claim::close);
    }

    /** Removes a version from the catalog. Its file is deleted when the claim is closed, after the commit. */
    private OrphanFiles.Claim forget(ModelVersion version) {
        catalog.deleteVersion(version.model(), version.version());
        return orphans.claim(version.bundle(), null);
    }

    /** Runs a transaction in which the directory is up to date, as it is afterwards. */
    synchronized <T> T change(String model, Supplier<T> work) {
        T result = database.atomically(() -> {
            directory.refresh(model);
            return work.get();
        });
        directory.refresh(model);
        return result;
    }
}
