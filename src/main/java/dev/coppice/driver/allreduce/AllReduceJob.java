package dev.coppice.driver.allreduce;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.allreduce.AllReduceTask;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.allreduce.AllReduceRequest;
import dev.coppice.messages.allreduce.AllReduceResult;
import java.util.Collections;
import java.util.List;

/** An {@code allReduce} job on the driver: one stage, whose workers meet as those of training do. */
public final class AllReduceJob {
    private AllReduceJob() {}

    public static AllReduceResult run(DriverRequest.AllReduce job, JobContext context) {
        AllReduceRequest request = job.request();
        Stages stages = context.stages();
        WorkerAllocation allocation =
                stages.acquire(requireNonNullElse(request.device(), Device.AUTO), request.workers());
        try (Tracker tracker = stages.tracker(allocation.workers())) {
            if (tracker == null) {
                throw new CoppiceException(ErrorCode.WORKER_LOST, "Cannot time an all-reduce: one worker is left.");
            }
            stages.report(JobEvent.phase("timing", 0));
            AllReduceTask.Input input =
                    new AllReduceTask.Input(tracker.address(), allocation.device(), request.sizes());
            List<AllReduceTask.Output> outputs =
                    stages.run(new AllReduceTask(), Collections.nCopies(allocation.workers(), input));
            return new AllReduceResult(
                    allocation.device(),
                    allocation.workers(),
                    outputs.stream().map(AllReduceTask.Output::host).toList(),
                    outputs.getFirst().timings(),
                    allocation.warnings());
        }
    }
}
