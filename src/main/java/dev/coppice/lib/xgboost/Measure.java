package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.Provenance;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What is measured of a model's predictions.
 *
 * @param threshold the probability from which a binary model labels a row positive
 * @param metrics each of which {@link Metrics#measures} this kind of model
 * @param params the model's, of which some are part of a metric's definition
 */
public record Measure(Objectives.Kind kind, double threshold, List<String> metrics, Map<String, Object> params) {
    /** The usual metrics alone. */
    public static Measure usual(Objectives.Kind kind, double threshold) {
        return new Measure(kind, threshold, Metrics.usual(kind), Map.of());
    }

    /** The usual metrics of a stored model. */
    public static Measure usual(Model model) {
        Provenance.Training training = model.manifest().provenance().training();
        OutputStage stage = model.outputStage();
        return training == null
                ? usual(stage.kind(), stage.threshold())
                : of(training.params(), stage.threshold(), List.of());
    }

    /** The usual metrics of a model with these parameters, and those of {@code more} that can be added up. */
    public static Measure of(Map<String, Object> params, double threshold, Collection<String> more) {
        Objectives.Kind kind = Objectives.kind(params);
        return new Measure(
                kind,
                threshold,
                Stream.concat(more.stream(), Metrics.usual(kind).stream())
                        .distinct()
                        .filter(name -> Metrics.measures(name, kind))
                        .toList(),
                params);
    }

    /** These metrics in place of its own. */
    public Measure only(List<String> others) {
        return new Measure(kind, threshold, others, params);
    }

    /** A parameter whose default is 1. */
    double scale(String name) {
        return params.get(name) instanceof Number value ? value.doubleValue() : 1;
    }

    /** For the quantile loss: one for each output. */
    List<Double> quantiles() {
        Object alpha = params.getOrDefault("quantile_alpha", List.of());
        return (alpha instanceof List<?> several ? several : List.of(alpha))
                .stream().map(each -> Double.valueOf(each.toString())).toList();
    }
}
