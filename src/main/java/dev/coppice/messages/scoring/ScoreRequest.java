package dev.coppice.messages.scoring;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.JobRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@code score} job. What is null was left to its default.
 *
 * @param model a reference, which is resolved at submission
 * @param keep names or globs of the dataset's columns to write beside the predictions
 * @param label the column to measure against; by default the one that the model was trained on, if the dataset has it
 * @param explain the SHAP values to write after the predictions; by default none
 */
public record ScoreRequest(
        String type,
        String dataset,
        String model,
        JobOutput output,
        @Nullable List<String> keep,
        @Nullable String label,
        @Nullable Explain explain,
        @Nullable Device device,
        @Nullable Integer workers,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements JobRequest {

    public ScoreRequest {
        Names.checked(dataset, "dataset");
        Checks.that(model != null, "'model' is required: name the model to score with, as in fare or fare@3.");
        Checks.that(output != null, "'output' is required, as in {\"dataset\": \"scored\"}.");
        Checks.positive(workers, "workers");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
    }

    @Override
    public List<String> inputs() {
        return List.of(dataset);
    }
}
