package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Objectives;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The metrics that are a weighted mean over the rows, as XGBoost defines them, but in doubles. */
final class Losses {
    /** XGBoost's own floor under a probability, which keeps a log loss finite. */
    private static final double LEAST_PROBABILITY = 1e-16;

    /** XGBoost's guard against a gamma model's zeros. */
    private static final double LEAST_MEAN = 1e-6;

    private interface Loss {
        double of(double label, double prediction, int output);
    }

    private Losses() {}

    /** The weighted sum over some labelled rows. A row with several outputs gives the mean of their losses. */
    static double sum(String metric, Measure measure, Predicted rows) {
        int outputs = rows.outputs();
        if (measure.kind() == Objectives.Kind.RANKING) {
            return RankingMetrics.sum(metric, measure, rows);
        }
        if (measure.kind() == Objectives.Kind.SURVIVAL) {
            return sum(rows, SurvivalMetrics.byRow(metric, measure, rows));
        }
        return switch (metric) {
            case "accuracy" ->
                rows.labelsEach() > 1
                        ? IntStream.range(0, outputs)
                                        .mapToDouble(label -> sum(metric, measure, rows.ofLabel(label)))
                                        .sum()
                                / outputs
                        : sum(rows, row -> rows.chosen(row, measure.threshold()) == rows.labels()[row] ? 1 : 0);
            case "merror" -> sum(rows, row -> rows.chosen(row, measure.threshold()) == rows.labels()[row] ? 0 : 1);
            case "mlogloss" -> sum(rows, row -> surprise(1, rows.values()[row * outputs + (int) rows.labels()[row]]));
            default -> {
                Loss loss = loss(metric, measure);
                double sum = 0;
                for (int i = 0; i < outputs; i++) {
                    int output = i;
                    sum += sum(
                            rows,
                            row -> loss.of(rows.label(row, output), rows.values()[row * outputs + output], output));
                }
                yield sum / outputs;
            }
        };
    }

    /** The metric, from the mean of what {@link #sum} adds up. */
    static double finish(String metric, double mean) {
        return metric.equals("rmse") || metric.equals("rmsle") ? Math.sqrt(mean) : mean;
    }

    private static double sum(Predicted rows, IntToDoubleFunction loss) {
        double sum = 0;
        for (int row = 0; row < rows.rows(); row++) {
            double weight = rows.weight(row);
            sum += weight == 0 ? 0 : weight * loss.applyAsDouble(row);
        }
        return sum;
    }

    private static Loss loss(String metric, Measure measure) {
        String[] parts = metric.split("@", 2);
        float number = parts.length == 1 ? 0.5f : Float.parseFloat(parts[1]);
        double slope = measure.scale("huber_slope");
        List<Double> quantiles = measure.quantiles();
        return switch (parts[0]) {
            case "rmse" -> (y, p, _) -> square(p - y);
            case "rmsle" -> (y, p, _) -> square(Math.log1p(p) - Math.log1p(y));
            case "mae" -> (y, p, _) -> Math.abs(p - y);
            case "mape" -> (y, p, _) -> Math.abs((p - y) / y);
            case "mphe" -> (y, p, _) -> square(slope) * (Math.sqrt(1 + square((p - y) / slope)) - 1);
            case "logloss" -> (y, p, _) -> surprise(y, p) + surprise(1 - y, 1 - p);
            case "error" -> (y, p, _) -> p > number ? 1 - y : y;
            case "poisson-nloglik" -> (y, p, _) -> logFactorial(y) + p + surprise(y, p);
            case "gamma-nloglik" -> (y, p, _) -> y / Math.max(p, LEAST_MEAN) + Math.log(Math.max(p, LEAST_MEAN));
            case "gamma-deviance" ->
                (y, p, _) -> {
                    double ratio = (y + LEAST_MEAN) / (p + LEAST_MEAN);
                    return 2 * (ratio - Math.log(ratio) - 1);
                };
            case "tweedie-nloglik" ->
                (y, p, _) ->
                        Math.pow(p, 2.0 - number) / (2.0 - number) - y * Math.pow(p, 1.0 - number) / (1.0 - number);
            case "quantile" ->
                (y, p, output) ->
                        output < quantiles.size() ? (quantiles.get(output) - (y < p ? 1 : 0)) * (y - p) : Double.NaN;
            default -> throw new IllegalArgumentException(metric);
        };
    }

    private static double surprise(double times, double probability) {
        return times == 0 ? 0 : -times * Math.log(Math.max(probability, LEAST_PROBABILITY));
    }

    private static double square(double x) {
        return x * x;
    }

    /** ln(x!) by Stirling's series, which from 10 on is good to ten digits. */
    private static double logFactorial(double x) {
        if (x < 0) {
            return Double.NaN;
        }
        if (x < 10) {
            return logFactorial(x + 1) - Math.log(x + 1);
        }
        return x * Math.log(x)
                - x
                + Math.log(2 * Math.PI * x) / 2
                + (1 / 12.0 - (1 / 360.0 - 1 / (1260 * x * x)) / (x * x)) / x;
    }
}
