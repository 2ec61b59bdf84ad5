package dev.coppice.lib.xgboost;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.format.XgboostObjective;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.ClassReport;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.OutputStage;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
            boolean externalMemory) {
        public Trained withImportance(List<Importance> features) {
            return new Trained(model, device, rounds, metrics, classification, features, externalMemory);
        }

        public Trained withoutModel() {
            return new Trained("", device, rounds, metrics, classification, importance, externalMemory);
        }
    }

    private final TrainingSetup setup;
    private final @Nullable Classes classes;

    private final Collective workers;
    private final Listener listener;

    public Trainer(TrainingSetup setup, @Nullable Classes classes, Collective workers, Listener listener) {
        this.setup = setup;
        this.classes = classes;

        this.workers = workers;
        this.listener = listener;
    }

    /** Loads XGBoost if need be, and gives its version. */
    public static String libraryVersion() {
        return Arrays.stream(XgboostCApi.version()).mapToObj(Integer::toString).collect(Collectors.joining("."));
    }

    /**
     * Boosts and measures a model.
     *
     * @param judged the parts of the rows that it is measured on, by name
     * @param watcher is shown the predictions for each block of each part
     */
    public Trained train(
            BinnedRows rows,
            Map<String, Blocks> judged,
            @Nullable Checkpoint resume,
            BiConsumer<String, Predicted> watcher) {
        try (TreeGrowth growth = TreeGrowth.of(setup, OutputStage.threshold(classes), rows, workers);
                Booster booster = rows.booster(growth.setup(), resume == null ? null : resume.model())) {
            Checkpoint.Best reached = boost(booster, growth, resume).best();
            int rounds = rows.parentRounds() + reached.round() + 1;
            try (Booster cut = setup.earlyStoppingRounds() > 0 ? booster.firstRounds(rounds) : null) {
                return measured(
                        cut == null ? booster : cut,
                        outputStage(growth.setup()),
                        rounds,
                        reached,
                        judged,
                        rows,
                        watcher);
            }
        }
    }

    /** The stage that the model will have when it is served. {@code given} has the parameters that XGBoost itself gets. */
    private OutputStage outputStage(TrainingSetup given) {
        String objective = String.valueOf(given.params().get("objective"));
        return OutputStage.of(
                XgboostObjective.named(objective, XgboostCApi.version()).link(), objective, classes);
    }

    /** Boosts, and gives the state from which a later call can go on. */
    public Checkpoint advance(BinnedRows rows, @Nullable Checkpoint resume) {
        try (TreeGrowth growth = TreeGrowth.of(setup, OutputStage.threshold(classes), rows, workers);
                Booster booster = rows.booster(growth.setup(), resume == null ? null : resume.model())) {
            Reached reached = boost(booster, growth, resume);
            return new Checkpoint(reached.rounds(), booster.bytes("ubj"), reached.best());
        }
    }

    private record Reached(int rounds, Checkpoint.Best best) {}

    private Reached boost(Booster booster, TreeGrowth growth, @Nullable Checkpoint resume) {
        if (booster.device() != setup.device()) {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE,
                    "Cannot train on the GPU: XGBoost cannot use it. Set 'device' to 'cpu', or fix the driver.");
        }
        EarlyStopping stopping =
                new EarlyStopping(setup.earlyStoppingRounds(), resume == null ? Checkpoint.Best.NONE : resume.best());

        int round = resume == null ? 0 : resume.rounds();
        while (round < setup.rounds() && stopping.proceedsAfter(round - 1)) {
            workers.together(listener::throwIfCancelled);
            Map<String, Double> metrics = growth.round(booster, round);
            listener.roundEnded(round, Metrics.finite(metrics));
            stopping.record(round, metrics);
            int done = ++round;
            listener.mayKeep(() -> new Checkpoint(done, booster.bytes("ubj"), stopping.best()));
        }
        return new Reached(round, stopping.best());
    }

    /** The rounds' metrics come from binned rows. These come from the values themselves, as a served model's do. */
    private Trained measured(
            Booster booster,
            OutputStage stage,
            int rounds,
            Checkpoint.Best reached,
            Map<String, Blocks> judged,
            BinnedRows rows,
            BiConsumer<String, Predicted> watcher) {
        Measure measure = Measure.of(
                setup.params(),
                stage.threshold(),
                Stream.concat(reached.metrics().keySet().stream(), Metrics.asked(setup.params()).stream())
                        .toList());
        Map<String, Map<String, Double>> metrics = new LinkedHashMap<>();
        Map<String, ClassReport> reports = new LinkedHashMap<>();
        judged.forEach((part, blocks) -> {
            Scores scores = new Scores(measure);
            ConfusionMatrix confusion = classes == null ? null : new ConfusionMatrix(classes);
            predict(booster, stage, blocks, predicted -> {
                scores.add(predicted);
                if (confusion != null) {
                    confusion.add(predicted);
                }
                watcher.accept(part, predicted);
            });
            // XGBoost alone measures what cannot be added up, such as cox-nloglik.
            Map<String, Double> values =
                    part.equals("validation") ? Metrics.finite(reached.metrics()) : new LinkedHashMap<>();
            values.putAll(scores.sums().overAll(workers).metrics());
            metrics.put(part, values);
            if (confusion != null) {
                reports.put(part, confusion.overAll(workers));
            }
        });
        List<Importance> importance = booster.importance();
        return new Trained(booster.save(), setup.device(), rounds, metrics, reports, importance, rows.external());
    }

    private void predict(Booster booster, OutputStage stage, Blocks blocks, Consumer<Predicted> action) {
        workers.together(() -> {
            for (int i = 0; i < blocks.size(); i++) {
                listener.throwIfCancelled();
                try (Block block = blocks.open(i)) {
                    float[] values = stage.values(booster.predict(block), block.rows());
                    action.accept(Predicted.of(values, block, setup.device()));
                }
            }
        });
    }
}
