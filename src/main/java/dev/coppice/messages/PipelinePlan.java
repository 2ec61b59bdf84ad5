package dev.coppice.messages;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.storage.Location;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a job, as the driver is given them.
 *
 * @param start any saved pipeline's steps, and then the request's own
 * @param lookups the pinned datasets that its lookups are to read, by name
 * @param workFolder for vocabularies and tables that last no longer than the job
 * @param archive where the vocabularies go if the pipeline is to be saved
 */
public record PipelinePlan(
        FittedPipeline start,
        Map<String, Snapshot> lookups,
        Location workFolder,
        @Nullable Location archive) {
    public PipelinePlan withStart(FittedPipeline other) {
        return new PipelinePlan(other, lookups, workFolder, archive);
    }
}
