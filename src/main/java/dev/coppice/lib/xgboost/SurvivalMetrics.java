package dev.coppice.lib.xgboost;

import static java.util.Objects.requireNonNullElse;

import java.util.function.IntToDoubleFunction;
import org.apache.commons.math3.special.Erf;

/** The metrics of an accelerated failure time model, as XGBoost defines them. */
final class SurvivalMetrics {
    /** XGBoost's own floor under a likelihood. */
    private static final double LEAST_LIKELIHOOD = 1e-12;

    private SurvivalMetrics() {}

    static IntToDoubleFunction byRow(String metric, Measure measure, Predicted rows) {
        float[] lower = rows.labels();
        float[] upper = requireNonNullElse(rows.upperBounds(), lower);
        float[] predicted = rows.values();
        if (metric.equals("interval-regression-accuracy")) {
            return row -> lower[row] <= predicted[row] && predicted[row] <= upper[row] ? 1 : 0;
        }
        String distribution = String.valueOf(measure.params().getOrDefault("aft_loss_distribution", "normal"));
        double scale = measure.scale("aft_loss_distribution_scale");
        return row -> {
            double from = Math.log((double) lower[row] / predicted[row]) / scale;
            double to = Math.log((double) upper[row] / predicted[row]) / scale;
            double likelihood = lower[row] == upper[row]
                    ? density(distribution, from) / (scale * lower[row])
                    : cumulative(distribution, to) - cumulative(distribution, from);
            return -Math.log(Math.max(likelihood, LEAST_LIKELIHOOD));
        };
    }

    private static double density(String distribution, double z) {
        return switch (distribution) {
            case "normal" -> Math.exp(-z * z / 2) / Math.sqrt(2 * Math.PI);
            case "logistic" -> 1 / (2 + Math.exp(z) + Math.exp(-z));
            default -> Math.exp(z - Math.exp(z));
        };
    }

    private static double cumulative(String distribution, double z) {
        return switch (distribution) {
            case "normal" -> (1 + Erf.erf(z / Math.sqrt(2))) / 2;
            case "logistic" -> 1 / (1 + Math.exp(-z));
            default -> -Math.expm1(-Math.exp(z));
        };
    }
}
