package dev.coppice.catalog;

import dev.coppice.storage.StorageSettings;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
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

    /** The connection to {@link #storageUri}, if that is in a cloud. */
    Optional<String> storageConnection();

    Map<String, ConnectionSettings> connections();

    /** What the driver, and each worker, keeps of cloud files on its disk. */
    Optional<MemorySize> cacheSize();

    Catalog database();

    /** Whether this replica only serves models, and starts no driver. */
    @WithDefault("false")
    boolean serveOnly();

    /** PostgreSQL, in place of SQLite in the data folder. */
    interface Catalog {
        Optional<String> url();

        Optional<String> user();

        Optional<String> password();

        /** How long the replica that runs jobs may be silent before another takes over. */
        @WithDefault("15s")
        Duration leaseTerm();
    }

    default StorageSettings storage() {
        System.getenv().keySet().forEach(ConnectionSettings::checkVariable);
        return new StorageSettings(
                storageUri()
                        .orElseGet(() -> dataDir()
                                .toAbsolutePath()
                                .normalize()
                                .resolve("storage")
                                .toUri()
                                .toString()),
                storageConnection().orElse(null),
                localRoots().orElse(List.of()),
                connections().entrySet().stream()
                        .map(each -> each.getValue().connection(each.getKey()))
                        .toList(),
                cacheSize().map(MemorySize::asLongValue).orElse(null));
    }
}
