package dev.coppice.lib.forest.cpu;

import static dev.coppice.lib.forest.cpu.Vectors.DOUBLES;
import static jdk.incubator.vector.DoubleVector.fromArray;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Quadrature;
import dev.coppice.lib.forest.SplitColumns;
import dev.coppice.lib.forest.Tree;
import dev.coppice.lib.forest.TreeShap;
import java.util.Arrays;
import java.util.List;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorOperators;

/**
 * {@link TreeShap} for a tile of rows at once. Every row visits every split, so the rows are the lanes of vectors, and what depends
 * on the split alone is worked out once for all of them. It gives the same bits. For one thread.
 */
public final class ShapKernel {
    /** Rows that share a pass. With more, the stack leaves the first-level cache. */
    public static final int TILE_ROWS = 32;

    private static final int POINTS = Quadrature.POINTS;

    /** A number for each point and row. */
    private static final int BLOCK = POINTS * TILE_ROWS;

    /** What a level keeps, by its offset: the weights that reach its split, and its two sides' values. */
    private static final int REACH = 0;

    private static final int LEFT_VALUE = BLOCK;
    private static final int RIGHT_VALUE = 2 * BLOCK;

    /** Then, for each row: its turn less the split's share, and 1 if it follows the path to each child on this feature, else 0. */
    private static final int PULL = 3 * BLOCK;

    private static final int FOLLOWS_LEFT = PULL + TILE_ROWS;
    private static final int FOLLOWS_RIGHT = FOLLOWS_LEFT + TILE_ROWS;

    /** And last the quadrature's factors. */
    private static final int FACTORS = FOLLOWS_RIGHT + TILE_ROWS;

    private static final int LEVEL = FACTORS + 2 * POINTS;

    private final TreeShap shap;
    private final Forest forest;

    /** Level 0 stands above the root, and every row follows it. */
    private final double[] stack;

    /** By column and row. A missing number is NaN, and a categorical column holds the values as they came. */
    private final double[] values;

    /** By feature and row, for the present output. */
    private final double[] sums;

    /** For each feature: the share of the cover that the path's splits on it keep, and where the stack says which rows follow them. */
    private final double[] passing;

    private final int[] followers;

    /** The turns of a categorical split, as numbers to compare with a half. */
    private final double[] turns = new double[TILE_ROWS];

    private int lanes;

    static {
        JitDirectives.add();
    }

    public ShapKernel(TreeShap shap) {
        this.shap = shap;
        forest = shap.forest();
        stack = new double[(shap.depth() + 2) * LEVEL];
        values = new double[forest.columns().all().size() * TILE_ROWS];
        sums = new double[forest.features().size() * TILE_ROWS];
        passing = new double[forest.features().size()];
        followers = new int[passing.length];
        Arrays.fill(passing, 1);
        Arrays.fill(followers, FOLLOWS_LEFT);
        Arrays.fill(stack, FOLLOWS_LEFT, FOLLOWS_RIGHT, 1);
        Arrays.fill(stack, LEVEL + REACH, LEVEL + REACH + BLOCK, 1);
    }

    /** Writes the contributions of {@code count} rows from {@code first} on, each from {@code out[row * shap.width()]} on. */
    public void explain(Matrix rows, int first, int count, double[] out) {
        for (int start = first; start < first + count; start += TILE_ROWS) {
            explainTile(rows, start, Math.min(TILE_ROWS, first + count - start), out);
        }
    }

    private void explainTile(Matrix rows, int first, int count, double[] out) {
        lanes = Math.ceilDiv(count, DOUBLES.length()) * DOUBLES.length();
        read(rows, first, count);
        List<TreeShap.Pass> passes = shap.passes();
        int features = passing.length;
        for (int output = 0, next = 0; output < forest.width(Output.MARGIN); output++) {
            Arrays.fill(sums, 0);
            for (; next < passes.size() && passes.get(next).tree().output() == output; next++) {
                visit(passes.get(next), 0, LEVEL, LEFT_VALUE);
            }
            for (int row = 0; row < count; row++) {
                int at = (int) ((first + row) * shap.width()) + output * (features + 1);
                for (int feature = 0; feature < features; feature++) {
                    out[at + feature] = sums[feature * TILE_ROWS + row];
                }
                out[at + features] = shap.bias(output);
            }
        }
    }

    private void read(Matrix rows, int first, int count) {
        int at = 0;
        for (SplitColumns.Column column : forest.columns().all()) {
            for (int row = 0; row < count; row++) {
                double value = forest.precision().round(rows.get(first + row, column.feature()));
                values[at + row] =
                        column.kind() == Tree.Kind.NONZERO_NUMBER && Math.abs(value) <= Tree.ZERO ? Double.NaN : value;
            }
            at += TILE_ROWS;
        }
    }

    /** Visits a split, whose level starts at {@code at}, and leaves its value at {@code result}. */
    private void visit(TreeShap.Pass pass, int node, int at, int result) {
        Tree tree = pass.tree();
        int feature = tree.feature(node);
        int left = tree.left(node);
        double share = TreeShap.share(tree, node);
        double before = passing[feature];
        int earlier = followers[feature];
        pass.quadrature().factors(before, stack, at + FACTORS);
        decide(tree, node, share, earlier, at);
        for (int side = 0; side < 2; side++) {
            int value = at + (side == 0 ? LEFT_VALUE : RIGHT_VALUE);
            if (tree.isLeaf(left + side)) {
                fillLoop(stack, value, tree.value(left + side), lanes);
            } else {
                passing[feature] = before * (side == 0 ? share : 1 - share);
                followers[feature] = at + (side == 0 ? FOLLOWS_LEFT : FOLLOWS_RIGHT);
                downLoop(stack, at, share, side == 0, lanes);
                visit(pass, left + side, at + LEVEL, value);
            }
        }
        passing[feature] = before;
        followers[feature] = earlier;
        upLoop(stack, at, share, result, shap.rounder(tree.output()), sums, feature * TILE_ROWS, lanes);
    }

    private void decide(Tree tree, int node, double share, int earlier, int at) {
        int column = forest.columns().indexOf(tree, node) * TILE_ROWS;
        if (tree.kind(node) != Tree.Kind.CATEGORY) {
            turnLoop(
                    values,
                    column,
                    tree.threshold(node),
                    tree.missingGoesRight(node),
                    share,
                    stack,
                    earlier,
                    at,
                    lanes);
            return;
        }
        for (int row = 0; row < lanes; row++) {
            turns[row] = tree.next(node, values[column + row], forest.library()) - tree.left(node);
        }
        turnLoop(turns, 0, 0.5, false, share, stack, earlier, at, lanes);
    }

    private static void turnLoop(
            double[] values,
            int column,
            double threshold,
            boolean missingGoesRight,
            double share,
            double[] stack,
            int earlier,
            int at,
            int lanes) {
        DoubleVector zero = DoubleVector.zero(DOUBLES);
        DoubleVector limit = DoubleVector.broadcast(DOUBLES, threshold);
        for (int row = 0; row < lanes; row += DOUBLES.length()) {
            DoubleVector value = fromArray(DOUBLES, values, column + row);
            DoubleVector live = fromArray(DOUBLES, stack, earlier + row);
            DoubleVector left;
            if (missingGoesRight) {
                left = zero.blend(live, value.compare(VectorOperators.LE, limit));
            } else {
                left = live.blend(zero, value.compare(VectorOperators.GT, limit));
            }
            left.sub(live.mul(share)).intoArray(stack, at + PULL + row);
            left.intoArray(stack, at + FOLLOWS_LEFT + row);
            live.sub(left).intoArray(stack, at + FOLLOWS_RIGHT + row);
        }
    }

    private static void fillLoop(double[] stack, int at, double value, int lanes) {
        DoubleVector all = DoubleVector.broadcast(DOUBLES, value);
        for (int row = 0; row < lanes; row += DOUBLES.length()) {
            for (int q = 0; q < POINTS; q++) {
                all.intoArray(stack, at + q * TILE_ROWS + row);
            }
        }
    }

    private static void downLoop(double[] stack, int at, double share, boolean toLeft, int lanes) {
        for (int row = 0; row < lanes; row += DOUBLES.length()) {
            DoubleVector pull = fromArray(DOUBLES, stack, at + PULL + row);
            for (int q = 0; q < POINTS; q++) {
                int place = at + REACH + q * TILE_ROWS + row;
                DoubleVector reach = fromArray(DOUBLES, stack, place);
                DoubleVector left = reach.mul(pull.mul(stack[at + FACTORS + q]).add(share));
                if (toLeft) {
                    left.intoArray(stack, place + LEVEL);
                } else {
                    reach.sub(left).intoArray(stack, place + LEVEL);
                }
            }
        }
    }

    private static void upLoop(
            double[] stack, int at, double share, int result, double rounder, double[] sums, int sum, int lanes) {
        for (int row = 0; row < lanes; row += DOUBLES.length()) {
            DoubleVector pull = fromArray(DOUBLES, stack, at + PULL + row);
            DoubleVector credit = DoubleVector.zero(DOUBLES);
            for (int q = 0; q < POINTS; q++) {
                int place = q * TILE_ROWS + row;
                DoubleVector right = fromArray(DOUBLES, stack, at + RIGHT_VALUE + place);
                DoubleVector gap =
                        fromArray(DOUBLES, stack, at + LEFT_VALUE + place).sub(right);
                right.add(pull.mul(stack[at + FACTORS + q]).add(share).mul(gap)).intoArray(stack, result + place);
                credit = credit.add(
                        fromArray(DOUBLES, stack, at + REACH + place).mul(gap).mul(stack[at + FACTORS + POINTS + q]));
            }
            credit.mul(pull)
                    .add(rounder)
                    .sub(rounder)
                    .add(fromArray(DOUBLES, sums, sum + row))
                    .intoArray(sums, sum + row);
        }
    }
}
