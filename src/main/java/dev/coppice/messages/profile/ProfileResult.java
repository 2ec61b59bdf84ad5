package dev.coppice.messages.profile;

import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.dataset.TextRows;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.messages.JobResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@code profile} job found. This is a stored format. */
public record ProfileResult(
        Device device,
        int workers,
        Rows rows,
        @Nullable List<DroppedRows> dropped,
        BadRows badRows,
        @Nullable TextRows textRows,
        List<ColumnProfile> columns,
        Seconds seconds,
        List<String> warnings)
        implements JobResult {
    /** {@code kept} are those that passed the steps, and were profiled. */
    public record Rows(long read, long kept) {}

    public record Seconds(double total) {}
}
