package dev.coppice.lib.xgboost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Calibration;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.PredictionIntervals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What follows the last round: the calibration, the threshold and the intervals are fitted to the held-out rows, in that order, and
 * the model is measured as it will answer. Every worker makes the same calls.
 */
public final class ModelFinishing {
    private final TrainingSetup setup;
    private final OutputSpec spec;
    private final Rows rows;
    private final Collective workers;
    private final Trainer.Listener listener;

    /**
     * The rows that a model is measured on.
     *
     * @param parts by their names in the result
     * @param outOfFold in place of a validation part: this worker's margins from models that were trained without those rows
     * @param watcher is shown the predictions for each block of each part
     */
    public record Rows(
            Map<String, Blocks> parts, @Nullable List<Predicted> outOfFold, BiConsumer<String, Predicted> watcher) {}

    public ModelFinishing(
            TrainingSetup setup, OutputSpec spec, Rows rows, Collective workers, Trainer.Listener listener) {
        this.setup = setup;
        this.spec = spec;
        this.rows = rows;
        this.workers = workers;
        this.listener = listener;
    }

    /** This worker's margins for some rows, from a finished model. */
    public static List<Predicted> margins(Trainer.Trained trained, TrainingSetup setup, int threads, Blocks blocks) {
        try (Booster booster = Booster.create(
                setup.with(Map.of(), 1), threads, List.of(), trained.model().getBytes(UTF_8))) {
            return booster.margins(blocks);
        }
    }

    public Trainer.Trained finish(Blend blend, int threads, boolean external) {
        try (Booster booster = Booster.create(setup, threads, List.of(), blend.model())) {
            return finish(
                    booster,
                    threads,
                    blend.heaviest().metrics(),
                    blend.heaviest().rounds(),
                    external);
        }
    }

    /** {@code stoppedOn} is what XGBoost measured of the validation rows in the model's last round. */
    Trainer.Trained finish(Booster booster, int threads, Map<String, Double> stoppedOn, int rounds, boolean external) {
        Calibration calibration = spec.calibrate()
                ? PlattScaling.fit(heldOutMargins(booster, null), Objectives.outputs(setup.params()), workers)
                : null;
        try (Booster calibrated = calibration == null
                ? null
                : Booster.create(
                        booster.setup(), threads, List.of(), CalibratedModel.of(booster.bytes("json"), calibration))) {
            Booster served = requireNonNullElse(calibrated, booster);
            OutputStage stage = served.setup().outputStage(spec.classes());
            List<Predicted> values = spec.goal() == null && spec.coverage() == null && rows.outOfFold() == null
                    ? List.of()
                    : heldOutMargins(served, calibration).stream()
                            .map(margins -> margins.through(stage))
                            .toList();
            Classes classes = spec.goal() == null
                    ? spec.classes()
                    : requireNonNull(spec.classes()).withThreshold(ThresholdSearch.find(spec.goal(), values, workers));
            ConformalIntervals conformal = spec.coverage() == null
                    ? null
                    : new ConformalIntervals(
                            values, spec.coverage(), stage.link().kind() == Link.Kind.IDENTITY ? null : 0.0, workers);
            PredictionIntervals intervals = conformal == null ? null : conformal.intervals();

            Measuring measuring = new Measuring(setup, spec, classes, intervals, stoppedOn, workers, rows.watcher());
            if (rows.outOfFold() != null) {
                measuring.add("validation", values::forEach);
            }
            rows.parts()
                    .forEach((part, blocks) -> measuring.add(
                            part,
                            action -> served.predict(blocks, margins -> {
                                listener.throwIfCancelled();
                                action.accept(margins.through(stage));
                            })));
            if (conformal != null) {
                requireNonNull(measuring.metrics().get("validation")).putAll(conformal.crossFitted());
            }
            List<Importance> importance = served.importance();
            return new Trainer.Trained(
                    served.save(),
                    setup.device(),
                    rounds,
                    measuring.metrics(),
                    measuring.reports(),
                    importance,
                    external,
                    new Trainer.Outputs(classes, calibration, intervals));
        }
    }

    /** {@code applied} is the calibration that the booster holds, and that the margins of other models therefore need. */
    private List<Predicted> heldOutMargins(Booster booster, @Nullable Calibration applied) {
        List<Predicted> outOfFold = rows.outOfFold();
        if (outOfFold != null) {
            return applied == null
                    ? outOfFold
                    : outOfFold.stream()
                            .map(some -> some.withValues(applied.apply(some.values())))
                            .toList();
        }
        Blocks validation = rows.parts().get("validation");
        if (validation == null) {
            throw CoppiceException.invalidData(
                    "Cannot train: 'calibrate', 'intervals' and a goal for 'threshold' need validation rows, and none were held out. Widen 'validation'.");
        }
        List<Predicted> margins = new ArrayList<>();
        workers.together(() -> margins.addAll(booster.margins(validation)));
        return margins;
    }
}
