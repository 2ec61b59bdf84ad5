package dev.coppice.spec;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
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
    @JsonSubTypes.Type(DriverRequest.ProbeGpu.class),
    @JsonSubTypes.Type(DriverRequest.Train.class)
})
public sealed interface DriverRequest<R> {
    Class<R> answerType();

    /** One line on the driver's input. With no request, it cancels the one that had this id. */
    record Envelope(long id, @Nullable DriverRequest<?> request) {}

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

    /** Cells in the order of the columns, with null for missing. */
    record TextRows(Schema columns, List<List<@Nullable String>> rows) {}

    record ProbeGpu() implements DriverRequest<GpuStatus> {
        @Override
        public Class<GpuStatus> answerType() {
            return GpuStatus.class;
        }
    }

    /**
     * Whether jobs can use a GPU.
     *
     * @param problem why jobs cannot use a GPU, or null if they can */
    record GpuStatus(@Nullable String problem) {
        public void requireUsable() {
            if (problem != null) {
                throw new CoppiceException(
                        ErrorCode.DEVICE_UNAVAILABLE,
                        "Cannot use device 'cuda': " + problem + " Set 'device' to 'auto' or 'cpu'.");
            }
        }
    }

    /** Trains, and writes the model to {@code bundle} and any held-out rows under {@code heldOutFolder}. */
    record Train(String jobId, TrainTask task, Location bundle, Location heldOutFolder)
            implements DriverRequest<Trained> {
        @Override
        public Class<Trained> answerType() {
            return Trained.class;
        }
    }

    record Trained(TrainResult result, @Nullable Snapshot heldOut) {}
}
