package dev.coppice.driver;

import dev.coppice.cluster.Work;
import dev.coppice.cluster.Workplace;
import dev.coppice.frame.FrameExecutor;
import dev.coppice.frame.Scan;
import dev.coppice.spec.Device;

/** Writes a worker's share of the rows after steps that work row by row. */
record WriteWork() implements Work<WriteWork.Input, OutputShare.Done> {
    record Input(Scan scan, OutputShare share, Device device) {}

    @Override
    public OutputShare.Done run(Input input, Workplace place) {
        try (FrameExecutor executor = place.executor(input.device())) {
            return input.share()
                    .write(
                            executor,
                            input.scan(),
                            input.scan().compile().output().names(),
                            null,
                            place);
        }
    }
}
