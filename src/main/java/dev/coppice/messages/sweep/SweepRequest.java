package dev.coppice.messages.sweep;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.error.Checks;
import dev.coppice.messages.training.NestedTrainRequest;
import dev.coppice.messages.training.TrainRequest;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@code sweep} job, which times a training request at several numbers of workers. What is null was left to its default.
 *
 * @param samples at each number of workers
 */
public record SweepRequest(
        String type,
        TrainRequest train,
        List<Integer> workerCounts,
        @Nullable Scaling scaling,
        @Nullable Integer samples,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements NestedTrainRequest {
    private static final int MAX_SAMPLES = 100;

    public enum Scaling {
        /** The workers share the dataset. */
        @JsonProperty("strong")
        STRONG,
        /** Each worker takes a copy of the dataset, so the rows grow with the workers. */
        @JsonProperty("weak")
        WEAK
    }

    public SweepRequest {
        TrainRequest.checkNested(train, "sweep");
        Checks.that(
                workerCounts != null && !workerCounts.isEmpty(),
                "'workerCounts' is required: list the numbers of workers to time, such as [1, 2, 4].");
        workerCounts.forEach(count -> Checks.positive(count, "workerCounts"));
        Checks.that(
                Set.copyOf(workerCounts).size() == workerCounts.size(),
                "'workerCounts' has a number twice. 'samples' sets how often each runs.");
        Checks.that(
                samples == null || (samples >= 2 && samples <= MAX_SAMPLES),
                "'samples' must be from 2, which an interval needs, to " + MAX_SAMPLES + ".");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
        Checks.that(train.folds() == 0, "A sweep times one model. Leave 'train.validation.folds' out.");
        Checks.that(train.workers() == null, "Leave 'train.workers' out: 'workerCounts' sets it.");
        Checks.that(
                train.promote() == null
                        && train.savePipeline() == null
                        && (train.validation() == null || train.validation().output() == null),
                "A sweep keeps nothing that it makes. Leave 'promote', 'savePipeline' and 'validation.output' out of 'train'.");
    }

    @Override
    public Integer workers() {
        return Collections.max(workerCounts);
    }
}
