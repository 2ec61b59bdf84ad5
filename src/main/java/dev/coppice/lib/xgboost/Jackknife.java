package dev.coppice.lib.xgboost;

import java.util.Arrays;

/**
 * The delete-a-group jackknife. The rows fall into groups at random, a figure is computed again without each group in
 * turn, and the spread of those replicates gives its standard error. A row is added to one group's sums, where a
 * bootstrap would add it to hundreds.
 */
public final class Jackknife {
    public static final int GROUPS = 20;
    public static final double CONFIDENCE = 0.95;

    /** The 0.975 quantile of Student's t with {@code GROUPS - 1} degrees of freedom. */
    private static final double T = 2.093024054408;

    private Jackknife() {}

    /**
     * Half the width of the interval on one figure less another, from the replicates of both on the same groups. It is
     * not finite if some replicate is not.
     */
    public static double margin(double[] replicates, double[] others) {
        double[] differences = new double[GROUPS];
        Arrays.setAll(differences, group -> replicates[group] - others[group]);
        return T * standardError(differences);
    }

    /** Of the figure that these are the replicates of. */
    public static double standardError(double[] replicates) {
        double mean = Arrays.stream(replicates).sum() / GROUPS;
        double squares = Arrays.stream(replicates)
                .map(each -> (each - mean) * (each - mean))
                .sum();
        return Math.sqrt(squares * (GROUPS - 1) / GROUPS);
    }
}
