package dev.coppice.catalog;

import dev.coppice.storage.StorageSettings;
import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Where Coppice keeps what it stores, and what it may read. */
@ConfigMapping(prefix = "coppice")
public interface DataSettings {
    /** Holds the catalog, scratch files and, by default, the stored files. */
    Path dataDir();

    /** The folders that {@code file:} URIs may read. */
    Optional<List<String>> localRoots();

    /** Where models and uploads are stored. */
    Optional<String> storageUri();

    default StorageSettings storage() {
        return new StorageSettings(
                storageUri()
                        .orElseGet(() -> dataDir()
                                .toAbsolutePath()
                                .normalize()
                                .resolve("storage")
                                .toUri()
                                .toString()),
                localRoots().orElse(List.of()));
    }
}
