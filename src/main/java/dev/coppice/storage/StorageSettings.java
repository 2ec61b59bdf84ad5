package dev.coppice.storage;

import java.util.List;

/**
 * What configuration grants.
 *
 * @param rootUri the folder that holds what Coppice writes
 * @param localRoots the folders that users' {@code file:} URIs may name, as paths or URIs
 */
public record StorageSettings(String rootUri, List<String> localRoots) {
    public StorageSettings {
        localRoots = List.copyOf(localRoots);
    }
}
