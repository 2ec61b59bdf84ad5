package dev.coppice.lib.xgboost;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.ClassReport;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.OutputStage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers a model's metrics and class reports over all workers, a part of the rows at a time. Every worker makes the same calls. */
final class Measuring {
    private final TrainingSetup setup;
    private final @Nullable Classes classes;
    private final Collective workers;
    private final Trainer.Listener listener;
    private final BiConsumer<String, Predicted> watcher;
    private final OutputStage stage;
    private final Map<String, Double> stoppedOn;
    private final Measure measure;
    private final Map<String, Map<String, Double>> metrics = new LinkedHashMap<>();
    private final Map<String, ClassReport> reports = new LinkedHashMap<>();

    /**
     * @param stage the one that the model will have when it is served
     * @param stoppedOn what XGBoost measured of the validation rows in the model's last round
     * @param watcher is shown the predictions for each block of each part
     */
    Measuring(
            TrainingSetup setup,
            @Nullable Classes classes,
            Collective workers,
            Trainer.Listener listener,
            OutputStage stage,
            Map<String, Double> stoppedOn,
            BiConsumer<String, Predicted> watcher) {
        this.setup = setup;
        this.classes = classes;
        this.workers = workers;
        this.listener = listener;
        this.stage = stage;
        this.stoppedOn = stoppedOn;
        this.watcher = watcher;
        measure = Measure.of(
                setup.params(),
                stage.threshold(),
                Stream.concat(stoppedOn.keySet().stream(), Metrics.asked(setup.params()).stream())
                        .toList());
    }

    /** The rounds' metrics come from binned rows. These come from the values themselves, as a served model's do. */
    void add(String part, Booster booster, Blocks blocks) {
        add(part, action -> {
            for (int i = 0; i < blocks.size(); i++) {
                listener.throwIfCancelled();
                try (Block block = blocks.open(i)) {
                    action.accept(
                            Predicted.of(stage.values(booster.predict(block), block.rows()), block, setup.device()));
                }
            }
        });
    }

    /** {@code predictions} gives this worker's to its argument. */
    void add(String part, Consumer<Consumer<Predicted>> predictions) {
        Scores scores = new Scores(measure);
        ConfusionMatrix confusion = classes == null ? null : new ConfusionMatrix(classes);
        workers.together(() -> predictions.accept(predicted -> {
            scores.add(predicted);
            if (confusion != null) {
                confusion.add(predicted);
            }
            watcher.accept(part, predicted);
        }));
        // XGBoost alone measures what cannot be added up, such as cox-nloglik.
        Map<String, Double> values = part.equals("validation") ? Metrics.finite(stoppedOn) : new LinkedHashMap<>();
        values.putAll(scores.sums().overAll(workers).metrics());
        metrics.put(part, values);
        if (confusion != null) {
            reports.put(part, confusion.overAll(workers));
        }
    }

    Trainer.Trained finish(Booster booster, int rounds, boolean externalMemory) {
        List<Importance> importance = booster.importance();
        return new Trainer.Trained(
                booster.save(), setup.device(), rounds, metrics, reports, importance, externalMemory);
    }
}
