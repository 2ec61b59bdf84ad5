package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Calibration;
import dev.coppice.lib.model.ClassReport;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.PredictionIntervals;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One worker's part in boosting a model. Every worker makes the same collective calls, and gets the same model. */
public final class Trainer {
    /** Told of each round, on the training thread. */
    public interface Listener {
        void throwIfCancelled();

        default void roundEnded(int round, Map<String, Double> metrics) {}

        /** Offers the state after a round, which costs nothing unless it is taken. */
        default void mayKeep(Supplier<Checkpoint> checkpoint) {}

        /** Whether to make do with the rounds so far. Every worker asks together, and must get the same answer. */
        default boolean isOutOfTime() {
            return false;
        }
    }

    /**
     * What training made.
     *
     * @param model in XGBoost's JSON form
     * @param rounds with those of any model that it went on from
     * @param metrics by part of the rows
     * @param classification by part of the rows; empty for a regression
     */
    public record Trained(
            String model,
            Device device,
            int rounds,
            Map<String, Map<String, Double>> metrics,
            Map<String, ClassReport> classification,
            List<Importance> importance,
            boolean externalMemory,
            Outputs outputs) {
        public Trained withImportance(List<Importance> features) {
            return new Trained(model, device, rounds, metrics, classification, features, externalMemory, outputs);
        }

        public Trained withoutModel() {
            return new Trained("", device, rounds, metrics, classification, importance, externalMemory, outputs);
        }
    }

    /** How a model answers, with what was fitted to its held-out rows. */
    public record Outputs(
            @Nullable Classes classes,
            @Nullable Calibration calibration,
            @Nullable PredictionIntervals intervals) {
        public static final Outputs PLAIN = new Outputs(null, null, null);
    }

    private final TrainingSetup setup;
    private final OutputSpec spec;

    private final Collective workers;
    private final Listener listener;

    public Trainer(TrainingSetup setup, OutputSpec spec, Collective workers, Listener listener) {
        this.setup = setup;
        this.spec = spec;

        this.workers = workers;
        this.listener = listener;
    }

    /** Loads XGBoost if need be, and gives its version. */
    public static String libraryVersion() {
        return Arrays.stream(XgboostCApi.version()).mapToObj(Integer::toString).collect(Collectors.joining("."));
    }

    /** Boosts a model, and finishes it on the {@code judged} rows. */
    public Trained train(BinnedRows rows, ModelFinishing.Rows judged, @Nullable Checkpoint resume) {
        try (TreeGrowth growth = TreeGrowth.of(setup, OutputStage.threshold(spec.classes()), rows, workers);
                Booster booster = rows.booster(growth.setup(), resume == null ? null : resume.model())) {
            Checkpoint.Best reached = boost(booster, growth, resume).best();
            int rounds = rows.parentRounds() + reached.round() + 1;
            try (Booster cut = setup.earlyStoppingRounds() > 0 ? booster.firstRounds(rounds) : null) {
                return new ModelFinishing(setup, spec, judged, workers, listener)
                        .finish(
                                cut == null ? booster : cut,
                                rows.threads(),
                                reached.metrics(),
                                rounds,
                                rows.external());
            }
        }
    }

    /** Boosts, and gives the state from which a later call can go on. */
    public Checkpoint advance(BinnedRows rows, @Nullable Checkpoint resume) {
        try (TreeGrowth growth = TreeGrowth.of(setup, OutputStage.threshold(spec.classes()), rows, workers);
                Booster booster = rows.booster(growth.setup(), resume == null ? null : resume.model())) {
            Reached reached = boost(booster, growth, resume);
            return new Checkpoint(reached.rounds(), booster.bytes("ubj"), reached.best());
        }
    }

    private record Reached(int rounds, Checkpoint.Best best) {}

    private Reached boost(Booster booster, TreeGrowth growth, @Nullable Checkpoint resume) {
        booster.requireDevice();
        EarlyStopping stopping =
                new EarlyStopping(setup.earlyStoppingRounds(), resume == null ? Checkpoint.Best.NONE : resume.best());

        int round = resume == null ? 0 : resume.rounds();
        while (round < setup.rounds() && stopping.proceedsAfter(round - 1) && (round == 0 || !listener.isOutOfTime())) {
            workers.together(listener::throwIfCancelled);
            Map<String, Double> metrics = growth.round(booster, round);
            listener.roundEnded(round, Metrics.finite(metrics));
            stopping.record(round, metrics);
            int done = ++round;
            listener.mayKeep(() -> new Checkpoint(done, booster.bytes("ubj"), stopping.best()));
        }
        return new Reached(round, stopping.best());
    }
}
