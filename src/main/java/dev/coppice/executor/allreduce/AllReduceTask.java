package dev.coppice.executor.allreduce;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.runtime.TaskChannel;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.xgboost.AllReduceTimer;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.messages.allreduce.AllReduceResult.MessageTiming;
import java.util.ArrayList;
import java.util.List;

/** One worker's part in timing all-reduces. Every worker ends with the same timings. */
public record AllReduceTask() implements Task<AllReduceTask.Input, AllReduceTask.Output> {
    public record Input(String tracker, Device device, List<Integer> sizes) {}

    public record Output(String host, List<MessageTiming> timings) {}

    @Override
    public Output run(Input input, TaskContext context) {
        return Collective.run(input.tracker(), context.rank(), context::fail, workers -> {
            List<MessageTiming> timings = new ArrayList<>();
            try (AllReduceTimer timer = new AllReduceTimer(workers, input.device())) {
                for (int bytes : input.sizes()) {
                    workers.together(context::throwIfStopped);
                    timings.add(MessageTiming.of(bytes, timer.seconds(bytes), timer.workers()));
                }
            }
            return new Output(TaskChannel.host(), timings);
        });
    }
}
