package dev.coppice.jobs;

import dev.coppice.catalog.Database;
import dev.coppice.catalog.Dataset;
import dev.coppice.catalog.DatasetCatalog;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.CsvOptions;
import dev.coppice.spec.DatasetRequest;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.Names;
import dev.coppice.spec.Snapshot;
import dev.coppice.storage.Location;
import dev.coppice.storage.Storage;
import dev.coppice.storage.StoredFile;
import jakarta.inject.Singleton;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Registers, uploads, previews and deletes datasets. The driver reads their files. */
@Singleton
public final class Datasets {
    private static final Logger LOG = Logger.getLogger(Datasets.class);

    /** A dataset's new snapshot, and whether the dataset itself is new. */
    public record Registered(Dataset dataset, boolean created) {}

    private final Database database;
    private final DatasetCatalog catalog;
    private final Storage storage;
    private final Driver driver;

    Datasets(Database database, DatasetCatalog catalog, Storage storage, Driver driver) {
        this.database = database;
        this.catalog = catalog;
        this.storage = storage;
        this.driver = driver;
    }

    public Registered register(String name, DatasetRequest request) {
        Names.checked(name, "dataset");
        Registered registered =
                put(name, request, storage.resolve(request.uris(), request.connection(), request.account()), null);
        sweep();
        return registered;
    }

    public Registered upload(String name, InputStream content, @Nullable CsvOptions csv) {
        Names.checked(name, "dataset");
        String folder = freshFolder();
        Registered registered;
        try {
            StoredFile file = storage.write(Location.stored(folder).child(Location.UPLOAD), content);
            if (file.bytes() == 0) {
                throw new CoppiceException(
                        ErrorCode.INVALID_DATA, "The upload is empty. Send the file as the body: curl -T FILE.");
            }
            registered =
                    put(name, new DatasetRequest(List.of(), null, null, csv), List.of(file), Location.stored(folder));
        } catch (RuntimeException e) {
            discard(Location.stored(folder));
            throw e;
        }
        sweep();
        return registered;
    }

    /** The dataset's first rows. */
    public DriverRequest.TextRows preview(String name, int limit) {
        return driver.ask(new DriverRequest.Preview(catalog.get(name).snapshot(), limit));
    }

    public void delete(String name) {
        catalog.delete(name);
        sweep();
    }

    /** A stored path that nothing uses. */
    static String freshFolder() {
        return "datasets/" + UUID.randomUUID();
    }

    /** Deletes the files that Coppice wrote for snapshots that are no longer needed. */
    public void sweep() {
        catalog.dropUnusedSnapshots().forEach(this::discard);
    }

    /** A store that is down must neither fail a request that has been committed, nor hide why another failed. */
    private void discard(Location folder) {
        try {
            storage.delete(folder);
        } catch (CoppiceException e) {
            LOG.warn("Files that nothing uses are left behind. " + e.getMessage());
        }
    }

    private Registered put(String name, DatasetRequest request, List<StoredFile> files, @Nullable Location folder) {
        Snapshot snapshot = driver.ask(new DriverRequest.Inspect(request, files));
        return database.atomically(() -> {
            boolean created = catalog.put(name, snapshot, folder);
            return new Registered(catalog.get(name), created);
        });
    }
}
