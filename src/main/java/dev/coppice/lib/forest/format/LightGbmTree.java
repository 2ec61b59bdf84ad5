package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.Node;
import dev.coppice.lib.forest.Tree;
import java.util.Arrays;
import java.util.stream.IntStream;

/** One tree of a LightGBM file. Its splits keep their numbers, and its leaves are numbered after them. */
final class LightGbmTree {
    private static final int CATEGORICAL = 1;
    private static final int DEFAULT_LEFT = 2;
    private static final int MISSING_TYPE = 12;
    private static final int NOTHING_MISSING = 0;
    private static final int ZERO_MISSING = 4;

    private final String name;
    private final int splits;
    private final int[] features;
    private final int[] decisions;
    private final int[] lefts;
    private final int[] rights;
    private final double[] thresholds;
    private final int[] setStarts;
    private final int[] setWords;
    private final boolean[] setUsed;

    static Tree read(LightGbmSection section, int output) {
        int leaves = section.count("num_leaves");
        if (leaves <= 1) {
            Node[] only = leaves(section, leaves, new double[] {1});
            return Tree.of(section.name(), output, leaves, node -> only[node]);
        }
        Node[] ends = leaves(section, leaves, section.reals("leaf_count", leaves));
        double[] splitCounts = section.reals("internal_count", leaves - 1);
        LightGbmTree tree = new LightGbmTree(section, leaves - 1);
        return Tree.of(
                section.name(),
                output,
                2 * leaves - 1,
                node -> node < tree.splits ? tree.split(node, splitCounts[node]) : ends[node - tree.splits]);
    }

    private static Node[] leaves(LightGbmSection section, int count, double[] covers) {
        double[] values = section.reals("leaf_value", count);
        Node[] leaves = new Node[count];
        if (!section.has("is_linear") || section.count("is_linear") == 0) {
            Arrays.setAll(leaves, leaf -> new Node.Leaf(values[leaf], covers[leaf]));
            return leaves;
        }
        double[] constants = section.reals("leaf_const", count);
        int[] terms = section.integers("num_features", count);
        long total = Arrays.stream(terms).asLongStream().sum();
        if (total > Integer.MAX_VALUE || Arrays.stream(terms).anyMatch(each -> each < 0)) {
            throw ModelErrors.damaged("'num_features' of " + section.name() + " does not hold counts");
        }
        int[] features = section.integers("leaf_features", (int) total);
        double[] coefficients = section.reals("leaf_coeff", (int) total);
        for (int leaf = 0, from = 0; leaf < count; from += terms[leaf], leaf++) {
            int to = from + terms[leaf];
            leaves[leaf] = from == to
                    ? new Node.Leaf(constants[leaf], covers[leaf])
                    : new Node.Linear(
                            constants[leaf],
                            Arrays.copyOfRange(features, from, to),
                            Arrays.copyOfRange(coefficients, from, to),
                            values[leaf],
                            covers[leaf]);
        }
        return leaves;
    }

    private LightGbmTree(LightGbmSection section, int splits) {
        this.splits = splits;
        name = section.name();
        features = section.integers("split_feature", splits);
        decisions = section.integers("decision_type", splits);
        lefts = section.integers("left_child", splits);
        rights = section.integers("right_child", splits);
        thresholds = section.reals("threshold", splits);
        int sets = section.count("num_cat");
        setStarts = sets == 0 ? new int[1] : section.integers("cat_boundaries", sets + 1);
        setWords = sets == 0 ? new int[0] : section.integers("cat_threshold", setStarts[sets]);
        setUsed = new boolean[sets];
        for (int set = 0; set < sets; set++) {
            if (setStarts[set] < 0 || setStarts[set] > setStarts[set + 1]) {
                throw ModelErrors.damaged("the category lists of " + name + " overlap or overrun");
            }
        }
    }

    private Node split(int node, double cover) {
        int left = child(lefts[node]);
        int right = child(rights[node]);
        if ((decisions[node] & CATEGORICAL) != 0) {
            // LightGBM sends the listed categories left and all else right, missing values too: the mirror of ours.
            return new Node.Split(features[node], categories(thresholds[node]), false, right, left, cover);
        }
        double threshold = thresholds[node];
        int missing = decisions[node] & MISSING_TYPE;
        // Where training met no missing value, NaN is read as zero.
        boolean missingGoesRight = missing == NOTHING_MISSING ? threshold < 0 : (decisions[node] & DEFAULT_LEFT) == 0;
        // Tiny inputs are read as zero too, so a threshold among them moves to the edge of their range.
        if (Math.abs(threshold) <= Tree.ZERO) {
            threshold = threshold < 0 ? Math.nextDown(-Tree.ZERO) : Tree.ZERO;
        }
        Node.Test test = new Node.Above(threshold, missing == ZERO_MISSING);
        return new Node.Split(features[node], test, missingGoesRight, left, right, cover);
    }

    private int child(int reference) {
        if (reference >= splits || ~reference > splits) {
            throw ModelErrors.damaged(name + " points to node " + reference + ", but has " + splits + " splits");
        }
        return reference >= 0 ? reference : splits + ~reference;
    }

    private Node.Among categories(double threshold) {
        int set = (int) threshold;
        if (set != threshold || set < 0 || set >= setUsed.length || setUsed[set]) {
            throw ModelErrors.damaged("a categorical split of " + name + " has no category list of its own");
        }
        setUsed[set] = true;
        int start = setStarts[set];
        long bits = (long) Integer.SIZE * (setStarts[set + 1] - start);
        ModelErrors.requireAtMost(bits, Node.Among.CODE_LIMIT, "categories in one feature");
        return new Node.Among(IntStream.range(0, (int) bits)
                .filter(code -> (setWords[start + code / Integer.SIZE] >>> (code % Integer.SIZE) & 1) != 0)
                .toArray());
    }
}
