package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ForestFeature;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile;
import dev.coppice.lib.forest.Node;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.Thresholds;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Collects a CatBoost model as either of its formats describes it. A tree with vector leaves becomes one for each output. */
final class CatBoostForest {
    /** {@code position} is its place among the model's inputs. Without a name it has an empty one. */
    record FloatFeature(int position, String name, boolean missingGoesRight) {
        /** CatBoost rounds a value to float32, and goes right if that is above the border. */
        Border above(double border) {
            if (Double.isNaN(border)) {
                throw ModelErrors.damaged("it has a threshold of NaN");
            }
            return new Border(
                    this, new Node.Above(Thresholds.of(Precision.FLOAT64, x -> (float) x > (float) border), false));
        }
    }

    record Border(FloatFeature feature, Node.Above test) {}

    /** A node of a tree whose nodes are known as {@code T}. */
    sealed interface Branch<T> {}

    record Fork<T>(Border border, T left, T right) implements Branch<T> {}

    /** A leaf, whose value for each output follows {@code values[first]}. */
    record End<T>(double[] values, long first, double weight) implements Branch<T> {}

    private final List<FloatFeature> features;
    private final int outputs;
    private final double scale;
    private final double[] biases;
    private final List<Tree> trees = new ArrayList<>();
    private long nodes;

    /** {@code biases} has one for each output, or none. */
    CatBoostForest(List<FloatFeature> features, int outputs, double scale, double[] biases) {
        ModelErrors.requireAtMost(outputs, Forest.MAX_OUTPUTS, "outputs");
        boolean unbiased = Arrays.stream(biases).allMatch(bias -> bias == 0);
        if (outputs < 1 || (!unbiased && biases.length != outputs)) {
            throw ModelErrors.damaged("it has " + biases.length + " biases for " + outputs + " outputs");
        }
        this.features = features;
        this.outputs = outputs;
        this.scale = scale;
        this.biases = unbiased ? new double[outputs] : biases;
    }

    /** Refuses a model with features of a kind whose values CatBoost computes from tables of its own. */
    static void requireNone(String kind, List<String> names) {
        if (!names.isEmpty()) {
            String first = names.getFirst().isEmpty() ? "" : ", such as " + ModelErrors.quote(names.getFirst());
            throw ModelErrors.unsupported(
                    "it has " + kind + " features" + first + ", and only CatBoost's numeric ones can be imported",
                    "Train it on numbers alone");
        }
    }

    /** Adds a tree that asks the same at every node of a level. Border i decides bit i of a leaf's number. */
    void addOblivious(List<Border> borders, double[] values, long first, double[] weights, long firstWeight) {
        int depth = borders.size();
        if (depth >= Integer.SIZE - 1 || first + ((long) outputs << depth) > values.length) {
            throw ModelErrors.damaged(name() + " lacks some of the leaves of its " + depth + " levels");
        }
        int leaves = 1 << depth;
        // Nodes are numbered as in a heap. The highest bit is the root, as it is for CatBoost's own SHAP values.
        this.<Integer>add(1, 2L * leaves - 1, node -> {
            if (node < leaves) {
                int level = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(node);
                return new Fork<>(borders.get(depth - 1 - level), 2 * node, 2 * node + 1);
            }
            long leaf = (long) node - leaves;
            return new End<>(values, first + leaf * outputs, weight(weights, firstWeight + leaf));
        });
    }

    /** A file need not have its leaves' weights, which only SHAP reads. */
    static double weight(double[] weights, long leaf) {
        return leaf < weights.length ? weights[(int) leaf] : 0;
    }

    /** Adds a tree of any shape, which is damaged if it has more than {@code most} nodes. */
    <T> void add(T root, long most, Function<T, Branch<T>> describe) {
        List<Branch<T>> found = new ArrayList<>(List.of(describe.apply(root)));
        List<Integer> lefts = new ArrayList<>();
        for (int node = 0; node < found.size(); node++) {
            lefts.add(found.size());
            if (found.get(node) instanceof Fork<T> fork) {
                found.add(describe.apply(fork.left()));
                found.add(describe.apply(fork.right()));
            }
            if (found.size() > most) {
                throw ModelErrors.damaged(name() + " has a shared branch");
            }
            nodes += outputs;
            ModelErrors.requireAtMost(nodes, Forest.MAX_NODES, "nodes");
        }
        double[] covers = new double[found.size()];
        for (int node = found.size() - 1; node >= 0; node--) {
            covers[node] = found.get(node) instanceof End<T> end
                    ? end.weight()
                    : covers[lefts.get(node)] + covers[lefts.get(node) + 1];
        }
        String name = name();
        for (int each = 0; each < outputs; each++) {
            int output = each;
            trees.add(Tree.of(
                    name, output, found.size(), node -> node(found.get(node), output, lefts.get(node), covers[node])));
        }
    }

    private Node node(Branch<?> branch, int output, int left, double cover) {
        return switch (branch) {
            case Fork<?> fork -> {
                FloatFeature feature = fork.border().feature();
                yield new Node.Split(
                        feature.position(), fork.border().test(), feature.missingGoesRight(), left, left + 1, cover);
            }
            case End<?> end -> {
                if (end.first() + outputs > end.values().length) {
                    throw ModelErrors.damaged("a leaf of " + name() + " has no value");
                }
                yield new Node.Leaf(scale * end.values()[(int) end.first() + output], cover);
            }
        };
    }

    private String name() {
        return "tree " + trees.size() / outputs;
    }

    /** {@code info} is the model's metadata. */
    ModelFile build(Fields info) {
        CatBoostObjective objective = CatBoostObjective.of(info, outputs);
        return new ModelFile(
                new Forest(
                        Library.CATBOOST,
                        objective.name(),
                        objective.link(),
                        inputs(),
                        biases,
                        trees,
                        trees.size() / outputs),
                objective.labels());
    }

    /** A feature that was dropped from the file keeps its place. CatBoost names a column without a name by its place. */
    private List<ForestFeature> inputs() {
        List<ForestFeature> inputs = new ArrayList<>();
        for (FloatFeature feature : features) {
            int position = feature.position();
            ModelErrors.requireAtMost(position + 1L, Forest.MAX_FEATURES, "features");
            if (position < inputs.size()) {
                throw ModelErrors.damaged("its features are out of order");
            }
            while (inputs.size() <= position) {
                inputs.add(new ForestFeature("f" + inputs.size(), false, null));
            }
            if (!feature.name().isEmpty() && !feature.name().equals(Integer.toString(position))) {
                inputs.set(position, new ForestFeature(feature.name(), false, null));
            }
        }
        return inputs;
    }
}
