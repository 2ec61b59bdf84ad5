package dev.coppice.lib.model.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Node;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Tree;
import dev.coppice.lib.forest.format.XgboostObjective;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A float32 forest in the plainest form of XGBoost's JSON, which leaves Treelite, FIL's reader, nothing to misread: only
 * the rounds that are served, one tree for each class in turn, and the intercepts in the leaves of the first.
 */
final class FilForest {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
            .build();

    private static final Tree NOTHING = Tree.of("an empty tree", 0, 1, _ -> new Node.Leaf(0, 1));

    private final Forest forest;
    private final JsonGenerator json;

    private FilForest(Forest forest, JsonGenerator json) {
        this.forest = forest;
        this.json = json;
    }

    /** {@code objective} must have the forest's link. */
    static void write(Forest forest, String objective, OutputStream out) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)) {
            new FilForest(forest, json).model(XgboostObjective.named(objective, new int[3]));
        }
    }

    private void model(XgboostObjective objective) throws IOException {
        int outputs = forest.width(Output.MARGIN);
        int rounds = IntStream.range(0, outputs)
                .map(output -> forest.firstTree(output + 1) - forest.firstTree(output))
                .reduce(1, Math::max);
        json.writeStartObject();
        integers("version", 3, i -> i == 0 ? 2 : 0);
        json.writeObjectFieldStart("learner");
        strings("attributes");
        strings("objective", "name", objective.name());
        strings(
                "learner_model_param",
                "base_score",
                objective.neutralBaseScore(),
                "num_class",
                outputs == 1 ? 0 : outputs,
                "num_feature",
                forest.features().size(),
                "num_target",
                1);
        json.writeObjectFieldStart("gradient_booster");
        json.writeStringField("name", "gbtree");
        json.writeObjectFieldStart("model");
        strings("gbtree_model_param", "num_parallel_tree", 1, "num_trees", rounds * outputs);
        integers("iteration_indptr", rounds + 1, round -> round * outputs);
        integers("tree_info", rounds * outputs, tree -> tree % outputs);
        json.writeArrayFieldStart("trees");
        for (int id = 0; id < rounds * outputs; id++) {
            int output = id % outputs;
            int place = forest.firstTree(output) + id / outputs;
            tree(
                    id,
                    place < forest.firstTree(output + 1) ? forest.trees().get(place) : NOTHING,
                    id < outputs ? (float) forest.intercept(output) : 0);
        }
        // Closing the generator closes what is open.
    }

    private void tree(int id, Tree tree, float intercept) throws IOException {
        int size = tree.size();
        int[] parents = new int[size];
        parents[0] = Integer.MAX_VALUE;
        IntStream.range(0, size)
                .filter(node -> !tree.isLeaf(node))
                .forEach(node -> Arrays.fill(parents, tree.left(node), tree.left(node) + 2, node));
        json.writeStartObject();
        json.writeNumberField("id", id);
        strings(
                "tree_param",
                "num_deleted",
                0,
                "num_feature",
                forest.features().size(),
                "num_nodes",
                size,
                "size_leaf_vector",
                1);
        integers("parents", size, node -> parents[node]);
        integers("left_children", size, node -> tree.isLeaf(node) ? -1 : tree.left(node));
        integers("right_children", size, node -> tree.isLeaf(node) ? -1 : tree.left(node) + 1);
        integers("split_indices", size, tree::feature);
        integers("split_type", size, node -> tree.kind(node) == Tree.Kind.CATEGORY ? 1 : 0);
        integers("default_left", size, node -> tree.missingGoesRight(node) ? 0 : 1);
        // XGBoost's threshold is the least value that goes right.
        numbers(
                "split_conditions",
                size,
                node -> tree.isLeaf(node)
                        ? intercept + (float) tree.value(node)
                        : Math.nextUp((float) tree.threshold(node)));
        numbers("sum_hessian", size, tree::cover);
        numbers("base_weights", size, _ -> 0);
        numbers("loss_changes", size, _ -> 0);
        categories(tree);
        json.writeEndObject();
    }

    private void categories(Tree tree) throws IOException {
        int[] nodes = IntStream.range(0, tree.size())
                .filter(node -> tree.kind(node) == Tree.Kind.CATEGORY)
                .toArray();
        int[] starts = new int[nodes.length + 1];
        for (int i = 0; i < nodes.length; i++) {
            starts[i + 1] = starts[i] + tree.codes(nodes[i]).length;
        }
        int[] codes = Arrays.stream(nodes)
                .flatMap(node -> Arrays.stream(tree.codes(node)))
                .toArray();
        integers("categories_nodes", nodes.length, i -> nodes[i]);
        integers("categories_segments", nodes.length, i -> starts[i]);
        integers("categories_sizes", nodes.length, i -> starts[i + 1] - starts[i]);
        integers("categories", codes.length, i -> codes[i]);
    }

    /** An object of these names and values, by turns. XGBoost's parameters are all strings. */
    private void strings(String name, Object... fields) throws IOException {
        json.writeObjectFieldStart(name);
        for (int i = 0; i < fields.length; i += 2) {
            json.writeStringField(fields[i].toString(), fields[i + 1].toString());
        }
        json.writeEndObject();
    }

    private void integers(String name, int count, IntUnaryOperator values) throws IOException {
        json.writeFieldName(name);
        json.writeArray(IntStream.range(0, count).map(values).toArray(), 0, count);
    }

    /** With all of a double's digits, since Treelite reads a double and rounds that. */
    private void numbers(String name, int count, IntToDoubleFunction values) throws IOException {
        json.writeFieldName(name);
        json.writeArray(IntStream.range(0, count).mapToDouble(values).toArray(), 0, count);
    }
}
