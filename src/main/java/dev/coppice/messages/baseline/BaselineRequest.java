package dev.coppice.messages.baseline;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.JobRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@code baseline} job, which gives a version the rows that its traffic is compared with for drift. What is null was left
 * to its default.
 *
 * @param model a reference, which is resolved at submission
 */
public record BaselineRequest(
        String type,
        String dataset,
        String model,
        @Nullable Device device,
        @Nullable Integer workers,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements JobRequest {
    public BaselineRequest {
        Names.checked(dataset, "dataset");
        Checks.that(
                model != null, "'model' is required: name the version that gets the baseline, as in fare or fare@3.");
        Checks.positive(workers, "workers");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
    }

    @Override
    public List<String> inputs() {
        return List.of(dataset);
    }
}
