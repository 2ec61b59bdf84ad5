package dev.coppice.service.jobs.evaluate;

import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.evaluate.EvaluateRequest;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.JobHandler;
import dev.coppice.service.jobs.PinnedInputs;
import jakarta.inject.Singleton;
import java.util.List;

/** {@code evaluate} jobs, which pin their versions at submission and leave nothing but their result. */
@Singleton
final class EvaluateHandler implements JobHandler<EvaluateRequest> {
    @Override
    public List<String> models(EvaluateRequest request) {
        return request.models();
    }

    @Override
    public void check(EvaluateRequest request, PinnedInputs pinned) {
        var _ = EvaluatePlanner.plan(request, pinned);
    }

    @Override
    public void run(EvaluateRequest request, JobAttempt attempt) {
        attempt.succeed(attempt.ask(new DriverRequest.Evaluate(EvaluatePlanner.plan(request, attempt.pinned()))));
    }
}
