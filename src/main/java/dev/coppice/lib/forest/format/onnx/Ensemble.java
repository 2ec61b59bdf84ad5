package dev.coppice.lib.forest.format.onnx;

import com.google.protobuf.ByteString;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ModelErrors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The trees of one operator, in one form for all three. Nodes are numbered through all the trees, and may be shared. */
record Ensemble(int[] roots, Item[] nodes) {
    /** In the order of the numbers that {@code TreeEnsemble} knows them by. */
    enum Mode {
        BRANCH_LEQ,
        BRANCH_LT,
        BRANCH_GTE,
        BRANCH_GT,
        BRANCH_EQ,
        BRANCH_NEQ,
        BRANCH_MEMBER
    }

    sealed interface Item {
        /** How often training reached it, if the file says. */
        double hits();
    }

    /** {@code operands} has its threshold, or the members of its set in ascending order. */
    record Branch(
            int column, Mode mode, double[] operands, boolean missingIsTrue, int whenTrue, int whenFalse, double hits)
            implements Item {
        boolean test(double value) {
            return (missingIsTrue && Double.isNaN(value))
                    || switch (mode) {
                        case BRANCH_LEQ -> value <= operands[0];
                        case BRANCH_LT -> value < operands[0];
                        case BRANCH_GTE -> value >= operands[0];
                        case BRANCH_GT -> value > operands[0];
                        case BRANCH_EQ -> value == operands[0];
                        case BRANCH_NEQ -> value != operands[0];
                        case BRANCH_MEMBER -> Arrays.binarySearch(operands, value + 0.0) >= 0;
                    };
        }

        boolean testsEquality() {
            return mode == Mode.BRANCH_EQ || mode == Mode.BRANCH_NEQ || mode == Mode.BRANCH_MEMBER;
        }
    }

    record Leaf(List<Weight> weights, double hits) implements Item {}

    record Weight(int target, double value) {}

    private record Id(int tree, int node) {}

    /** Reads a {@code TreeEnsembleRegressor} or {@code Classifier}, whose lists of weights start with {@code prefix}. */
    static Ensemble ofNodeIds(Operator operator, String prefix) {
        List<ByteString> modes = operator.bytes("nodes_modes");
        int count = modes.size();
        ModelErrors.requireAtMost(count, Forest.MAX_NODES, "nodes");
        int[] trees = operator.integers("nodes_treeids", count);
        int[] ids = operator.integers("nodes_nodeids", count);
        Map<Id, Integer> places = HashMap.newHashMap(count);
        for (int i = 0; i < count; i++) {
            if (places.put(new Id(trees[i], ids[i]), i) != null) {
                throw operator.damaged("has node " + ids[i] + " of tree " + trees[i] + " twice");
            }
        }
        int[] columns = operator.integers("nodes_featureids", count);
        int[] trues = operator.integers("nodes_truenodeids", count);
        int[] falses = operator.integers("nodes_falsenodeids", count);
        double[] thresholds = operator.numbers("nodes_values", count);
        double[] missing = operator.optionalNumbers("nodes_missing_value_tracks_true", count);
        double[] hits = operator.optionalNumbers("nodes_hitrates", count);
        Item[] nodes = new Item[count];
        for (int i = 0; i < count; i++) {
            String mode = modes.get(i).toStringUtf8();
            nodes[i] = mode.equals("LEAF")
                    ? new Leaf(new ArrayList<>(1), hits[i])
                    : new Branch(
                            columns[i],
                            mode(operator, mode),
                            new double[] {thresholds[i]},
                            missing[i] != 0,
                            place(operator, places, trees[i], trues[i]),
                            place(operator, places, trees[i], falses[i]),
                            hits[i]);
        }
        double[] weights = operator.numbers(prefix + "_weights");
        int[] targets = operator.integers(prefix + "_ids", weights.length);
        int[] weightTrees = operator.integers(prefix + "_treeids", weights.length);
        int[] weightNodes = operator.integers(prefix + "_nodeids", weights.length);
        for (int i = 0; i < weights.length; i++) {
            // Older converters gave splits weights too, which ONNX Runtime passes over.
            if (nodes[place(operator, places, weightTrees[i], weightNodes[i])] instanceof Leaf leaf) {
                leaf.weights().add(new Weight(targets[i], weights[i]));
            }
        }
        int[] roots = IntStream.range(0, count)
                .filter(i -> i == 0 || trees[i] != trees[i - 1])
                .toArray();
        if (Arrays.stream(roots).map(root -> trees[root]).distinct().count() < roots.length) {
            throw operator.damaged("does not list each tree's nodes together");
        }
        return new Ensemble(roots, nodes);
    }

    private static Mode mode(Operator operator, String name) {
        return Arrays.stream(Mode.values())
                .filter(mode -> mode != Mode.BRANCH_MEMBER && mode.name().equals(name))
                .findFirst()
                .orElseThrow(() -> operator.damaged("has the mode " + ModelErrors.quote(name)));
    }

    private static int place(Operator operator, Map<Id, Integer> places, int tree, int node) {
        Integer place = places.get(new Id(tree, node));
        if (place == null) {
            throw operator.damaged("points to node " + node + " of tree " + tree + ", which it does not have");
        }
        return place;
    }

    /** Reads a {@code TreeEnsemble}, which lists its splits and its leaves apart. */
    static Ensemble ofPositions(Operator operator) {
        double[] thresholds = operator.numbers("nodes_splits");
        double[] weights = operator.numbers("leaf_weights");
        int count = thresholds.length;
        ModelErrors.requireAtMost((long) count + weights.length, Forest.MAX_NODES, "nodes");
        int[] modes = operator.integers("nodes_modes", count);
        int[] columns = operator.integers("nodes_featureids", count);
        int[] trues = children(operator, "true", count, weights.length);
        int[] falses = children(operator, "false", count, weights.length);
        int[] targets = operator.integers("leaf_targetids", weights.length);
        double[] missing = operator.optionalNumbers("nodes_missing_value_tracks_true", count);
        double[] members = operator.numbers("membership_values");
        Item[] nodes = new Item[count + weights.length];
        int nextMember = 0;
        for (int i = 0; i < count; i++) {
            if (modes[i] < 0 || modes[i] >= Mode.values().length) {
                throw operator.damaged("has the mode " + modes[i]);
            }
            Mode mode = Mode.values()[modes[i]];
            double[] operands = {thresholds[i]};
            if (mode == Mode.BRANCH_MEMBER) {
                operands = set(operator, members, nextMember);
                nextMember += operands.length + 1;
            }
            // Its leaves have no hit rates, so those of its splits are of no use.
            nodes[i] = new Branch(columns[i], mode, operands, missing[i] != 0, trues[i], falses[i], 0);
        }
        for (int i = 0; i < weights.length; i++) {
            nodes[count + i] = new Leaf(List.of(new Weight(targets[i], weights[i])), 0);
        }
        int[] roots =
                operator.integers("tree_roots", operator.longs("tree_roots").size());
        if (Arrays.stream(roots).anyMatch(root -> root < 0 || root >= count)) {
            throw operator.damaged("has a root that is not among its " + count + " splits");
        }
        return new Ensemble(roots, nodes);
    }

    private static int[] children(Operator operator, String side, int splits, int leaves) {
        int[] children = operator.integers("nodes_" + side + "nodeids", splits);
        int[] isLeaf = operator.integers("nodes_" + side + "leafs", splits);
        for (int i = 0; i < splits; i++) {
            if (children[i] < 0 || children[i] >= (isLeaf[i] != 0 ? leaves : splits)) {
                throw operator.damaged("points to node " + children[i] + ", which it does not have");
            }
            children[i] += isLeaf[i] != 0 ? splits : 0;
        }
        return children;
    }

    /** Each set ends with a NaN. */
    private static double[] set(Operator operator, double[] members, int first) {
        int end = first;
        while (end < members.length && !Double.isNaN(members[end])) {
            end++;
        }
        if (end == members.length) {
            throw operator.damaged("has fewer sets in 'membership_values' than splits that need one");
        }
        return Arrays.stream(members, first, end).map(x -> x + 0.0).sorted().toArray();
    }

    Stream<Weight> weights() {
        return Arrays.stream(nodes)
                .flatMap(node -> node instanceof Leaf leaf ? leaf.weights().stream() : Stream.empty());
    }
}
