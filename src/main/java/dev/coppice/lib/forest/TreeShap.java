package dev.coppice.lib.forest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Exact path-dependent SHAP values. Thread-safe. {@link #explain} is the definition of what every kernel must answer, bit for bit.
 *
 * <p>Let each feature be known with the chance t. A split then sends a row left with a weight between its share of the cover and
 * the row's own turn, and the tree has an expected value. A feature's Shapley value is the integral, over t from 0 to 1, of that
 * value's slope in the feature's own chance. The slope is a polynomial, so {@link Quadrature} gives the integral exactly. A pass over
 * the tree takes four points: on the way down it finds the weight that reaches each split, and on the way up each side's value.
 *
 * <p>Each split's credit is rounded to a grid on which float64 adds without error. So the sums do not depend on the order in which
 * a device takes the trees.
 */
public final class TreeShap {
    /** A tree's credits, without their signs, add up to less than this times its depth and its largest leaf. */
    private static final double CREDIT_BOUND = 32;

    private final Forest forest;
    private final List<Pass> passes = new ArrayList<>();
    private final int depth;
    private final double[] biases;
    private final double[] rounders;

    /** One tree, at four of its points. */
    public record Pass(Tree tree, Quadrature quadrature) {}

    public TreeShap(Forest forest) {
        this.forest = forest;
        depth = forest.trees().stream().mapToInt(Tree::depth).max().orElse(0);
        biases = new double[forest.width(Output.MARGIN)];
        Arrays.setAll(biases, forest::intercept);
        double[] bounds = new double[biases.length];
        Map<Integer, List<Quadrature>> rules = new HashMap<>();
        int[] uses = new int[forest.features().size()];
        for (Tree tree : forest.trees()) {
            biases[tree.output()] += mean(tree, 0);
            bounds[tree.output()] += CREDIT_BOUND * tree.depth() * tree.largestLeaf();
            int parts = Math.ceilDiv(mostFeatures(tree, 0, uses), 2 * Quadrature.POINTS);
            rules.computeIfAbsent(parts, Quadrature::rule).forEach(part -> passes.add(new Pass(tree, part)));
        }
        rounders = Arrays.stream(bounds)
                .map(bound -> Math.scalb(1.5, Math.min(Math.getExponent(bound) + 1, Double.MAX_EXPONENT - 1)))
                .toArray();
    }

    /** The most distinct features on a path below a node, beyond those in {@code uses}. */
    private static int mostFeatures(Tree tree, int node, int[] uses) {
        if (tree.isLeaf(node)) {
            return 0;
        }
        int own = uses[tree.feature(node)]++ == 0 ? 1 : 0;
        int below = Math.max(mostFeatures(tree, tree.left(node), uses), mostFeatures(tree, tree.left(node) + 1, uses));
        uses[tree.feature(node)]--;
        return own + below;
    }

    private static double mean(Tree tree, int node) {
        if (tree.isLeaf(node)) {
            return tree.value(node);
        }
        double share = share(tree, node);
        return share * mean(tree, tree.left(node)) + (1 - share) * mean(tree, tree.left(node) + 1);
    }

    /** The left child's part of a split's cover. It is a half in a file whose covers are absent or make no sense. */
    public static double share(Tree tree, int split) {
        double left = tree.cover(tree.left(split));
        double right = tree.cover(tree.left(split) + 1);
        double total = left + right;
        return left >= 0 && right >= 0 && total > 0 && Double.isFinite(total) ? left / total : 0.5;
    }

    public Forest forest() {
        return forest;
    }

    /** A tree's passes are neighbours. One with no splits has none. */
    public List<Pass> passes() {
        return Collections.unmodifiableList(passes);
    }

    /** The depth of the deepest tree. */
    public int depth() {
        return depth;
    }

    public double bias(int output) {
        return biases[output];
    }

    /** Adding this to a credit, and taking it away again, rounds the credit to its output's grid. */
    public double rounder(int output) {
        return rounders[output];
    }

    /** The numbers that explain one row: for each margin, one a feature and then the bias. */
    public long width() {
        return (long) biases.length * (forest.features().size() + 1);
    }

    /** Writes a row's contributions from {@code out[row * width()]} on, where there must be zeros. */
    public void explain(Matrix rows, int row, double[] out) {
        int features = forest.features().size();
        int start = Math.toIntExact(row * width());
        Descent descent = new Descent(out);
        Arrays.setAll(descent.values, feature -> forest.precision().round(rows.get(row, feature)));
        for (Pass pass : passes) {
            descent.start = start + pass.tree().output() * (features + 1);
            descent.visit(pass, 0, 0, 1, 1, 1, 1);
        }
        for (int output = 0; output < biases.length; output++) {
            out[start + output * (features + 1) + features] = biases[output];
        }
    }

    /** The four points are spelled out, so that they stay in registers. */
    private final class Descent {
        private final double[] out;
        private final double[] values = new double[forest.features().size()];

        /** For each feature, the share of the cover that the path's splits on it keep; -1 once the row has failed one of them. */
        private final double[] passing = new double[values.length];

        private final double[] factors = new double[2 * Quadrature.POINTS * depth];
        private int start;

        /** The value of the node that was visited last. */
        private double value0;

        private double value1;
        private double value2;
        private double value3;

        Descent(double[] out) {
            this.out = out;
            Arrays.fill(passing, 1);
        }

        void visit(Pass pass, int node, int at, double reach0, double reach1, double reach2, double reach3) {
            Tree tree = pass.tree();
            if (tree.isLeaf(node)) {
                value0 = value1 = value2 = value3 = tree.value(node);
                return;
            }
            int feature = tree.feature(node);
            int left = tree.left(node);
            double share = share(tree, node);
            double before = passing[feature];
            boolean live = before >= 0;
            boolean goesLeft = tree.next(node, values[feature], forest.library()) == left;
            double pull = live ? (goesLeft ? 1 : 0) - share : 0;
            pass.quadrature().factors(live ? before : 1, factors, at);
            double weight0 = share + pull * factors[at];
            double weight1 = share + pull * factors[at + 1];
            double weight2 = share + pull * factors[at + 2];
            double weight3 = share + pull * factors[at + 3];

            passing[feature] = live && goesLeft ? before * share : -1;
            visit(pass, left, at + 8, reach0 * weight0, reach1 * weight1, reach2 * weight2, reach3 * weight3);
            double gap0 = value0;
            double gap1 = value1;
            double gap2 = value2;
            double gap3 = value3;
            passing[feature] = live && !goesLeft ? before * (1 - share) : -1;
            visit(
                    pass,
                    left + 1,
                    at + 8,
                    reach0 - reach0 * weight0,
                    reach1 - reach1 * weight1,
                    reach2 - reach2 * weight2,
                    reach3 - reach3 * weight3);
            passing[feature] = before;

            gap0 -= value0;
            gap1 -= value1;
            gap2 -= value2;
            gap3 -= value3;
            value0 += weight0 * gap0;
            value1 += weight1 * gap1;
            value2 += weight2 * gap2;
            value3 += weight3 * gap3;
            double credit = reach0 * gap0 * factors[at + 4]
                    + reach1 * gap1 * factors[at + 5]
                    + reach2 * gap2 * factors[at + 6]
                    + reach3 * gap3 * factors[at + 7];
            double rounder = rounders[tree.output()];
            out[start + feature] += credit * pull + rounder - rounder;
        }
    }
}
