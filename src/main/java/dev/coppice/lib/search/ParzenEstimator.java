package dev.coppice.lib.search;

import java.util.List;
import java.util.SplittableRandom;

/** A density over a search space: an even part, and a kernel around each of some points. */
record ParzenEstimator(SearchSpace space, List<double[]> points) {

    double[] sample(SplittableRandom random) {
        int size = space.dimensions().size();
        int kernel = random.nextInt(points.size() + 1);
        double[] drawn = random.doubles(size).toArray();
        for (int i = 0; i < size && kernel < points.size(); i++) {
            double centre = points.get(kernel)[i];
            if (choices(i) > 0) {
                drawn[i] = random.nextDouble() < keepsChoice() ? centre : drawn[i];
            } else {
                // What falls outside is mirrored back.
                double moved = Math.abs(centre + bandwidth() * random.nextGaussian());
                drawn[i] = Math.clamp(moved < 1 ? moved : 2 - moved, 0, Math.nextDown(1.0));
            }
        }
        return drawn;
    }

    double density(double[] at) {
        double width = bandwidth();
        double sum = 1;
        for (double[] point : points) {
            double product = 1;
            for (int i = 0; i < at.length; i++) {
                int choices = choices(i);
                product *= choices > 0
                        ? 1
                                - keepsChoice()
                                + ((int) (at[i] * choices) == (int) (point[i] * choices) ? keepsChoice() * choices : 0)
                        : normal(at[i] - point[i], width)
                                + normal(at[i] + point[i], width)
                                + normal(2 - at[i] - point[i], width);
            }
            sum += product;
        }
        return sum / (points.size() + 1);
    }

    private int choices(int dimension) {
        return space.dimensions().get(dimension).values().size();
    }

    /** The chance that a kernel keeps its point's choice among listed values, beyond that of drawing it again. */
    private double keepsChoice() {
        return points.size() / (points.size() + 3.0);
    }

    /** It narrows with the points as in Scott's rule. A few points get wider kernels, or the search would never leave the first good one. */
    private double bandwidth() {
        return Math.max(
                1.0 / (points.size() + 2),
                0.2 * StrictMath.pow(points.size(), -1.0 / (space.dimensions().size() + 4)));
    }

    private static double normal(double distance, double width) {
        return StrictMath.exp(-distance * distance / (2 * width * width)) / (width * Math.sqrt(2 * Math.PI));
    }
}
