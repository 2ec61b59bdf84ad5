package dev.coppice.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.cuda.Gpu;
import dev.coppice.frame.FrameSettings;
import dev.coppice.learn.Checkpoint;
import dev.coppice.learn.Collective;
import dev.coppice.learn.Room;
import dev.coppice.learn.Trainer;
import dev.coppice.learn.TrainingSetup;
import dev.coppice.pipeline.Label;
import dev.coppice.spec.BadRows;
import dev.coppice.spec.Device;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.TrainRequest;
import dev.coppice.spec.TrainResult;
import dev.coppice.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's part in training: it prepares its share of the rows, and boosts with the others. */
record TrainWork() implements Work<TrainWork.Input, TrainWork.Output> {
    /**
     * @param tracker where the workers meet, or null for one alone
     * @param heldOutFolder where the held-out rows are written, if they are wanted
     */
    record Input(
            Share share,
            TrainingSetup setup,
            Label label,
            double threshold,
            TrainRequest.OnMissingLabel onMissingLabel,
            @Nullable String tracker,
            @Nullable Location heldOutFolder,
            @Nullable Checkpoint resume,
            Location checkpoints,
            double checkpointSeconds) {}

    /** The counts and the metrics are those of the whole job; the bad rows are this worker's. Only the first sends its model. */
    record Output(
            Trainer.Trained trained,
            String modelHash,
            TrainResult.Rows rows,
            BadRows badRows,
            List<String> warnings,
            double etlSeconds,
            double trainSeconds) {}

    @Override
    public Output run(Input input, Workplace place) {
        long start = System.nanoTime();
        try (Collective workers = Collective.join(input.tracker(), place.rank());
                WorkerRows rows = new WorkerRows(input, place)) {
            workers.together(rows::prepare);
            TrainResult.Rows counts = rows.count(workers);
            long prepared = System.nanoTime();
            place.report(JobEvent.phase("training", TrainJob.TRAINING_STARTS));
            Trainer.Trained trained = new Trainer(
                            input.setup(), input.threshold(), room(input, place), workers, listener(input, place))
                    .train(
                            rows.train(),
                            counts.validation() == 0 ? null : rows.validation(),
                            rows.ownRows(),
                            input.resume());
            List<String> warnings = FeatureWarnings.ids(
                    input.setup().features(), rows.train(), input.setup().device());
            return new Output(
                    place.rank() == 0 ? trained : trained.withoutModel(),
                    hash(trained.model()),
                    counts,
                    rows.badRows(),
                    warnings,
                    (prepared - start) / 1e9,
                    (System.nanoTime() - prepared) / 1e9);
        }
    }

    /** On either device the prepared rows may hold the other half of the budget. */
    private static Room room(Input input, Workplace place) {
        FrameSettings share = place.share();
        long budget = input.setup().device() == Device.CUDA
                ? (long) (Gpu.get().totalBytes() * share.gpuMemoryShare())
                : share.memoryBytes();
        return new Room(share.threads(), budget / 2, share.scratchDir());
    }

    private static String hash(String model) {
        return UUID.nameUUIDFromBytes(model.getBytes(UTF_8)).toString();
    }

    private static Trainer.Listener listener(Input input, Workplace place) {
        Checkpoints checkpoints = new Checkpoints(place.storage(), input.checkpoints(), input.checkpointSeconds());
        return new Trainer.Listener() {
            @Override
            public void throwIfCancelled() {
                place.throwIfStopped();
            }

            @Override
            public void mayKeep(Supplier<Checkpoint> checkpoint) {
                if (place.rank() == 0) {
                    checkpoints.offer(checkpoint);
                }
            }

            @Override
            public void roundEnded(int round, Map<String, Double> metrics) {
                double share = (round + 1.0) / input.setup().rounds();
                double progress =
                        TrainJob.TRAINING_STARTS + share * (TrainJob.TRAINING_ENDS - TrainJob.TRAINING_STARTS);
                place.report(new JobEvent("training", Math.round(progress * 1e4) / 1e4, round, metrics));
            }
        };
    }
}
