package dev.coppice.catalog;

import dev.coppice.storage.StorageSettings;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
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
