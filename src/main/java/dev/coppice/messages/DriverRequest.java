package dev.coppice.messages;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.DeltaOptions;
import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.dataset.DownloadFormat;
import dev.coppice.lib.dataset.RowPosition;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.allreduce.AllReduceRequest;
import dev.coppice.messages.allreduce.AllReduceResult;
import dev.coppice.messages.baseline.BaselinePlan;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.EvaluateResult;
import dev.coppice.messages.predictionlog.LabelImport;
import dev.coppice.messages.predictionlog.LogCompaction;
import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.messages.preview.FeatureRun;
import dev.coppice.messages.preview.PreviewRun;
import dev.coppice.messages.profile.ProfileRequest;
import dev.coppice.messages.profile.ProfileResult;
import dev.coppice.messages.scoring.ScorePlan;
import dev.coppice.messages.sweep.SweepRequest;
import dev.coppice.messages.sweep.SweepResult;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainResult;
import dev.coppice.messages.transform.TransformPlan;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.messages.tuning.TunePlan;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the service asks of the driver. {@code R} is the answer. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(DriverRequest.Inspect.class),
    @JsonSubTypes.Type(DriverRequest.Preview.class),
    @JsonSubTypes.Type(DriverRequest.PreviewSteps.class),
    @JsonSubTypes.Type(DriverRequest.PreviewFeatures.class),
    @JsonSubTypes.Type(DriverRequest.Download.class),
    @JsonSubTypes.Type(DriverRequest.CompactLog.class),
    @JsonSubTypes.Type(DriverRequest.ReadLabels.class),
    @JsonSubTypes.Type(DriverRequest.WriteCsv.class),
    @JsonSubTypes.Type(DriverRequest.ReadDeltaLog.class),
    @JsonSubTypes.Type(DriverRequest.CheckWorkers.class),
    @JsonSubTypes.Type(DriverRequest.Compare.class),
    @JsonSubTypes.Type(DriverRequest.DescribePool.class),
    @JsonSubTypes.Type(DriverRequest.Resize.class),
    @JsonSubTypes.Type(DriverRequest.HoldWorkers.class),
    @JsonSubTypes.Type(DriverRequest.AwaitWorkers.class),
    @JsonSubTypes.Type(DriverRequest.AllReduce.class),
    @JsonSubTypes.Type(DriverRequest.Profile.class),
    @JsonSubTypes.Type(DriverRequest.Evaluate.class),
    @JsonSubTypes.Type(DriverRequest.TakeBaseline.class),
    @JsonSubTypes.Type(DriverRequest.Score.class),
    @JsonSubTypes.Type(DriverRequest.Train.class),
    @JsonSubTypes.Type(DriverRequest.Tune.class),
    @JsonSubTypes.Type(DriverRequest.Sweep.class),
    @JsonSubTypes.Type(DriverRequest.Transform.class)
})
public sealed interface DriverRequest<R> {
    default Class<R> answerType() {
        return Json.typeArgument(getClass(), DriverRequest.class, 0);
    }

    /**
     * One line on the driver's input. With no request, it cancels the one that had this id.
     *
     * @param attempt of a job, counted from 1
     * @param placement of a job; null for any other request
     */
    record Envelope(
            long id,
            int attempt,
            @Nullable Placement placement,
            @Nullable DriverRequest<?> request) {
        /** For anything but a job. */
        public static Envelope of(long id, @Nullable DriverRequest<?> request) {
            return new Envelope(id, 1, null, request);
        }
    }

    record Inspect(DatasetRequest dataset, List<StoredFile> files, List<DeltaTable> tables)
            implements DriverRequest<Snapshot> {
        public Inspect(DatasetRequest dataset, List<StoredFile> files) {
            this(dataset, files, List.of());
        }
    }

    record ReadDeltaLog(Location table, DeltaOptions options) implements DriverRequest<DeltaTable> {}

    /** {@code from} is null for the first page. */
    record Preview(Snapshot snapshot, @Nullable RowPosition from, int limit) implements DriverRequest<TextRows> {}

    /**
     * Runs a transform on samples of its inputs, and gives the first {@code limit} rows.
     *
     * @param savedSteps how many of the steps are a saved pipeline's
     * @param unsupported the columns after the steps that cannot be shown
     */
    record PreviewSteps(
            TransformRequest transform,
            Map<String, Snapshot> inputs,
            FittedPipeline steps,
            int savedSteps,
            List<String> unsupported,
            int limit)
            implements DriverRequest<PreviewRun> {}

    /** Chooses the features of a training job, on samples of its dataset and of those of its {@code lookups}. */
    record PreviewFeatures(TrainPlan trainPlan, FittedPipeline steps, Map<String, Snapshot> lookups)
            implements DriverRequest<FeatureRun> {}

    /** Writes all rows to the Unix socket at that path. They are complete only if the request is answered. */
    record Download(Snapshot snapshot, List<String> columns, DownloadFormat format, Formulas formulas, String socket)
            implements DriverRequest<Boolean> {}

    record CompactLog(LogCompaction compaction) implements DriverRequest<LogCompaction.Done> {}

    record ReadLabels(LabelImport labels) implements DriverRequest<LogFile> {}

    /** Writes the Parquet files that a job has left in {@code source} as CSV under {@code folder}, and deletes them. */
    record WriteCsv(Snapshot parquet, Location source, Location folder) implements DriverRequest<Snapshot> {}

    record Profile(ProfileRequest request, Snapshot snapshot) implements DriverRequest<ProfileResult> {}

    /** Cells in the order of the columns, with null for missing. {@code next} is null if no row follows. */
    record TextRows(
            Schema columns,
            List<List<@Nullable String>> rows,
            @Nullable RowPosition next) {}

    /** Refuses a device or a number of workers that the pool could never give. */
    record CheckWorkers(Device device, int workers) implements DriverRequest<Boolean> {}

    record DescribePool() implements DriverRequest<PoolStatus> {}

    record Resize(int workers) implements DriverRequest<Boolean> {}

    /**
     * Says what jobs need of the pool from now on. A worker that is in the answer stays for as long as it has jobs.
     *
     * @param workers how many the running jobs hold and the waiting ones could use; 0 if there is no such job
     * @param jobsByWorker how many jobs each busy worker has, by its id
     */
    record HoldWorkers(int workers, Map<String, Integer> jobsByWorker) implements DriverRequest<PoolStatus> {}

    /** Waits for the pool to have so many workers. A job that has started before may be answered with fewer. */
    record AwaitWorkers(int workers, boolean startedBefore, List<String> leaving) implements DriverRequest<Integer> {}

    record AllReduce(AllReduceRequest request) implements DriverRequest<AllReduceResult> {}

    record Evaluate(EvaluatePlan evaluatePlan) implements DriverRequest<EvaluateResult> {}

    record TakeBaseline(BaselinePlan baselinePlan) implements DriverRequest<BaselinePlan.Done> {}

    /** Scores, and writes the rows under {@code folder}. */
    record Score(ScorePlan scorePlan, Location folder) implements DriverRequest<ScorePlan.Done> {}

    /** Trains, and writes the model to {@code bundle} and any held-out rows under {@code heldOutFolder}. */
    record Train(
            String jobId,
            TrainPlan trainPlan,
            PipelinePlan pipeline,
            Location bundle,
            Location heldOutFolder,
            Location checkpoints)
            implements DriverRequest<Trained> {}

    record Trained(
            TrainResult result,
            @Nullable Snapshot heldOut,
            @Nullable SavedPipeline saved) {}

    /** Runs the trials, and writes the best as {@code train} says. */
    record Tune(Train train, TunePlan tunePlan) implements DriverRequest<TunePlan.Done> {}

    /** Measures a job's new model, and another, on that job's validation rows. */
    record Compare(TrainPlan trainPlan, Location fresh, Location present, String metric)
            implements DriverRequest<Compared> {}

    /**
     * A value is null where the metric cannot be computed.
     *
     * @param narrowed whether validation rows that a version may have been trained on were left out
     */
    record Compared(
            long rows, @Nullable Double fresh, @Nullable Double present, boolean narrowed) {}

    /** Times {@code train} at each number of workers, the fewest first, and stores no model. */
    record Sweep(Train train, List<Integer> workerCounts, SweepRequest.Scaling scaling, int samples)
            implements DriverRequest<SweepResult> {}

    record Transform(TransformPlan transformPlan) implements DriverRequest<TransformPlan.Done> {}
}
