package dev.coppice.lib.xgboost;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.model.Calibration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fits a {@link Calibration} to held-out rows by maximum likelihood: Platt's scaling for two classes, and for more a temperature with
 * an intercept for each. Either is linear in the margins, so the trees can hold it. Every worker makes the same calls.
 */
final class PlattScaling {
    private static final Link SOFTMAX = new Link(Link.Kind.SOFTMAX, 1);
    private static final int MAX_PASSES = 200;

    /** The pull of the slope towards 1 and of the intercepts towards 0, in rows. It keeps both finite when the rows are separable. */
    private static final double SLOPE_PRIOR = 1;

    private static final double INTERCEPT_PRIOR = 0.01;

    /** A model that knows nothing gets this slope, which keeps its order of the rows. */
    private static final double LEAST_SLOPE = 0.01;

    private final List<Predicted> rows;
    private final int outputs;
    private final Collective workers;
    private final double meanWeight;

    /**
     * The loss at some parameters, of which the slope comes last, and its derivatives.
     *
     * @param curvature the second derivative by each parameter. For an intercept of several it is a bound, which stands for the terms between them too
     * @param mixed the second derivative by each intercept and the slope
     */
    private record Point(double[] at, double loss, double[] gradient, double[] curvature, double[] mixed) {}

    private PlattScaling(List<Predicted> rows, int outputs, Collective workers) {
        this.rows = rows;
        this.outputs = outputs;
        this.workers = workers;
        double[] sizes = workers.sum(
                rows.stream().mapToDouble(Predicted::rows).sum(),
                rows.stream()
                        .flatMapToDouble(some -> IntStream.range(0, some.rows()).mapToDouble(some::weight))
                        .sum());
        meanWeight = sizes[1] / sizes[0];
    }

    /** {@code margins} are this worker's. */
    static Calibration fit(List<Predicted> margins, int outputs, Collective workers) {
        double[] best = new PlattScaling(margins, outputs, workers).minimize();
        return new Calibration(
                best[outputs], Arrays.stream(best, 0, outputs).boxed().toList());
    }

    /** Newton's method, with steps that are halved until they help. */
    private double[] minimize() {
        double[] start = new double[outputs + 1];
        start[outputs] = 1;
        Point best = evaluate(start);
        double share = 1;
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            Point next = evaluate(step(best, share));
            if (Math.abs(best.loss - next.loss) <= 1e-9 * best.loss) {
                break;
            }
            share = next.loss < best.loss ? 1 : share / 2;
            best = next.loss < best.loss ? next : best;
        }
        return best.at;
    }

    private double[] step(Point from, double share) {
        double gradient = from.gradient[outputs];
        double curvature = from.curvature[outputs];
        for (int i = 0; i < outputs; i++) {
            gradient -= from.mixed[i] * from.gradient[i] / from.curvature[i];
            curvature -= from.mixed[i] * from.mixed[i] / from.curvature[i];
        }
        double slope = Math.max(-gradient / curvature, LEAST_SLOPE - from.at[outputs]);
        double[] next = from.at.clone();
        next[outputs] += share * slope;
        for (int i = 0; i < outputs; i++) {
            next[i] -= share * (from.gradient[i] + from.mixed[i] * slope) / from.curvature[i];
        }
        return next;
    }

    private Point evaluate(double[] at) {
        int size = outputs + 1;
        double[] gradient = new double[size];
        double[] curvature = new double[size];
        double[] mixed = new double[size];
        // A binary model is a softmax of its margin and 0.
        double[] margins = new double[Math.max(2, outputs)];
        double[] shares = new double[margins.length];
        double loss = 0;
        for (Predicted some : rows) {
            for (int row = 0; row < some.rows(); row++) {
                double weight = some.weight(row) / meanWeight;
                int truth = outputs == 1 ? 1 - (int) some.labels()[row] : (int) some.labels()[row];
                Arrays.fill(shares, 0);
                for (int i = 0; i < outputs; i++) {
                    margins[i] = some.values()[row * outputs + i];
                    shares[i] = at[outputs] * margins[i] + at[i];
                }
                SOFTMAX.apply(shares, 0, shares.length);
                double mean = 0;
                for (int i = 0; i < outputs; i++) {
                    mean += shares[i] * margins[i];
                }
                loss -= weight * Math.log(Math.max(shares[truth], Double.MIN_NORMAL));
                gradient[outputs] += weight * (mean - margins[truth]);
                for (int i = 0; i < shares.length; i++) {
                    curvature[outputs] += weight * shares[i] * (margins[i] - mean) * (margins[i] - mean);
                }
                for (int i = 0; i < outputs; i++) {
                    gradient[i] += weight * (shares[i] - (i == truth ? 1 : 0));
                    curvature[i] += weight * shares[i] * (outputs == 1 ? 1 - shares[i] : 1);
                    mixed[i] += weight * shares[i] * (margins[i] - mean);
                }
            }
        }
        return withPrior(
                new Point(at, workers.sum(loss)[0], workers.sum(gradient), workers.sum(curvature), workers.sum(mixed)));
    }

    private Point withPrior(Point point) {
        double loss = point.loss;
        for (int i = 0; i <= outputs; i++) {
            double pull = i == outputs ? SLOPE_PRIOR : INTERCEPT_PRIOR;
            double distance = point.at[i] - (i == outputs ? 1 : 0);
            loss += pull * distance * distance / 2;
            point.gradient[i] += pull * distance;
            point.curvature[i] += pull;
        }
        return new Point(point.at, loss, point.gradient, point.curvature, point.mixed);
    }
}
