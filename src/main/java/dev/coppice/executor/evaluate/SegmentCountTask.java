package dev.coppice.executor.evaluate;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.evaluate.EvaluateRequest;
import java.util.List;
import java.util.Map;

/** Counts the values of the segment columns in a worker's share of the rows. */
public record SegmentCountTask() implements Task<SegmentCountTask.Input, SegmentCountTask.Output> {
    public record Input(Scan scan, List<String> columns, Device device) {}

    public record Output(Map<String, ValueCounts> counts) {}

    @Override
    public Output run(Input input, TaskContext context) {
        try (FrameExecutor executor = context.executor(input.device())) {
            return new Output(executor.count(input.scan(), input.columns(), EvaluateRequest.MAX_SEGMENTS));
        }
    }
}
