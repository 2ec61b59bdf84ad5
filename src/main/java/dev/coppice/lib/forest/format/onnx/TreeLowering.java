package dev.coppice.lib.forest.format.onnx;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.Node;
import dev.coppice.lib.forest.Thresholds;
import dev.coppice.lib.forest.Tree;
import dev.coppice.lib.forest.format.onnx.Column.Coded;
import dev.coppice.lib.forest.format.onnx.Column.Numeric;
import dev.coppice.lib.forest.format.onnx.Ensemble.Branch;
import dev.coppice.lib.forest.format.onnx.Ensemble.Leaf;
import dev.coppice.lib.forest.format.onnx.Ensemble.Mode;
import dev.coppice.lib.forest.format.onnx.Ensemble.Weight;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns an ensemble's trees into the forest's, with splits on the graph's features. A tree becomes one for each output that it adds to. */
final class TreeLowering {
    /** A node that several splits point to is copied for each. A cycle would be copied for ever. */
    private static final int MAX_COPIES = 8;

    /** Bounds the time and the memory that splits on encoded categories take. */
    private static final long MAX_CATEGORIES = 1 << 26;

    private final GraphInputs graph;
    private final List<Tree> trees = new ArrayList<>();
    private long nodes;
    private long categories;

    /** The file's nodes that the present ensemble may still visit. */
    private long visits;

    TreeLowering(GraphInputs graph) {
        this.graph = graph;
    }

    List<Tree> trees() {
        return trees;
    }

    /** {@code toOutput} says to which output a weight adds, and how much. */
    void add(Ensemble ensemble, List<Column> columns, UnaryOperator<Weight> toOutput) {
        visits = (long) MAX_COPIES * ensemble.nodes().length;
        for (int tree = 0; tree < ensemble.roots().length; tree++) {
            List<Integer> sources = new ArrayList<>(List.of(ensemble.roots()[tree]));
            List<Node.@Nullable Split> splits = new ArrayList<>();
            for (int node = 0; node < sources.size(); node++) {
                splits.add(
                        visit(ensemble, sources.get(node)) instanceof Branch branch
                                ? split(ensemble, branch, columns, sources)
                                : null);
            }
            String name = "tree " + tree;
            leaves(ensemble, sources, toOutput)
                    .forEach((output, values) -> trees.add(Tree.of(name, output, values.length, node -> {
                        Node.Split split = splits.get(node);
                        return split != null
                                ? split
                                : new Node.Leaf(
                                        graph.precision().round(values[node]),
                                        ensemble.nodes()[sources.get(node)].hits());
                    })));
        }
    }

    private Ensemble.Item visit(Ensemble ensemble, int node) {
        if (--visits < 0) {
            throw ModelErrors.damaged("a tree has a cycle, or too many shared branches");
        }
        return ensemble.nodes()[node];
    }

    /** By output, each node's value. */
    private Map<Integer, double[]> leaves(Ensemble ensemble, List<Integer> sources, UnaryOperator<Weight> toOutput) {
        Map<Integer, double[]> values = new TreeMap<>();
        for (int node = 0; node < sources.size(); node++) {
            if (ensemble.nodes()[sources.get(node)] instanceof Leaf leaf) {
                for (Weight stored : leaf.weights()) {
                    Weight weight = toOutput.apply(stored);
                    double[] each = values.computeIfAbsent(weight.target(), _ -> {
                        nodes += sources.size();
                        ModelErrors.requireAtMost(nodes, Forest.MAX_NODES, "nodes");
                        return new double[sources.size()];
                    });
                    each[node] += weight.value();
                }
            }
        }
        return values;
    }

    /** Makes a split of a branch, and adds the file's nodes of its two children to {@code sources}. */
    private Node.Split split(Ensemble ensemble, Branch first, List<Column> columns, List<Integer> sources) {
        if (first.column() < 0 || first.column() >= columns.size()) {
            throw ModelErrors.damaged("a split reads feature " + first.column() + " of " + columns.size());
        }
        Branch branch = first.mode() == Mode.BRANCH_EQ ? joinChain(ensemble, first) : first;
        Column column = columns.get(branch.column());
        if (column instanceof Numeric numeric && branch.testsEquality() && branch.whenTrue() != branch.whenFalse()) {
            column = coded(numeric, branch);
        }
        graph.split(column);
        Node.Test test;
        boolean leftIsTrue;
        boolean missingIsTrue;
        switch (column) {
            case Numeric numeric -> {
                leftIsTrue = branch.test(numeric.map().applyAsDouble(Double.NEGATIVE_INFINITY));
                missingIsTrue = branch.test(numeric.missing());
                test = new Node.Above(
                        Thresholds.of(
                                graph.precision(),
                                x -> branch.test(numeric.map().applyAsDouble(x))),
                        false);
            }
            case Coded coded -> {
                leftIsTrue = branch.test(coded.other());
                missingIsTrue = branch.test(coded.missing());
                test = among(coded, branch);
            }
            case Column.Text text -> throw ModelErrors.damaged("a split reads the strings in " + graph.quote(text));
        }
        int left = sources.size();
        sources.add(leftIsTrue ? branch.whenTrue() : branch.whenFalse());
        sources.add(leftIsTrue ? branch.whenFalse() : branch.whenTrue());
        return new Node.Split(column.feature(), test, missingIsTrue != leftIsTrue, left, left + 1, branch.hits());
    }

    /** The categories that go another way than an unknown one. */
    private Node.Among among(Coded column, Branch branch) {
        categories += column.values().size();
        ModelErrors.requireAtMost(categories, MAX_CATEGORIES, "categories summed over its categorical splits");
        boolean unknown = branch.test(column.other());
        return new Node.Among(column.values().entrySet().stream()
                .filter(entry -> branch.test(entry.getValue()) != unknown)
                .mapToInt(Map.Entry::getKey)
                .toArray());
    }

    /** No code is -1, so that stands for every number that the branch does not name. */
    private Coded coded(Numeric column, Branch branch) {
        return column.coded(graph.quote(column), Arrays.stream(branch.operands()), x -> x, -1);
    }

    /** Before {@code BRANCH_MEMBER}, a set was a chain of equality tests that share their true branch. This makes it one split again. */
    private Branch joinChain(Ensemble ensemble, Branch first) {
        List<Branch> chain = new ArrayList<>(List.of(first));
        while (ensemble.nodes()[chain.getLast().whenFalse()] instanceof Branch next
                && next.mode() == Mode.BRANCH_EQ
                && next.column() == first.column()
                && next.whenTrue() == first.whenTrue()) {
            visit(ensemble, chain.getLast().whenFalse());
            chain.add(next);
        }
        return new Branch(
                first.column(),
                Mode.BRANCH_MEMBER,
                chain.stream()
                        .mapToDouble(link -> link.operands()[0] + 0.0)
                        .filter(member -> !Double.isNaN(member))
                        .sorted()
                        .toArray(),
                chain.stream().anyMatch(Branch::missingIsTrue),
                first.whenTrue(),
                chain.getLast().whenFalse(),
                first.hits());
    }
}
