package dev.coppice.messages.preview;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Steps to try on a dataset.
 *
 * @param pipeline a saved pipeline that is applied first
 * @param limit the rows to show; 20 by default
 */
public record PreviewRequest(
        @Nullable String pipeline,
        @Nullable List<Step> steps,
        @Nullable Integer limit) {
    private static final int MAX_ROWS = 1000;

    public PreviewRequest {
        Checks.that(limit == null || (limit >= 0 && limit <= MAX_ROWS), "'limit' must be from 0 to " + MAX_ROWS + ".");
    }

    /** The datasets that a step reads beside the job's own. */
    public static List<String> datasetsOf(Step step) {
        List<Step> alone = List.of(LookupStep.unread(step).map(Step.class::cast).orElse(step));
        return step instanceof Step.WholeTable ? Segment.joined(alone) : LookupStep.datasets(alone);
    }

    public int rows() {
        return limit == null ? 20 : limit;
    }
}
