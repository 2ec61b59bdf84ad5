package dev.coppice.messages.scoring;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.storage.Location;
import dev.coppice.messages.JobOutput;
import java.util.List;
import java.util.Map;

/**
 * A checked {@link ScoreRequest}.
 *
 * @param keep the columns to pass through, by their own names
 */
public record ScorePlan(
        Snapshot snapshot,
        Location bundle,
        Recipe recipe,
        List<String> keep,
        Explain explain,
        JobOutput output,
        Device device,
        int workers) {

    /** What the driver did. */
    public record Done(
            Snapshot output,
            ScoreResult.Rows rows,
            ReadReport report,
            Map<String, Double> metrics,
            Device device,
            int workers,
            List<String> warnings) {}
}
