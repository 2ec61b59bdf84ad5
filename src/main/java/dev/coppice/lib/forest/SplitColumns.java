package dev.coppice.lib.forest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The features that a forest's splits read, once for each way of reading them, with all that is asked of each. */
public final class SplitColumns {
    /** Kernels give each categorical split one bit for every category of its column. */
    private static final long MAX_CATEGORY_BITS = 1L << 30;

    private static final List<Tree.Kind> KINDS =
            List.of(Tree.Kind.NUMBER, Tree.Kind.NONZERO_NUMBER, Tree.Kind.CATEGORY);

    /**
     * One feature, read in one way.
     *
     * @param thresholds ascending and distinct; none for a categorical column. The caller must not change them
     * @param categories one more than the greatest code that a split names; 0 for a numeric column
     */
    public record Column(int feature, Tree.Kind kind, double[] thresholds, int categories) {
        /** A value's category; {@code categories} for one that no split names, and one more for a missing value. */
        public int code(double value, Library library) {
            if (value > library.categoryFloor() && value < categories) {
                return (int) value;
            }
            return Double.isNaN(value) ? categories + 1 : categories;
        }

        /** How many results {@link #code} has. */
        public int codes() {
            return categories + 2;
        }

        /** The place of a split's threshold: a value goes right if more thresholds than this are below it. */
        public int rank(double threshold) {
            return Arrays.binarySearch(thresholds, threshold);
        }
    }

    private final List<Column> columns;
    private final int[] indexes;

    SplitColumns(List<Tree> trees, int features, Precision precision) {
        int[] splits = new int[features * KINDS.size()];
        for (Tree tree : trees) {
            count(tree, features, precision, splits);
        }
        double[][] thresholds = new double[splits.length][];
        int[] filled = new int[splits.length];
        int[] categories = new int[splits.length];
        Arrays.setAll(thresholds, key -> new double[splits[key]]);
        for (Tree tree : trees) {
            collect(tree, thresholds, filled, categories);
        }
        List<Column> found = new ArrayList<>();
        indexes = new int[splits.length];
        long bits = 0;
        for (int key = 0; key < splits.length; key++) {
            if (splits[key] > 0) {
                indexes[key] = found.size();
                Tree.Kind kind = KINDS.get(key % KINDS.size());
                found.add(
                        new Column(key / KINDS.size(), kind, distinct(thresholds[key], filled[key]), categories[key]));
                bits += (long) splits[key] * categories[key];
            }
        }
        ModelErrors.requireAtMost(bits, MAX_CATEGORY_BITS, "categories summed over its categorical splits");
        columns = List.copyOf(found);
    }

    private static void count(Tree tree, int features, Precision precision, int[] splits) {
        for (int node = 0; node < tree.size(); node++) {
            double number = tree.isLeaf(node) ? tree.value(node) : tree.threshold(node);
            if (precision.round(number) != number) {
                throw ModelErrors.damaged(number + " is not a " + precision + " number");
            }
            if (!tree.isLeaf(node)) {
                if (tree.feature(node) < 0 || tree.feature(node) >= features) {
                    throw ModelErrors.damaged("a split reads feature " + tree.feature(node) + " of " + features);
                }
                splits[key(tree, node)]++;
            }
        }
    }

    private static void collect(Tree tree, double[][] thresholds, int[] filled, int[] categories) {
        for (int node = 0; node < tree.size(); node++) {
            if (tree.isLeaf(node)) {
                continue;
            }
            int key = key(tree, node);
            int[] codes = tree.codes(node);
            if (tree.kind(node) != Tree.Kind.CATEGORY) {
                thresholds[key][filled[key]++] = tree.threshold(node);
            } else if (codes.length > 0) {
                categories[key] = Math.max(categories[key], codes[codes.length - 1] + 1);
            }
        }
    }

    private static double[] distinct(double[] values, int count) {
        Arrays.sort(values, 0, count);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (kept == 0 || values[i] != values[kept - 1]) {
                values[kept++] = values[i];
            }
        }
        return Arrays.copyOf(values, kept);
    }

    private static int key(Tree tree, int node) {
        return tree.feature(node) * KINDS.size() + KINDS.indexOf(tree.kind(node));
    }

    /** All columns, in the order of their features. */
    public List<Column> all() {
        return columns;
    }

    /** The place in {@link #all} of the column that a split reads. */
    public int indexOf(Tree tree, int node) {
        return indexes[key(tree, node)];
    }

    public Column of(Tree tree, int node) {
        return columns.get(indexOf(tree, node));
    }

    public boolean has(Tree.Kind kind) {
        return columns.stream().anyMatch(column -> column.kind() == kind);
    }

    /** Whether every split compares a number, of which only NaN is missing. */
    public boolean arePlain() {
        return !has(Tree.Kind.CATEGORY) && !has(Tree.Kind.NONZERO_NUMBER);
    }

    long bytes() {
        return (long) Integer.BYTES * indexes.length
                + columns.stream()
                        .mapToLong(column -> (long) Double.BYTES * column.thresholds().length)
                        .sum();
    }
}
