package dev.coppice.messages.evaluate;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.JobRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An {@code evaluate} job. What is null was left to its default.
 *
 * @param models references, which are resolved at submission. The others are compared with the first
 * @param label the column to measure against; by default the one that the versions were trained on
 * @param metrics to report beside the usual ones
 * @param segments columns of the dataset, each of whose values is also measured apart
 */
public record EvaluateRequest(
        String type,
        String dataset,
        List<String> models,
        @Nullable String label,
        @Nullable List<String> metrics,
        @Nullable List<String> segments,
        @Nullable PartialDependenceRequest partialDependence,
        @Nullable ShapRequest shap,
        @Nullable Device device,
        @Nullable Integer workers,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements JobRequest {
    /** The values of all the segment columns together, not counting missing ones. */
    public static final int MAX_SEGMENTS = 100;

    private static final int MAX_MODELS = 8;
    private static final int MAX_SEGMENT_COLUMNS = 10;

    public EvaluateRequest {
        Names.checked(dataset, "dataset");
        Checks.that(
                models != null && !models.isEmpty(),
                "'models' is required: list the versions to compare, as in [\"fare@1\", \"fare@2\"].");
        Checks.that(
                models.size() <= MAX_MODELS,
                "'models' may list %d versions, but lists %d.".formatted(MAX_MODELS, models.size()));
        if (segments != null) {
            Checks.that(
                    segments.size() <= MAX_SEGMENT_COLUMNS,
                    "'segments' may list %d columns, but lists %d.".formatted(MAX_SEGMENT_COLUMNS, segments.size()));
            Checks.that(
                    segments.stream().map(Schema::key).distinct().count() == segments.size(),
                    "'segments' lists a column twice.");
        }
        if (metrics != null) {
            metrics.forEach(name -> Metrics.checkKnown(name, "metrics"));
        }
        Checks.positive(workers, "workers");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
    }

    @Override
    public List<String> inputs() {
        return List.of(dataset);
    }
}
