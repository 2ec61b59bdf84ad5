package dev.coppice.spec;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code train} job did. This is a stored format.
 *
 * @param devices where each part really ran
 * @param metrics by part of the rows, then by name
 * @param params the parameters that XGBoost was given
 * @param rounds the rounds in the model, which early stopping may have cut
 * @param resumedFromRound where the last attempt took over from a checkpoint, if it did
 * @param externalMemory whether the binned rows were too many for the memory of the device
 */
public record TrainResult(
        String model,
        int version,
        Device device,
        Devices devices,
        int workers,
        Rows rows,
        BadRows badRows,
        Map<String, Map<String, Double>> metrics,
        Seconds seconds,
        List<String> features,
        Map<String, Object> params,
        int rounds,
        @Nullable Integer bestIteration,
        @Nullable Integer resumedFromRound,
        boolean externalMemory,
        @Nullable PipelineVersions pipeline,
        List<String> warnings)
        implements JobResult {

    public record Devices(
            Device etl, Device train, @Nullable Device predict) {}

    /** Counts of the training dataset, but the last two also count a validation dataset. */
    public record Rows(long read, long kept, long train, long validation, long missingLabel) {}

    /** {@code total} runs from the start of the attempt until the version can answer. */
    public record Seconds(double etl, double train, double total) {}

    /** This result once the service has loaded the model and numbered it. */
    public TrainResult published(int number, Device predict, @Nullable PipelineVersions versions, double totalSeconds) {
        return new TrainResult(
                model,
                number,
                device,
                new Devices(devices.etl(), devices.train(), predict),
                workers,
                rows,
                badRows,
                metrics,
                new Seconds(seconds.etl(), seconds.train(), totalSeconds),
                features,
                params,
                rounds,
                bestIteration,
                resumedFromRound,
                externalMemory,
                versions,
                warnings);
    }
}
