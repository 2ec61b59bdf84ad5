package dev.coppice.service.datasets;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.DeltaOptions;
import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.storage.TableFolders;
import dev.coppice.messages.DriverRequest;
import dev.coppice.service.supervisor.DriverSupervisor;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the files that a request's URIs name. Of a Delta table, those are only the ones that its log has not removed. */
@Singleton
final class DatasetFiles {
    private final Storage storage;
    private final DriverSupervisor driver;

    DatasetFiles(Storage storage, DriverSupervisor driver) {
        this.storage = storage;
        this.driver = driver;
    }

    /** What the driver needs to register the request's files. */
    DriverRequest.Inspect resolve(DatasetRequest request) {
        Set<Location> named = storage.named(request.uris(), request.connection(), request.account());
        DeltaOptions options = requireNonNullElse(request.delta(), DeltaOptions.NEWEST);
        List<StoredFile> files = list(request, named, options);
        List<Location> folders = new TableFolders(storage).deltaTables(files, named);
        checkOptions(options, folders);
        if (folders.isEmpty()) {
            return new DriverRequest.Inspect(request, files);
        }
        List<DeltaTable> tables =
                folders.stream().map(folder -> readLog(folder, options)).toList();
        // A writer may have committed since the first listing.
        List<StoredFile> listed = list(request, named, options);
        Set<Location> live = tables.stream()
                .flatMap(table -> table.files().stream())
                .map(DeltaTable.LiveFile::location)
                .collect(Collectors.toSet());
        List<StoredFile> kept = new ArrayList<>(listed.stream()
                .filter(file -> live.contains(file.location())
                        || named.contains(file.location())
                        || folders.stream().noneMatch(folder -> folder.holds(file.location())))
                .toList());
        Set<Location> found = listed.stream().map(StoredFile::location).collect(Collectors.toSet());
        for (DeltaTable table : tables) {
            List<StoredFile> unlisted = unlisted(table, found);
            // A listing passes over hidden names, which a live file may have.
            if (named.stream().anyMatch(place -> place.holds(table.folder()))) {
                kept.addAll(unlisted);
            }
        }
        if (kept.isEmpty()) {
            throw noRows(tables.getFirst());
        }
        return new DriverRequest.Inspect(request, kept, tables);
    }

    /** A table that is empty, or a shallow clone, has no files but its log. */
    private List<StoredFile> list(DatasetRequest request, Set<Location> named, DeltaOptions options) {
        try {
            return storage.resolve(request.uris(), request.connection(), request.account());
        } catch (CoppiceException e) {
            if (e.code() == ErrorCode.FILE_NOT_FOUND) {
                named.stream()
                        .filter(new TableFolders(storage)::isDeltaTable)
                        .map(folder -> readLog(folder, options))
                        .forEach(table -> {
                            if (unlisted(table, Set.of()).isEmpty()) {
                                throw noRows(table);
                            }
                        });
            }
            throw e;
        }
    }

    private DeltaTable readLog(Location folder, DeltaOptions options) {
        return driver.ask(new DriverRequest.ReadDeltaLog(folder, options));
    }

    private static void checkOptions(DeltaOptions options, List<Location> tables) {
        if (tables.isEmpty() && !options.equals(DeltaOptions.NEWEST)) {
            throw invalidRequest(
                    "'delta' is set, but the URIs name no Delta table. Name the folder that holds _delta_log.");
        }
        if (tables.size() > 1 && options.version() != null) {
            throw invalidRequest("delta.version is that of one table, but the URIs name %d. Give delta.timestamp."
                    .formatted(tables.size()));
        }
    }

    /** The table's live files that the URIs left out. They must exist all the same. */
    private List<StoredFile> unlisted(DeltaTable table, Set<Location> found) {
        List<Location> others = table.files().stream()
                .map(DeltaTable.LiveFile::location)
                .filter(file -> !found.contains(file))
                .sorted(Comparator.comparing(Location::uri))
                .toList();
        Map<Location, StoredFile> stored = others.isEmpty()
                ? Map.of()
                : storage.list(table.folder()).stream().collect(Collectors.toMap(StoredFile::location, file -> file));
        return others.stream()
                .map(file -> Optional.ofNullable(stored.get(file))
                        .orElseThrow(() -> new CoppiceException(
                                ErrorCode.FILE_NOT_FOUND,
                                "Cannot read the Delta table %s: its version %d lists %s, which is not there. Copy the whole table or, after a VACUUM, read a newer version."
                                        .formatted(table.folder(), table.version(), file))))
                .toList();
    }

    private static CoppiceException noRows(DeltaTable table) {
        return invalidData("Cannot read the Delta table %s: its version %d has no live rows there."
                .formatted(table.folder(), table.version()));
    }
}
