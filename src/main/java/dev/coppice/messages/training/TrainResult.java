package dev.coppice.messages.training;

import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.dataset.TextRows;
import dev.coppice.lib.model.Calibration;
import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.model.ClassReport;
import dev.coppice.lib.model.CrossValidation;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.PipelineVersions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code train} job did. This is a stored format.
 *
 * @param devices where each part really ran
 * @param dropped what each step dropped of the training dataset
 * @param metrics by part of the rows, then by name
 * @param classification for a classifier, by part of the rows
 * @param clusterSizes for k-means, the training rows in each cluster
 * @param params the parameters that were used
 * @param rounds the rounds in the model, which early stopping may have cut; for k-means, the iterations
 * @param recipe what the job chose, if its request left that to it. The parameters and the rounds are then its first member's
 * @param threshold what the request's goal for it came to
 * @param continuedFrom the version whose rounds come first
 * @param resumedFromRound where the last attempt took over from a checkpoint, if it did
 * @param externalMemory whether the rows that training reads were too many for the memory of the device
 */
public record TrainResult(
        String model,
        int version,
        Device device,
        Devices devices,
        int workers,
        Provenance.Rows rows,
        @Nullable List<DroppedRows> dropped,
        BadRows badRows,
        @Nullable TextRows textRows,
        Map<String, Map<String, Double>> metrics,
        @Nullable Map<String, ClassReport> classification,
        @Nullable List<Importance> importance,
        @Nullable List<Long> clusterSizes,
        Seconds seconds,
        List<String> features,
        Map<String, Object> params,
        int rounds,
        @Nullable ChosenRecipe recipe,
        @Nullable CrossValidation crossValidation,
        @Nullable Calibration calibration,
        @Nullable Double threshold,
        @Nullable Integer bestIteration,
        @Nullable String continuedFrom,
        @Nullable Integer resumedFromRound,
        boolean externalMemory,
        @Nullable PipelineVersions pipeline,
        @Nullable PromotionResult promotion,
        List<String> warnings)
        implements JobResult {

    public record Devices(
            Device etl, Device train, @Nullable Device predict) {}

    /** {@code total} runs from the start of the attempt until the version can answer. */
    public record Seconds(double etl, double train, double total) {}

    /** This result once the service has loaded the model and numbered it. */
    public TrainResult published(
            int number,
            Device predict,
            @Nullable PipelineVersions versions,
            @Nullable PromotionResult promoted,
            double totalSeconds) {
        return new TrainResult(
                model,
                number,
                device,
                new Devices(devices.etl(), devices.train(), predict),
                workers,
                rows,
                dropped,
                badRows,
                textRows,
                metrics,
                classification,
                importance,
                clusterSizes,
                new Seconds(seconds.etl(), seconds.train(), totalSeconds),
                features,
                params,
                rounds,
                recipe,
                crossValidation,
                calibration,
                threshold,
                bestIteration,
                continuedFrom,
                resumedFromRound,
                externalMemory,
                versions,
                promoted,
                warnings);
    }
}
