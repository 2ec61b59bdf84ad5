package dev.coppice.service.catalog;

import dev.coppice.lib.storage.StorageSettings;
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
    /**
     * The folder of the SQLite catalog, scratch files and stored files. One service holds it at a time, and closes it
     * to other users. By default {@code ./data}.
     */
    Path dataDir();

    /** The folders that {@code file:} URIs may read and write, with commas between them. By default none. */
    Optional<List<String>> localRoots();

    /**
     * Where models and uploads are stored: a local folder or a cloud URI. By default {@code storage} in the data
     * folder.
     */
    Optional<String> storageUri();

    /** The connection that reaches the storage URI, if that is in a cloud. */
    Optional<String> storageConnection();

    Map<String, ConnectionSettings> connections();

    /** How much the driver, and each worker, keeps of cloud files on its disk. By default half of the free disk. */
    Optional<MemorySize> cacheSize();

    Catalog database();

    /**
     * Whether this replica only serves models. It then starts no driver, runs no job, and answers 503 to whatever
     * reads a dataset's files.
     */
    @WithDefault("false")
    boolean serveOnly();

    /** Whether the configured webhooks and MLflow server are called. Turn it off for a copy of a service that must tell nobody. */
    @WithDefault("true")
    boolean sendWebhooks();

    /** PostgreSQL, in place of SQLite in the data folder. */
    interface Catalog {
        /**
         * A PostgreSQL database for the catalog, such as {@code jdbc:postgresql://db/coppice}. By default the catalog
         * is SQLite, in the data folder.
         */
        Optional<String> url();

        /** The database's user. */
        Optional<String> user();

        /** That user's password. */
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
