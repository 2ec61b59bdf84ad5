package dev.coppice.lib.model;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a request did on each of its folds. This is a stored format.
 *
 * @param metrics those that every fold has
 */
public record CrossValidation(Map<String, Spread> metrics, List<Fold> folds) {
    /** {@code stddev} is that of a sample. */
    public record Spread(double mean, double stddev, double min, double max) {}

    /** One model, and the rows that it was trained and measured on. */
    public record Fold(long trainRows, long validationRows, int rounds, Map<String, Double> metrics) {}

    public static CrossValidation of(List<Fold> folds) {
        Map<String, Spread> metrics = new LinkedHashMap<>();
        for (String name : folds.getFirst().metrics().keySet()) {
            double[] values = folds.stream()
                    .flatMap(fold -> Stream.ofNullable(fold.metrics().get(name)))
                    .mapToDouble(Double::doubleValue)
                    .toArray();
            if (values.length == folds.size()) {
                DoubleSummaryStatistics all = Arrays.stream(values).summaryStatistics();
                double squares = Arrays.stream(values)
                        .map(value -> Math.pow(value - all.getAverage(), 2))
                        .sum();
                metrics.put(
                        name,
                        new Spread(
                                all.getAverage(),
                                Math.sqrt(squares / (values.length - 1)),
                                all.getMin(),
                                all.getMax()));
            }
        }
        return new CrossValidation(metrics, folds);
    }
}
