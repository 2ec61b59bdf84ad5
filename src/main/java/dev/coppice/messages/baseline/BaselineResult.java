package dev.coppice.messages.baseline;

import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.scoring.ScoreResult;
import java.util.List;

/** What a {@code baseline} job did. This is a stored format. */
public record BaselineResult(
        String model,
        int version,
        String dataset,
        long sampledRows,
        BadRows badRows,
        Device device,
        int workers,
        ScoreResult.Seconds seconds,
        List<String> warnings)
        implements JobResult {}
