package dev.coppice.lib.storage;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the tables of Delta Lake, Iceberg and Hudi around Parquet files. Such a folder also holds rows that were deleted. */
public final class TableFolders {
    private static final String DELTA_LOG = "_delta_log";
    private static final int WIDTH = 16;

    private final Storage storage;

    public TableFolders(Storage storage) {
        this.storage = storage;
    }

    /**
     * The folders of the Delta tables that hold any of these files. A file that a URI names by itself is only a file.
     *
     * @throws CoppiceException for a table of Iceberg or Hudi
     */
    public List<Location> deltaTables(List<StoredFile> files, Set<Location> named) {
        Set<Location> folders = new LinkedHashSet<>();
        files.stream()
                .map(StoredFile::location)
                .filter(file -> file.path().endsWith(".parquet") && !named.contains(file))
                .forEach(file -> {
                    Optional<Location> folder = file.parent();
                    while (folder.isPresent() && folders.add(folder.get())) {
                        folder = folder.get().parent();
                    }
                });
        List<Location> candidates =
                folders.stream().filter(folder -> !folder.name().contains("=")).toList();
        return ConcurrentRequests.map(candidates, WIDTH, this::deltaTable, () -> {}).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<Location> deltaTable(Location folder) {
        if (holds(folder.child(".hoodie"), "hoodie.properties")) {
            throw unsupported(folder, "Hudi");
        }
        Optional<Location> table = folder.name().equals("data") ? folder.parent() : Optional.empty();
        if (table.isPresent() && holds(table.get().child("metadata"), ".metadata.json")) {
            throw unsupported(table.get(), "Iceberg");
        }
        return isDeltaTable(folder) ? Optional.of(folder) : Optional.empty();
    }

    public boolean isDeltaTable(Location folder) {
        return holds(folder.child(DELTA_LOG), ".json");
    }

    /** The right to read some files need not reach the folders above them. */
    private boolean holds(Location folder, String ending) {
        try {
            return storage.list(folder).stream()
                    .anyMatch(file -> file.location().name().contains(ending));
        } catch (CoppiceException e) {
            if (e.code() == ErrorCode.ACCESS_DENIED || e.code() == ErrorCode.FILE_NOT_FOUND) {
                return false;
            }
            throw e;
        }
    }

    private static CoppiceException unsupported(Location folder, String format) {
        return invalidData(
                "Cannot read %s: it is an Apache %s table, whose files also hold deleted rows. Export its rows as plain Parquet."
                        .formatted(folder, format));
    }
}
