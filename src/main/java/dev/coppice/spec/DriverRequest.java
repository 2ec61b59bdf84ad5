package dev.coppice.spec;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.storage.Location;
import dev.coppice.storage.StoredFile;
import dev.coppice.table.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the service asks of the driver. {@code R} is the answer. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(DriverRequest.Inspect.class),
    @JsonSubTypes.Type(DriverRequest.Preview.class),
    @JsonSubTypes.Type(DriverRequest.CheckCrew.class),
    @JsonSubTypes.Type(DriverRequest.DescribePool.class),
    @JsonSubTypes.Type(DriverRequest.Resize.class),
    @JsonSubTypes.Type(DriverRequest.Profile.class),
    @JsonSubTypes.Type(DriverRequest.Score.class),
    @JsonSubTypes.Type(DriverRequest.Train.class),
    @JsonSubTypes.Type(DriverRequest.Transform.class)
})
public sealed interface DriverRequest<R> {
    Class<R> answerType();

    /**
     * One line on the driver's input. With no request, it cancels the one that had this id.
     *
     * @param attempt of a job, counted from 1
     */
    record Envelope(long id, int attempt, @Nullable DriverRequest<?> request) {}

    record Inspect(DatasetRequest dataset, List<StoredFile> files) implements DriverRequest<Snapshot> {
        @Override
        public Class<Snapshot> answerType() {
            return Snapshot.class;
        }
    }

    record Preview(Snapshot snapshot, int limit) implements DriverRequest<TextRows> {
        @Override
        public Class<TextRows> answerType() {
            return TextRows.class;
        }
    }

    record Profile(ProfileRequest request, Snapshot snapshot) implements DriverRequest<ProfileResult> {
        @Override
        public Class<ProfileResult> answerType() {
            return ProfileResult.class;
        }
    }

    /** Cells in the order of the columns, with null for missing. */
    record TextRows(Schema columns, List<List<@Nullable String>> rows) {}

    /** Refuses a device or a number of workers that the pool could never give. */
    record CheckCrew(Device device, int workers) implements DriverRequest<Boolean> {
        @Override
        public Class<Boolean> answerType() {
            return Boolean.class;
        }
    }

    record DescribePool() implements DriverRequest<PoolStatus> {
        @Override
        public Class<PoolStatus> answerType() {
            return PoolStatus.class;
        }
    }

    record Resize(int workers) implements DriverRequest<Boolean> {
        @Override
        public Class<Boolean> answerType() {
            return Boolean.class;
        }
    }

    /** Scores, and writes the rows under {@code folder}. */
    record Score(ScoreTask task, Location folder) implements DriverRequest<ScoreTask.Done> {
        @Override
        public Class<ScoreTask.Done> answerType() {
            return ScoreTask.Done.class;
        }
    }

    /** Trains, and writes the model to {@code bundle} and any held-out rows under {@code heldOutFolder}. */
    record Train(
            String jobId,
            TrainTask task,
            PipelineTask pipeline,
            Location bundle,
            Location heldOutFolder,
            Location checkpoints)
            implements DriverRequest<Trained> {
        @Override
        public Class<Trained> answerType() {
            return Trained.class;
        }
    }

    record Trained(
            TrainResult result,
            @Nullable Snapshot heldOut,
            @Nullable SavedPipeline saved) {}

    record Transform(TransformTask task) implements DriverRequest<TransformTask.Done> {
        @Override
        public Class<TransformTask.Done> answerType() {
            return TransformTask.Done.class;
        }
    }
}
