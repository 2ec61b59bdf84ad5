package dev.coppice.service.jobs.tuning;

import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.tuning.TunePlan;
import dev.coppice.messages.tuning.TuneRequest;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.jobs.training.NestedTrainHandler;
import dev.coppice.service.jobs.training.TrainHandler;
import jakarta.inject.Singleton;

/** {@code tune} jobs. The best trial is published as a {@code train} job's model is. */
@Singleton
final class TuneHandler extends NestedTrainHandler<TuneRequest> {
    TuneHandler(TrainHandler training) {
        super(training);
    }

    @Override
    public void check(TuneRequest request, PinnedInputs pinned) {
        TunePlanner planner = new TunePlanner(request);
        planner.plan(training.planner(request.train(), pinned)::plan);
        training.check(planner.train(), pinned);
    }

    @Override
    public void run(TuneRequest request, JobAttempt attempt) {
        TunePlanner planner = new TunePlanner(request);
        DriverRequest.Train work = training.begin(planner.train(), attempt);
        TunePlan tunePlan = planner.plan(training.planner(request.train(), work.pipeline(), attempt)::plan);
        TunePlan.Done done = attempt.ask(new DriverRequest.Tune(work, tunePlan));
        training.publish(work, done.trained(), attempt, done.result()::published);
    }
}
