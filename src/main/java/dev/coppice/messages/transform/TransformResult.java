package dev.coppice.messages.transform;

import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.dataset.TextRows;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.PipelineVersions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code transform} job did. This is a stored format.
 *
 * @param dataset with {@code rows} and {@code files}, absent if the job only fitted
 * @param dropped by each step that can drop rows
 * @param tableSteps what each whole-table step did
 */
public record TransformResult(
        @Nullable String dataset,
        @Nullable Rows rows,
        @Nullable List<DroppedRows> dropped,
        @Nullable Integer files,
        BadRows badRows,
        @Nullable TextRows textRows,
        List<TableStep> tableSteps,
        @Nullable PipelineVersions pipeline,
        Device device,
        int workers,
        Seconds seconds,
        List<String> warnings)
        implements JobResult {
    /**
     * The rows read of the job's own dataset, and those written. */
    public record Rows(long read, long written) {}

    /**
     * Where the rows of one whole-table step went.
     *
     * @param rowsIn those that reached the step
     * @param joinedRows for a join or a union, the rows of the other datasets
     * @param unmatched the rows that matched none of those: dropped by an inner join, and kept by a left one
     * @param multiplied the rows that matched several
     */
    public record TableStep(
            String step,
            long rowsIn,
            long rowsOut,
            int partitions,
            @Nullable Long joinedRows,
            @Nullable Long unmatched,
            @Nullable Long multiplied) {}

    /** {@code total} runs from the start of the attempt until the dataset is registered. */
    public record Seconds(double fit, double transform, double total) {}

    /** This result once the service has registered what the job made. */
    public TransformResult committed(@Nullable PipelineVersions versions, double totalSeconds) {
        return new TransformResult(
                dataset,
                rows,
                dropped,
                files,
                badRows,
                textRows,
                tableSteps,
                versions,
                device,
                workers,
                new Seconds(seconds.fit(), seconds.transform(), totalSeconds),
                warnings);
    }
}
