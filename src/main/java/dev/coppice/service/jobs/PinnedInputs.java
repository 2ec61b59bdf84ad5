package dev.coppice.service.jobs;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.service.serving.StoredModel;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a job's names stood for at its submission.
 *
 * @param inputs the snapshots of its datasets, by name
 * @param model the version that it uses, if it uses one
 * @param models the versions that it lists, in order
 */
public record PinnedInputs(Map<String, Snapshot> inputs, Optional<StoredModel> model, List<StoredModel> models) {
    public Snapshot dataset(String name) {
        return requireNonNull(inputs.get(name));
    }
}
