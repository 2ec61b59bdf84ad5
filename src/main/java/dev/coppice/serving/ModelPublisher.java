package dev.coppice.serving;

import dev.coppice.catalog.Database;
import dev.coppice.catalog.Leftovers;
import dev.coppice.catalog.ModelCatalog;
import dev.coppice.catalog.ModelEntry;
import dev.coppice.catalog.ModelVersion;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Futures;
import dev.coppice.model.Manifest;
import dev.coppice.model.ModelBundle;
import dev.coppice.model.ModelImport;
import dev.coppice.spec.Names;
import dev.coppice.storage.Location;
import dev.coppice.storage.Storage;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Changes what is served. A version is warm before anything points at it, and committed before it gets a request. */
@Singleton
public final class ModelPublisher {
    private final Database database;
    private final ModelCatalog catalog;
    private final ModelDirectory directory;
    private final ModelCache cache;
    private final Storage storage;
    private final Leftovers leftovers;

    ModelPublisher(
            Database database,
            ModelCatalog catalog,
            ModelDirectory directory,
            ModelCache cache,
            Storage storage,
            Leftovers leftovers) {
        this.database = database;
        this.catalog = catalog;
        this.directory = directory;
        this.cache = cache;
        this.storage = storage;
        this.leftovers = leftovers;
    }

    /**
     * Makes a stored bundle the model's next version.
     *
     * @param alias to move to it, if any
     * @param alongside runs in the same transaction, and may refuse it by throwing
     */
    public Served publish(String model, Location bundle, @Nullable String alias, Consumer<Served> alongside) {
        LoadedModel loaded = Futures.await(cache.get(bundle));
        try {
            return change(model, () -> {
                Served served = directory.served(catalog.addVersion(model, bundle), loaded);
                if (alias != null) {
                    catalog.setAlias(model, alias, served.version().version());
                }
                alongside.accept(served);
                return served;
            });
        } catch (RuntimeException e) {
            cache.evict(bundle);
            throw e;
        }
    }

    /** Makes a user's model file the model's next version. */
    public Served importFile(String model, byte[] file, Manifest.RoundsServed rounds) {
        Names.checked(model, "model");
        ModelBundle bundle = ModelImport.bundle(file, rounds);
        Location location = ModelBundle.freshLocation();
        Futures.await(cache.load(location, () -> bundle));
        try (Leftovers.Claim claim = leftovers.claim(location, null)) {
            bundle.write(storage, location);
            return publish(model, location, null, _ -> claim.keep());
        } catch (RuntimeException e) {
            cache.evict(location);
            throw e;
        }
    }

    public void setAlias(String model, String alias, int version) {
        Names.checkedAlias(alias);
        String number = Integer.toString(version);
        directory.refresh(model);
        Futures.await(directory.serve(directory.entry(model).resolve(number)));
        change(model, () -> {
            // It may have been deleted while it loaded.
            ModelVersion target = directory.entry(model).resolve(number);
            catalog.setAlias(model, alias, version);
            return target;
        });
    }

    public void deleteAlias(String model, String alias) {
        change(model, () -> {
            int version = directory.entry(model).aliased(alias);
            catalog.deleteAlias(model, alias);
            return version;
        });
    }

    /** Deletes one version, unless an alias points at it. */
    public void deleteVersion(String model, String selector) {
        change(model, () -> {
                    ModelEntry entry = directory.entry(model);
                    ModelVersion version = entry.resolve(selector);
                    List<String> aliases = entry.aliasesOf(version.version());
                    if (!aliases.isEmpty()) {
                        throw new CoppiceException(
                                ErrorCode.CONFLICT,
                                "Cannot delete %s@%d: the alias '%s' points at it. Move or delete the alias first."
                                        .formatted(model, version.version(), aliases.getFirst()));
                    }
                    return forget(version);
                })
                .close();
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
                .forEach(Leftovers.Claim::close);
    }

    /** Its file goes when the claim is closed, after the commit. */
    private Leftovers.Claim forget(ModelVersion version) {
        catalog.deleteVersion(version.model(), version.version());
        return leftovers.claim(version.bundle(), null);
    }

    private synchronized <T> T change(String model, Supplier<T> work) {
        T result = database.atomically(() -> {
            directory.refresh(model);
            return work.get();
        });
        directory.refresh(model);
        return result;
    }
}
