package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.ClassReport;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.PredictionIntervals;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers a model's metrics and class reports over all workers, a part of the rows at a time. Every worker makes the same calls. */
final class Measuring {
    private final List<String> labels;
    private final @Nullable Classes classes;
    private final @Nullable PredictionIntervals intervals;
    private final Map<String, Double> stoppedOn;
    private final Collective workers;
    private final BiConsumer<String, Predicted> watcher;
    private final Measure measure;
    private final Map<String, Map<String, Double>> metrics = new LinkedHashMap<>();
    private final Map<String, ClassReport> reports = new LinkedHashMap<>();

    /** {@code classes} and {@code intervals} are those that the model will be served with. */
    Measuring(
            TrainingSetup setup,
            OutputSpec spec,
            @Nullable Classes classes,
            @Nullable PredictionIntervals intervals,
            Map<String, Double> stoppedOn,
            Collective workers,
            BiConsumer<String, Predicted> watcher) {
        this.labels = spec.labels();
        this.classes = classes;
        this.intervals = intervals;
        this.stoppedOn = stoppedOn;
        this.workers = workers;
        this.watcher = watcher;
        measure = Measure.of(
                setup.params(),
                OutputStage.threshold(classes),
                Stream.of(stoppedOn.keySet(), Metrics.asked(setup.params()), spec.metrics())
                        .flatMap(Collection::stream)
                        .toList());
    }

    /**
     * The rounds' metrics come from binned rows. These come from the values themselves, as a served model's do.
     *
     * @param predictions gives this worker's to its argument
     */
    void add(String part, Consumer<Consumer<Predicted>> predictions) {
        Scores scores = new Scores(measure);
        List<Scores> byLabel = Stream.generate(() -> new Scores(Measure.usual(
                        measure.kind() == Objectives.Kind.MULTILABEL ? Objectives.Kind.BINARY : measure.kind(),
                        measure.threshold())))
                .limit(labels.size() > 1 ? labels.size() : 0)
                .toList();
        ConfusionMatrix confusion = classes == null ? null : new ConfusionMatrix(classes);
        ConformalIntervals.Coverage coverage = new ConformalIntervals.Coverage();
        workers.together(() -> predictions.accept(predicted -> {
            scores.add(predicted);
            IntStream.range(0, byLabel.size())
                    .forEach(label -> byLabel.get(label).add(predicted.ofLabel(label)));
            if (confusion != null) {
                confusion.add(predicted);
            }
            if (intervals != null) {
                coverage.add(intervals, predicted);
            }
            watcher.accept(part, predicted);
        }));
        // XGBoost alone measures what cannot be added up, such as cox-nloglik.
        Map<String, Double> values = part.equals("validation") ? Metrics.finite(stoppedOn) : new LinkedHashMap<>();
        values.putAll(scores.sums().overAll(workers).metrics());
        for (int i = 0; i < byLabel.size(); i++) {
            String label = labels.get(i);
            byLabel.get(i)
                    .sums()
                    .overAll(workers)
                    .metrics()
                    .forEach((name, value) -> values.put(name + ":" + label, value));
        }
        if (intervals != null) {
            values.putAll(coverage.overAll(workers));
        }
        metrics.put(part, values);
        if (confusion != null) {
            reports.put(part, confusion.overAll(workers));
        }
    }

    Map<String, Map<String, Double>> metrics() {
        return metrics;
    }

    Map<String, ClassReport> reports() {
        return reports;
    }
}
