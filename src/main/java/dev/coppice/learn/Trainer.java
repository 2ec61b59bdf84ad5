package dev.coppice.learn;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.Block;
import dev.coppice.frame.Blocks;
import dev.coppice.spec.Device;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's part in boosting a model. Every worker makes the same collective calls, and gets the same model. */
public final class Trainer {
    /** Told of each round, on the training thread. */
    public interface Listener {
        void throwIfCancelled();

        default void roundEnded(int round, Map<String, Double> metrics) {}

        /** Offers the state after a round, which costs nothing unless it is taken. */
        default void mayKeep(Supplier<Checkpoint> checkpoint) {}
    }

    /**
     * What training made.
     *
     * @param model in XGBoost's JSON form
     * @param metrics of the validation rows, or of the training rows where there are none
     * @param gains by the feature's position
     */
    public record Trained(
            String model,
            Device device,
            int rounds,
            Map<String, Double> metrics,
            double[] gains,
            boolean externalMemory) {
        public Trained withoutModel() {
            return new Trained("", device, rounds, metrics, gains, externalMemory);
        }
    }

    private final TrainingSetup setup;
    private final double threshold;

    private final Collective workers;
    private final Listener listener;

    /** @param threshold the probability from which a binary model's accuracy counts a row as positive */
    public Trainer(TrainingSetup setup, double threshold, Collective workers, Listener listener) {
        this.setup = setup;
        this.threshold = threshold;

        this.workers = workers;
        this.listener = listener;
    }

    /** Loads XGBoost if need be, and gives its version. */
    public static String libraryVersion() {
        return CApi.version();
    }

    /**
     * Boosts and measures a model.
     *
     * @param judged the rows that it is measured on
     */
    public Trained train(BinnedRows rows, Blocks judged, @Nullable Checkpoint resume) {
        try (Booster booster = rows.booster(setup, resume == null ? null : resume.model())) {
            Checkpoint.Best reached = boost(booster, rows, resume).best();
            int rounds = reached.round() + 1;
            try (Booster cut = setup.earlyStoppingRounds() > 0 ? booster.firstRounds(rounds) : null) {
                Booster best = cut == null ? booster : cut;
                Map<String, Double> metrics = new LinkedHashMap<>(reached.metrics());
                metrics.putAll(score(best, judged));
                double[] gains = best.gains();
                return new Trained(best.save(), setup.device(), rounds, finite(metrics), gains, rows.external());
            }
        }
    }

    /** Boosts, and gives the state from which a later call can go on. */
    public Checkpoint advance(BinnedRows rows, @Nullable Checkpoint resume) {
        try (Booster booster = rows.booster(setup, resume == null ? null : resume.model())) {
            Reached reached = boost(booster, rows, resume);
            return new Checkpoint(reached.rounds(), booster.bytes("ubj"), reached.best());
        }
    }

    private record Reached(int rounds, Checkpoint.Best best) {}

    private Reached boost(Booster booster, BinnedRows rows, @Nullable Checkpoint resume) {
        if (booster.device() != setup.device()) {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE,
                    "Cannot train on the GPU: XGBoost cannot use it. Set 'device' to 'cpu', or mend the driver.");
        }
        EarlyStopping stopping =
                new EarlyStopping(setup.earlyStoppingRounds(), resume == null ? Checkpoint.Best.NONE : resume.best());
        QuantileMatrix heldOut = rows.validation();
        int round = resume == null ? 0 : resume.rounds();
        while (round < setup.rounds() && stopping.proceedsAfter(round - 1)) {
            workers.together(listener::throwIfCancelled);
            booster.boost(round, rows.train());
            Map<String, Double> metrics = heldOut == null ? Map.of() : booster.evaluate(round, heldOut);
            listener.roundEnded(round, finite(metrics));
            stopping.record(round, metrics);
            int done = ++round;
            listener.mayKeep(() -> new Checkpoint(done, booster.bytes("ubj"), stopping.best()));
        }
        return new Reached(round, stopping.best());
    }

    /** The rounds' metrics come from binned rows. These come from the values themselves, as a served model's do. */
    private Map<String, Double> score(Booster booster, Blocks blocks) {
        Scores scores = new Scores(Scores.Kind.of(setup.objective()), threshold);
        workers.together(() -> {
            for (int i = 0; i < blocks.size(); i++) {
                listener.throwIfCancelled();
                try (Block block = blocks.open(i)) {
                    scores.add(booster.predict(block), Floats.read(block.labels(), block.rows(), setup.device()));
                }
            }
        });
        return scores.sums().overAll(workers).metrics();
    }

    /** JSON has no NaN, so a metric that cannot be computed is left out. */
    public static Map<String, Double> finite(Map<String, Double> metrics) {
        Map<String, Double> kept = new LinkedHashMap<>(metrics);
        kept.values().removeIf(value -> !Double.isFinite(value));
        return kept;
    }
}
