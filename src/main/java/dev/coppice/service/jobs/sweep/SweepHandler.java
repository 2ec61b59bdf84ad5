package dev.coppice.service.jobs.sweep;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.sweep.SweepRequest;
import dev.coppice.messages.sweep.SweepResult;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.jobs.training.NestedTrainHandler;
import dev.coppice.service.jobs.training.TrainHandler;
import jakarta.inject.Singleton;

/** {@code sweep} jobs, which leave nothing behind but their result. */
@Singleton
final class SweepHandler extends NestedTrainHandler<SweepRequest> {
    private static final int DEFAULT_SAMPLES = 3;

    SweepHandler(TrainHandler training) {
        super(training);
    }

    @Override
    public void check(SweepRequest request, PinnedInputs pinned) {
        training.check(request.train(), pinned);
    }

    @Override
    public void run(SweepRequest request, JobAttempt attempt) {
        SweepResult result = attempt.ask(new DriverRequest.Sweep(
                training.begin(request.train(), attempt),
                request.workerCounts().stream().sorted().toList(),
                requireNonNullElse(request.scaling(), SweepRequest.Scaling.STRONG),
                requireNonNullElse(request.samples(), DEFAULT_SAMPLES)));
        attempt.succeed(result);
    }
}
