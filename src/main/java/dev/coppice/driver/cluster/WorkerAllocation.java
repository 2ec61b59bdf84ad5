package dev.coppice.driver.cluster;

import dev.coppice.executor.runtime.Failures;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.PoolStatus;
import java.util.ArrayList;
import java.util.List;

/**
 * The workers that a job has been given.
 *
 * @param device {@code cuda} or {@code cpu}
 * @param warnings where that is less than the job hoped for
 */
public record WorkerAllocation(Device device, int workers, List<String> warnings) {

    /** Settles a job's device on the workers that are reserved for it. */
    static WorkerAllocation of(Device asked, int wanted, int workers, List<PoolStatus.Worker> reserved) {
        List<String> warnings = new ArrayList<>();
        if (workers < wanted) {
            warnings.add("The job lost a worker that did not come back, and went on with %d of %d."
                    .formatted(workers, wanted));
        }
        List<PoolStatus.Worker> without =
                reserved.stream().filter(worker -> worker.gpuProblem() != null).toList();
        if (asked == Device.CPU || (without.isEmpty() && workers <= reserved.size())) {
            return new WorkerAllocation(asked == Device.CPU ? Device.CPU : Device.CUDA, workers, warnings);
        }
        String reason = without.isEmpty()
                ? "it asks for " + workers + " workers, and there is one GPU."
                : "on the worker at " + without.getFirst().host() + ", "
                        + without.getFirst().gpuProblem();
        if (asked == Device.CUDA) {
            throw Failures.noGpu(reason);
        }
        if (without.size() < reserved.size()) {
            warnings.add("The job ran on the CPU: " + reason);
        }
        return new WorkerAllocation(Device.CPU, workers, warnings);
    }
}
