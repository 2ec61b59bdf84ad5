package dev.coppice.service.jobs.allreduce;

import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.allreduce.AllReduceRequest;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.JobHandler;
import dev.coppice.service.jobs.PinnedInputs;
import jakarta.inject.Singleton;

/** {@code allReduce} jobs, which read no data and leave nothing but their result. */
@Singleton
final class AllReduceHandler implements JobHandler<AllReduceRequest> {

    @Override
    public void check(AllReduceRequest request, PinnedInputs pinned) {}

    @Override
    public void run(AllReduceRequest request, JobAttempt attempt) {
        attempt.succeed(attempt.ask(new DriverRequest.AllReduce(request)));
    }
}
