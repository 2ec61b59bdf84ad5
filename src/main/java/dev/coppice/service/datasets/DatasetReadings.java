package dev.coppice.service.datasets;

import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.ReadOptions;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.DriverRequest;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.supervisor.DriverSupervisor;
import jakarta.inject.Singleton;

/** Reads a dataset's files again with other options. An upload's file stays where it is, and is shared by both snapshots. */
@Singleton
public final class DatasetReadings {
    private final Database database;
    private final DatasetCatalog catalog;
    private final DriverSupervisor driver;
    private final DatasetFiles files;

    DatasetReadings(Database database, DatasetCatalog catalog, DriverSupervisor driver, DatasetFiles files) {
        this.database = database;
        this.catalog = catalog;
        this.driver = driver;
        this.files = files;
    }

    /** The snapshot that the options would give. */
    public Snapshot inspect(String name, ReadOptions options) {
        return driver.ask(inspection(catalog.get(name), options));
    }

    public Dataset change(String name, ReadOptions options) {
        Dataset before = catalog.get(name);
        DriverRequest.Inspect inspection = inspection(before, options);
        Snapshot snapshot = driver.ask(inspection);
        Dataset after = database.atomically(() -> {
            if (catalog.get(name).snapshotId() != before.snapshotId()) {
                throw conflict(name, "it was replaced meanwhile. Look at it, and try again.");
            }
            catalog.putReread(before, snapshot);
            catalog.keepSource(name, inspection.dataset());
            return catalog.get(name);
        });
        catalog.dropUnusedSnapshots();
        return after;
    }

    private DriverRequest.Inspect inspection(Dataset dataset, ReadOptions options) {
        return switch (dataset.origin()) {
            case UPLOAD ->
                new DriverRequest.Inspect(
                        options.forUpload(),
                        dataset.snapshot().files().stream().map(DataFile::file).toList());
            case URIS -> {
                DatasetRequest source = catalog.source(dataset)
                        .orElseThrow(() -> conflict(dataset.name(), "its URIs were not kept. Register it again."));
                yield files.resolve(options.forFilesOf(source));
            }
            case JOB, LOG ->
                throw conflict(
                        dataset.name(), "Coppice wrote it, so its types are known. Change them with a 'cast' step.");
        };
    }

    private static CoppiceException conflict(String name, String reason) {
        return new CoppiceException(
                ErrorCode.CONFLICT, "Cannot read '%s' with other options: %s".formatted(name, reason));
    }
}
