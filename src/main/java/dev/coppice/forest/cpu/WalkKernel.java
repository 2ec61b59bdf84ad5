package dev.coppice.forest.cpu;

import dev.coppice.forest.CategoryBits;
import dev.coppice.forest.Forest;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;
import dev.coppice.forest.Precision;
import dev.coppice.forest.SplitColumns.Column;
import dev.coppice.forest.Tree;
import java.util.List;

/**
 * Walks a row down eight trees at once, with no branch that depends on the row. It serves few rows, and trees too large
 * for {@link SliceKernel}.
 *
 * <p>A row is spread into slots, two a column: a missing value is -infinity in the first and +infinity in the second,
 * so a split's default direction is only its choice of slot. A node is two longs: its threshold, then its slot and left
 * child. A leaf holds its value as the threshold, reads slot 0, which is always -infinity, and is its own left child.
 */
final class WalkKernel implements Kernel {
    private static final int LANES = 8;

    /** Rows that share a pass over the trees: as many as keep their slots in a second-level cache. */
    private static final int TILE_NUMBERS = 16_384;

    /** A categorical split and its slot keep an integer in the low half of 1 and of -1, so the numeric test fails. */
    private static final long ONE = Double.doubleToRawLongBits(1);

    private static final long MINUS_ONE = Double.doubleToRawLongBits(-1);

    private final Forest forest;
    private final Column[] columns;
    private final long[] nodes;
    private final long[] categoryBits;
    private final boolean categorical;
    private final int[] roots;
    private final int[] outputOf;
    private final int[] depths;
    private final int slots;
    private final int tileRows;
    private final double cyclesPerRow;

    WalkKernel(Forest forest) {
        this.forest = forest;
        columns = forest.columns().all().toArray(Column[]::new);
        categorical = forest.columns().has(Tree.Kind.CATEGORY);
        slots = 1 + 2 * columns.length;
        tileRows = Math.max(1, TILE_NUMBERS / Math.max(slots, forest.width(Output.MARGIN)));
        List<Tree> trees = forest.trees();
        depths = new int[Math.ceilDiv(trees.size(), LANES)];
        // Spare lanes of the last group stay on node 0: a leaf of -0.0, the one value that changes no sum.
        roots = new int[depths.length * LANES];
        outputOf = new int[roots.length];
        nodes = new long[2 * (1 + (int) forest.nodes())];
        nodes[0] = Double.doubleToRawLongBits(-0.0);
        CategoryBits bits = new CategoryBits();
        int next = 2;
        for (int i = 0; i < trees.size(); i++) {
            Tree tree = trees.get(i);
            roots[i] = next;
            outputOf[i] = tree.output();
            depths[i / LANES] = Math.max(depths[i / LANES], tree.depth());
            place(tree, next, bits);
            next += 2 * tree.size();
        }
        categoryBits = bits.words();
        double steps = 0;
        for (int depth : depths) {
            steps += LANES * (depth + 1);
        }
        cyclesPerRow = steps * (categorical ? 5 : 3.5) + 4.0 * columns.length;
    }

    private void place(Tree tree, int root, CategoryBits bits) {
        for (int node = 0; node < tree.size(); node++) {
            int at = root + 2 * node;
            if (tree.isLeaf(node)) {
                nodes[at] = Double.doubleToRawLongBits(tree.value(node));
                nodes[at + 1] = at;
                continue;
            }
            int column = forest.columns().indexOf(tree, node);
            long slot = 1 + 2L * column + (tree.missingGoesRight(node) ? 1 : 0);
            nodes[at + 1] = slot << 32 | (root + 2L * tree.left(node));
            if (tree.kind(node) == Tree.Kind.CATEGORY) {
                nodes[at] = ONE | bits.add(tree, node, columns[column]);
                nodes[at + 1] |= Long.MIN_VALUE;
            } else {
                nodes[at] = Double.doubleToRawLongBits(finite(tree.threshold(node)));
            }
        }
    }

    /** Infinite slots mean missing, so other infinities become the largest doubles, which no threshold is. */
    private static double finite(double value) {
        return Math.clamp(value, -Double.MAX_VALUE, Double.MAX_VALUE);
    }

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        int outputs = forest.width(Output.MARGIN);
        int tile = Math.min(tileRows, rows.rows());
        double[] row = new double[rows.columns()];
        double[] values = new double[tile * slots];
        double[] margins = new double[tile * outputs];
        float[] spare = new float[Math.max(row.length, margins.length)];
        for (int first = 0; first < rows.rows(); first += tile) {
            int count = Math.min(tile, rows.rows() - first);
            for (int i = 0; i < count; i++) {
                Transfers.read(rows, first + i, 1, forest.precision(), row, spare);
                spread(row, values, i * slots);
                for (int k = 0; k < outputs; k++) {
                    margins[i * outputs + k] = forest.intercept(k);
                }
            }
            for (int group = 0; group < depths.length; group++) {
                for (int i = 0; i < count; i++) {
                    descend(group, values, i * slots, margins, i * outputs);
                }
            }
            Transfers.write(margins, outputs, forest.link(output), out, first, count, spare);
        }
    }

    private void spread(double[] row, double[] values, int start) {
        values[start] = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < columns.length; i++) {
            Column column = columns[i];
            double low = row[column.feature()];
            double high = low;
            if (column.kind() == Tree.Kind.CATEGORY) {
                low = Double.longBitsToDouble(MINUS_ONE | column.code(low, forest.library()));
                high = low;
            } else if (Double.isNaN(low) || (column.kind() == Tree.Kind.NONZERO_NUMBER && Math.abs(low) <= Tree.ZERO)) {
                low = Double.NEGATIVE_INFINITY;
                high = Double.POSITIVE_INFINITY;
            } else if (Math.abs(low) >= Double.MAX_VALUE) {
                low = low == -Double.MAX_VALUE ? Math.nextUp(low) : finite(low);
                high = low;
            }
            values[start + 1 + 2 * i] = low;
            values[start + 2 + 2 * i] = high;
        }
    }

    // Eight named lanes stay in registers, so their cache misses overlap.
    private void descend(int group, double[] values, int start, double[] margins, int firstMargin) {
        int tree = group * LANES;
        int a = roots[tree];
        int b = roots[tree + 1];
        int c = roots[tree + 2];
        int d = roots[tree + 3];
        int e = roots[tree + 4];
        int f = roots[tree + 5];
        int g = roots[tree + 6];
        int h = roots[tree + 7];
        int before = -1;
        for (int level = depths[group]; level > 0; level--) {
            a = step(a, values, start);
            b = step(b, values, start);
            c = step(c, values, start);
            d = step(d, values, start);
            e = step(e, values, start);
            f = step(f, values, start);
            g = step(g, values, start);
            h = step(h, values, start);
            int after = a + b + c + d + e + f + g + h; // lanes only move forward
            if (after == before) {
                break;
            }
            before = after;
        }
        add(a, margins, firstMargin + outputOf[tree]);
        add(b, margins, firstMargin + outputOf[tree + 1]);
        add(c, margins, firstMargin + outputOf[tree + 2]);
        add(d, margins, firstMargin + outputOf[tree + 3]);
        add(e, margins, firstMargin + outputOf[tree + 4]);
        add(f, margins, firstMargin + outputOf[tree + 5]);
        add(g, margins, firstMargin + outputOf[tree + 6]);
        add(h, margins, firstMargin + outputOf[tree + 7]);
    }

    private int step(int node, double[] values, int start) {
        long test = nodes[node];
        long links = nodes[node + 1];
        double value = values[start + ((int) (links >>> 32) & Integer.MAX_VALUE)];
        long right = Double.doubleToRawLongBits(Double.longBitsToDouble(test) - value) >>> 63;
        if (categorical) {
            int bit = (int) ((test + Double.doubleToRawLongBits(value)) & (links >> 63));
            right |= categoryBits[bit >>> 6] >>> bit & 1;
        }
        return (int) (links + 2 * right);
    }

    private void add(int leaf, double[] margins, int at) {
        double sum = margins[at] + Double.longBitsToDouble(nodes[leaf]);
        margins[at] = forest.precision() == Precision.FLOAT32 ? (float) sum : sum;
    }

    @Override
    public double cycles(int rows) {
        return cyclesPerRow * rows;
    }

    @Override
    public long bytes() {
        return (long) Long.BYTES * (nodes.length + categoryBits.length + roots.length);
    }
}
