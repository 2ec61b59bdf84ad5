package dev.coppice.service.jobs.training;

import dev.coppice.messages.training.NestedTrainRequest;
import dev.coppice.service.jobs.JobHandler;
import dev.coppice.service.serving.StoredModel;
import java.util.List;
import java.util.Optional;

/** Handles a job that pins the same model and datasets as its nested training request would. */
public abstract class NestedTrainHandler<R extends NestedTrainRequest> implements JobHandler<R> {
    protected final TrainHandler training;

    protected NestedTrainHandler(TrainHandler training) {
        this.training = training;
    }

    @Override
    public Optional<String> model(R request) {
        return training.model(request.train());
    }

    @Override
    public List<String> inputs(R request, Optional<StoredModel> model) {
        return training.inputs(request.train(), model);
    }
}
