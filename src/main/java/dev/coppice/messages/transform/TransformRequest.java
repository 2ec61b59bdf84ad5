package dev.coppice.messages.transform;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.PipelineRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code transform} job. What is null was left to its default.
 *
 * @param output null for a job that only fits and saves its pipeline
 */
public record TransformRequest(
        String type,
        String dataset,
        @Nullable String pipeline,
        @Nullable List<Step> steps,
        @Nullable String savePipeline,
        @Nullable JobOutput output,
        @Nullable Device device,
        @Nullable Integer workers,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements JobRequest, PipelineRequest {
    public TransformRequest {
        Names.checked(dataset, "dataset");
        Checks.that(
                output != null || savePipeline != null,
                "'output' is required, as {\"dataset\": NAME}, unless the job only fits and has 'savePipeline'.");
        Checks.positive(workers, "workers");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
    }

    @Override
    public List<String> inputs() {
        return Stream.of(
                        List.of(dataset),
                        Segment.joined(requireNonNullElse(steps, List.of())),
                        LookupStep.datasets(steps))
                .flatMap(List::stream)
                .distinct()
                .toList();
    }
}
