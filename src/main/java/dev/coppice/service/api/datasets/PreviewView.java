package dev.coppice.service.api.datasets;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepFormats;
import dev.coppice.lib.table.Column;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.preview.PreviewRequest;
import dev.coppice.messages.preview.PreviewRun;
import dev.coppice.messages.preview.SampleSize;
import dev.coppice.messages.transform.TransformResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What some steps make of a dataset.
 *
 * @param exact whether a {@code transform} job would give just these rows and counts
 * @param steps one for each of the request's
 */
public record PreviewView(
        List<Column> columns,

        @Schema(type = SchemaType.ARRAY, implementation = Object.class)
        JsonNode rows,

        boolean exact,
        SampleSize sample,
        List<PreviewedStep> steps,
        List<String> warnings) {
    /**
     * One step's rows.
     *
     * @param rowsIn those of the sample that reached it
     * @param estimatedRows how many of the whole dataset's it would leave; absent where a sample cannot tell
     * @param approximate why its values may differ from a job's
     */
    public record PreviewedStep(
            String type,
            long rowsIn,
            long rowsOut,
            @Nullable Long estimatedRows,
            @Nullable String approximate) {}

    static PreviewView of(DriverRequest.PreviewSteps request, PreviewRun run) {
        String dataset = request.transform().dataset();
        List<PreviewedStep> steps = steps(request.steps().steps(), run, sample(run, dataset));
        List<String> warnings = new ArrayList<>(run.warnings());
        request.inputs()
                .values()
                .forEach(snapshot -> snapshot.doubts().values().stream()
                        .sorted()
                        .forEach(doubt ->
                                warnings.add("A job cannot use a column whose reading is in doubt. " + doubt)));
        request.unsupported()
                .forEach(name -> warnings.add("Column '%s' is left out: its type is unsupported.".formatted(name)));
        boolean exact = run.samples().values().stream().allMatch(SampleSize::whole);
        run.result().warnings().forEach(warning -> warnings.add(exact ? warning : "In the sample: " + warning));
        return new PreviewView(
                run.head().columns().columns(),
                Previews.rows(run.head()),
                exact,
                sample(run, dataset),
                steps.subList(request.savedSteps(), steps.size()),
                warnings);
    }

    private static List<PreviewedStep> steps(List<Step> steps, PreviewRun run, SampleSize sample) {
        Map<Integer, Long> dropped = new HashMap<>();
        requireNonNullElse(run.result().dropped(), List.<DroppedRows>of())
                .forEach(each -> dropped.put(each.step(), each.rows()));
        Iterator<TransformResult.TableStep> tables = run.result().tableSteps().iterator();
        List<PreviewedStep> previewed = new ArrayList<>();
        long rows = sample.rows();
        boolean complete = sample.whole();
        boolean scales = true;
        for (Step step : steps) {
            long out = step instanceof Step.WholeTable
                    ? tables.next().rowsOut()
                    : rows - dropped.getOrDefault(previewed.size(), 0L);
            String approximate = complete ? null : approximation(step);
            for (String other : PreviewRequest.datasetsOf(step)) {
                SampleSize size = sample(run, other);
                if (!size.whole()) {
                    approximate = "It saw %d of the %d rows of '%s', so a job will find more there."
                            .formatted(size.rows(), size.datasetRows(), other);
                    complete = false;
                    scales = false;
                }
            }
            scales &= complete || keepsProportion(step);
            Long estimate =
                    scales ? (Long) Math.round((double) out * sample.datasetRows() / Math.max(1, sample.rows())) : null;
            previewed.add(new PreviewedStep(
                    StepFormats.key(step), rows, out, sample.whole() && scales ? (Long) out : estimate, approximate));
            rows = out;
        }
        return previewed;
    }

    private static @Nullable String approximation(Step step) {
        return switch (step) {
            case Step.Fittable _ -> "It was fitted on the sample.";
            case Step.Sample _ -> "A job may choose other rows.";
            case Step.Join _, Step.Union _ -> null;
            case Step.WholeTable _ -> "It saw only the rows of the sample.";
            default -> null;
        };
    }

    /** Whether it makes twice the rows of twice the rows. */
    private static boolean keepsProportion(Step step) {
        return switch (step) {
            case Step.Join _, Step.Window _, Step.Sort _, Step.Shuffle _ -> true;
            default -> !(step instanceof Step.WholeTable);
        };
    }

    private static SampleSize sample(PreviewRun run, String dataset) {
        return requireNonNull(run.samples().get(dataset));
    }
}
