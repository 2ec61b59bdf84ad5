package dev.coppice.lib.forest;

import java.util.List;
import java.util.stream.Stream;

/**
 * Four points of a Gauss-Legendre rule on [0, 1], with their weights. A rule of n points integrates any polynomial of degree
 * below 2n exactly. The caller must not change the arrays.
 */
public record Quadrature(double[] points, double[] weights) {
    public static final int POINTS = 4;

    /** The rule of {@code parts} times four points, in that many parts. */
    static List<Quadrature> rule(int parts) {
        List<Quadrature> rule = Stream.generate(() -> new Quadrature(new double[POINTS], new double[POINTS]))
                .limit(parts)
                .toList();
        int n = parts * POINTS;
        for (int i = 0; i < n; i++) {
            // Newton's method for the i-th root of the Legendre polynomial, which is then moved from [-1, 1].
            double x = StrictMath.cos(Math.PI * (i + 0.75) / (n + 0.5));
            double slope = 1;
            for (int step = 0; step < 8; step++) {
                double value = 1;
                double lower = 0;
                for (int k = 1; k <= n; k++) {
                    double higher = ((2 * k - 1) * x * value - (k - 1) * lower) / k;
                    lower = value;
                    value = higher;
                }
                slope = n * (x * value - lower) / (x * x - 1);
                x -= value / slope;
            }
            rule.get(i / POINTS).points[i % POINTS] = (1 + x) / 2;
            rule.get(i / POINTS).weights[i % POINTS] = 1 / ((1 - x * x) * slope * slope);
        }
        return rule;
    }

    /**
     * Writes eight numbers from {@code to[at]} on. The first four are, at each point, the chance that a feature is known, given that
     * the row has passed splits on it that keep the share {@code passing} of the cover. The others are that chance's slopes, times the weights.
     */
    public void factors(double passing, double[] to, int at) {
        if (passing == 1) {
            System.arraycopy(points, 0, to, at, POINTS);
            System.arraycopy(weights, 0, to, at + POINTS, POINTS);
            return;
        }
        for (int q = 0; q < POINTS; q++) {
            double inverse = 1 / (passing + (1 - passing) * points[q]);
            to[at + q] = points[q] * inverse;
            to[at + POINTS + q] = weights[q] * passing * inverse * inverse;
        }
    }
}
