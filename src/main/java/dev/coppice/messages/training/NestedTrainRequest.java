package dev.coppice.messages.training;

import dev.coppice.lib.model.Device;
import dev.coppice.messages.JobRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job that runs the request in its {@code train} field many times, and takes its data and device from there. */
public interface NestedTrainRequest extends JobRequest {
    TrainRequest train();

    @Override
    default List<String> inputs() {
        return train().inputs();
    }

    @Override
    default @Nullable String appliedPipeline() {
        return train().pipeline();
    }

    @Override
    default @Nullable Device device() {
        return train().device();
    }
}
