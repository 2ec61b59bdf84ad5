package dev.coppice.serving;

import dev.coppice.catalog.Database;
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
import java.util.Collection;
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

    ModelPublisher(
            Database database, ModelCatalog catalog, ModelDirectory directory, ModelCache cache, Storage storage) {
        this.database = database;
        this.catalog = catalog;
        this.directory = directory;
        this.cache = cache;
        this.storage = storage;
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
                Served served = new Served(catalog.addVersion(model, bundle), loaded);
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
        try {
            bundle.write(storage, location);
            return publish(model, location, null, _ -> {});
        } catch (RuntimeException e) {
            discard(location);
            throw e;
        }
    }

    public void setAlias(String model, String alias, int version) {
        Names.checkedAlias(alias);
        String number = Integer.toString(version);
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
        ModelVersion deleted = change(model, () -> {
            ModelEntry entry = directory.entry(model);
            ModelVersion version = entry.resolve(selector);
            List<String> aliases = entry.aliasesOf(version.version());
            if (!aliases.isEmpty()) {
                throw new CoppiceException(
                        ErrorCode.CONFLICT,
                        "Cannot delete %s@%d: the alias '%s' points at it. Move or delete the alias first."
                                .formatted(model, version.version(), aliases.getFirst()));
            }
            catalog.deleteVersion(model, version.version());
            return version;
        });
        discard(deleted.bundle());
    }

    /** Deletes every version and alias of a model. */
    public void deleteModel(String model) {
        Collection<ModelVersion> deleted = change(model, () -> {
            Collection<ModelVersion> versions =
                    directory.entry(model).versions().values();
            versions.forEach(version -> catalog.deleteVersion(model, version.version()));
            return versions;
        });
        deleted.forEach(version -> discard(version.bundle()));
    }

    private synchronized <T> T change(String model, Supplier<T> work) {
        T result = database.atomically(work);
        directory.refresh(model);
        return result;
    }

    private void discard(Location bundle) {
        cache.evict(bundle);
        storage.delete(bundle);
    }
}
