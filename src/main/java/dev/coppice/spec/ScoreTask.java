package dev.coppice.spec;

import dev.coppice.pipeline.Recipe;
import dev.coppice.storage.Location;
import java.util.List;
import java.util.Map;

/**
 * A checked {@link ScoreRequest}.
 *
 * @param keep the columns to pass through, by their own names
 * @param outputs the names of the predictions' columns
 */
public record ScoreTask(
        Snapshot snapshot,
        Location bundle,
        Recipe recipe,
        List<String> keep,
        List<String> outputs,
        JobOutput output,
        Device device,
        int workers) {

    /** What the driver did. */
    public record Done(
            Snapshot output,
            ScoreResult.Rows rows,
            BadRows badRows,
            Map<String, Double> metrics,
            Device device,
            int workers,
            List<String> warnings) {}
}
