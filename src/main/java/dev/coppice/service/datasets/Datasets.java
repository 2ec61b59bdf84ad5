package dev.coppice.service.datasets;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.storage.CappedStream;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.messages.DriverRequest;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Origin;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.supervisor.DriverSupervisor;
import jakarta.inject.Singleton;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Registers, uploads and deletes datasets. The driver reads their files. */
@Singleton
public final class Datasets {

    /** A dataset's new snapshot, and whether the dataset itself is new. */
    public record Registered(Dataset dataset, boolean created) {}

    private final Database database;
    private final DatasetCatalog catalog;
    private final Storage storage;
    private final DriverSupervisor driver;
    private final OrphanFiles orphans;
    private final DatasetFiles files;

    Datasets(
            Database database,
            DatasetCatalog catalog,
            Storage storage,
            DriverSupervisor driver,
            OrphanFiles orphans,
            DatasetFiles files) {
        this.files = files;
        this.orphans = orphans;
        this.database = database;
        this.catalog = catalog;
        this.storage = storage;
        this.driver = driver;
    }

    public Registered register(String name, DatasetRequest request) {
        Names.checked(name, "dataset");
        checkKeepsUpload(name, request);
        Snapshot snapshot = inspect(request);
        return commit(() -> {
            checkKeepsUpload(name, request);
            return putFiles(name, snapshot, request);
        });
    }

    /** Registers a dataset's URIs again, as they were last given. An upload or a job's output stays as it is. */
    public void refresh(String name) {
        for (boolean done = false; !done; ) {
            Dataset before = catalog.get(name);
            Optional<DatasetRequest> request = source(name);
            if (request.isEmpty()) {
                return;
            }
            Snapshot snapshot = inspect(request.get());
            // Whoever has replaced the dataset meanwhile may have given it other URIs.
            done = database.atomically(() -> {
                boolean unchanged = catalog.get(name).snapshotId() == before.snapshotId();
                if (unchanged) {
                    var _ = putFiles(name, snapshot, request.get());
                }
                return unchanged;
            });
        }
        catalog.dropUnusedSnapshots();
    }

    public void checkRefreshable(String name) {
        var _ = source(name);
    }

    private Optional<DatasetRequest> source(String name) {
        return database.atomically(() -> {
            Dataset now = catalog.get(name);
            if (now.origin() != Origin.URIS) {
                return Optional.empty();
            }
            Optional<DatasetRequest> request = catalog.source(now);
            if (request.isEmpty()) {
                throw new CoppiceException(
                        ErrorCode.CONFLICT,
                        "Cannot take a new snapshot of '%s': an earlier release registered it, and did not keep its URIs. Register it again."
                                .formatted(name));
            }
            return request;
        });
    }

    private Snapshot inspect(DatasetRequest request) {
        return driver.ask(files.resolve(request));
    }

    private Registered putFiles(String name, Snapshot snapshot, DatasetRequest request) {
        Registered registered = put(name, snapshot, Origin.URIS, null);
        catalog.keepSource(name, request);
        return registered;
    }

    private void checkKeepsUpload(String name, DatasetRequest request) {
        if (!Boolean.TRUE.equals(request.replace()) && catalog.origin(name).orElse(null) == Origin.UPLOAD) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot register '%s': that would delete the upload of that name. Choose another name, or set 'replace' to true."
                            .formatted(name));
        }
    }

    /** The memory that storing one upload may take. */
    public long uploadBufferBytes() {
        return storage.writeBufferBytes();
    }

    public Registered upload(String name, InputStream content, DatasetRequest options) {
        return upload(name, content, options, () -> {});
    }

    /** Uploads the demo's trips under a name that no dataset has. */
    public Dataset addDemo(String name) {
        checkIsNew(name);
        DatasetRequest defaults = new DatasetRequest(List.of(), null, null, null, null, null, null, null);
        return upload(name, SyntheticTrips.demo(), defaults, () -> checkIsNew(name))
                .dataset();
    }

    private void checkIsNew(String name) {
        if (catalog.origin(name).isPresent()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot add the demo's table as '%s': there is a dataset of that name. Choose another name."
                            .formatted(name));
        }
    }

    /** {@code check} runs in the transaction that commits the upload. */
    private Registered upload(String name, InputStream content, DatasetRequest options, Runnable check) {
        Names.checked(name, "dataset");
        Location folder = Location.stored(freshFolder());
        try (OrphanFiles.Claim claim = orphans.claim(folder, null)) {
            StoredFile file = storage.write(
                    folder.child(Location.UPLOAD), new CappedStream(content, Limit.UPLOAD_SIZE, "The upload"));
            if (file.bytes() == 0) {
                throw invalidData("The upload is empty. Send the file as the body: curl -T FILE.");
            }
            Snapshot snapshot = driver.ask(new DriverRequest.Inspect(options, List.of(file)));
            return commit(() -> {
                check.run();
                claim.keep();
                Registered registered = put(name, snapshot, Origin.UPLOAD, folder);
                catalog.keepSource(name, options);
                return registered;
            });
        }
    }

    public void delete(String name) {
        catalog.delete(name);
        catalog.dropUnusedSnapshots();
    }

    /** A stored path that nothing uses. */
    public static String freshFolder() {
        return "datasets/" + UUID.randomUUID();
    }

    private Registered commit(Supplier<Registered> change) {
        Registered registered = database.atomically(change);
        catalog.dropUnusedSnapshots();
        return registered;
    }

    private Registered put(String name, Snapshot snapshot, Origin origin, @Nullable Location folder) {
        boolean created = catalog.put(name, snapshot, origin, folder);
        return new Registered(catalog.get(name), created);
    }
}
