package dev.coppice.executor.evaluate;

import dev.coppice.lib.model.Device;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.evaluate.EvaluatePlan;
import java.util.ArrayList;
import java.util.List;

/** All the versions of a job, on a worker's device. */
final class LoadedVersions implements AutoCloseable {
    private final List<LoadedVersion> loaded = new ArrayList<>();

    LoadedVersions(List<EvaluatePlan.Version> versions, Storage storage, Device device) {
        try {
            versions.forEach(version -> loaded.add(new LoadedVersion(version, storage, device)));
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    LoadedVersion get(int index) {
        return loaded.get(index);
    }

    @Override
    public void close() {
        loaded.forEach(LoadedVersion::close);
    }
}
