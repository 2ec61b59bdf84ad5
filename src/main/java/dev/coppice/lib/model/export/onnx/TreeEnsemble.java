package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.AttributeProto.AttributeType.FLOATS;
import static ai.onnx.proto.OnnxMl.AttributeProto.AttributeType.INTS;
import static ai.onnx.proto.OnnxMl.AttributeProto.AttributeType.STRINGS;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.FLOAT;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import com.google.protobuf.ByteString;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A forest as a {@code TreeEnsembleRegressor}, every node of which tests {@code value <= threshold}.
 *
 * <p>A split on categories becomes a search among its {@link SplitRanges}, whose ends share the split's two subtrees.
 * ONNX's own tests of membership are not used, since ONNX Runtime copies or compares the subtree for each member.
 */
final class TreeEnsemble {
    private static final ByteString LEAF = ByteString.copyFromUtf8("LEAF");
    private static final ByteString BRANCH = ByteString.copyFromUtf8("BRANCH_LEQ");

    /** A search tests this many thresholds in turn. Halving them further would cost more nodes than it saves tests. */
    private static final int CHAIN = 8;

    /** While the lists grow, a node takes up to this much of the heap. They may have a quarter of it. */
    private static final int NODE_BYTES = 128;

    private static final long MAX_NODES =
            Math.min(Forest.MAX_NODES, Runtime.getRuntime().maxMemory() / 4 / NODE_BYTES);

    private sealed interface Entry {}

    private record Leaf(double value) implements Entry {}

    private record Branch(int feature, double threshold, boolean missingIsTrue, int ifTrue, int ifFalse)
            implements Entry {}

    private final Forest forest;
    private final AttributeProto.Builder treeIds = Attributes.named("nodes_treeids", INTS);
    private final AttributeProto.Builder nodeIds = Attributes.named("nodes_nodeids", INTS);
    private final AttributeProto.Builder modes = Attributes.named("nodes_modes", STRINGS);
    private final AttributeProto.Builder featureIds = Attributes.named("nodes_featureids", INTS);
    private final AttributeProto.Builder trueIds = Attributes.named("nodes_truenodeids", INTS);
    private final AttributeProto.Builder falseIds = Attributes.named("nodes_falsenodeids", INTS);
    private final AttributeProto.Builder missingTracks = Attributes.named("nodes_missing_value_tracks_true", INTS);
    private final AttributeProto.Builder leafTreeIds = Attributes.named("target_treeids", INTS);
    private final AttributeProto.Builder leafNodeIds = Attributes.named("target_nodeids", INTS);
    private final AttributeProto.Builder leafOutputs = Attributes.named("target_ids", INTS);
    private final TensorProto.Builder thresholds = TensorProto.newBuilder();
    private final TensorProto.Builder weights = TensorProto.newBuilder();
    private int trees;

    private TreeEnsemble(Forest forest) {
        this.forest = forest;
    }

    /** The margins of a matrix of features. They are float32, in whichever precision they were summed. */
    static Tensor margins(Forest forest, Tensor features) {
        if (forest.hasLinearLeaves()) {
            throw new CoppiceException(
                    ErrorCode.UNSUPPORTED_MODEL,
                    "its leaves are linear models, which ONNX's trees do not have. Ask for format=lightgbm.");
        }
        TreeEnsemble ensemble = new TreeEnsemble(forest);
        int outputs = forest.width(Output.MARGIN);
        // As base_values an intercept would be added last, which rounds otherwise.
        for (int output = 0; output < outputs; output++) {
            ensemble.add(output, List.of(new Leaf(forest.intercept(output))));
        }
        forest.trees().forEach(tree -> ensemble.add(tree.output(), ensemble.entries(tree)));
        return features.graph()
                .node(
                        "TreeEnsembleRegressor",
                        FLOAT,
                        List.of(withoutFractions(forest, features)),
                        ensemble.attributes(outputs));
    }

    /** As {@link Forest#withoutFractions}, which a row of halves shows the features of. */
    private static Tensor withoutFractions(Forest forest, Tensor features) {
        if (!forest.hasExactCodes()) {
            return features;
        }
        double[] halves = new double[forest.features().size()];
        Arrays.fill(halves, 0.5);
        Matrix changed = forest.withoutFractions(Matrix.of(halves, 1, halves.length));
        double[] replacements = new double[halves.length];
        Arrays.setAll(replacements, feature -> changed.get(0, feature));
        Tensor replacement = features.graph().doubles(replacements).as(features.type());
        return features.apply("Floor").below(features).and(replacement.below(0)).choose(replacement, features);
    }

    /** The tree's nodes keep their numbers, and those of the searches follow. */
    private List<Entry> entries(Tree tree) {
        List<Entry> entries = new ArrayList<>();
        for (int node = 0; node < tree.size(); node++) {
            entries.add(new Leaf(tree.isLeaf(node) ? tree.value(node) : 0));
        }
        for (int node = 0; node < tree.size(); node++) {
            if (!tree.isLeaf(node)) {
                SplitRanges ranges = SplitRanges.of(forest, tree, node);
                entries.set(node, new Search(tree.feature(node), ranges, entries).among(0, ranges.last()));
            }
        }
        return entries;
    }

    private record Search(int feature, SplitRanges ranges, List<Entry> entries) {
        /** The test that starts the search among the ranges from {@code low} to {@code high}, which are at least two. */
        Branch among(int low, int high) {
            int cut = high - low <= CHAIN ? low : (low + high) / 2;
            int ifTrue = cut == low ? ranges.child(low) : append(among(low, cut));
            int ifFalse = cut + 1 < high
                    ? append(among(cut + 1, high))
                    : high == ranges.last() ? ranges.child(high) : jump(ranges.child(high));
            return new Branch(feature, ranges.end(cut), ranges.ofMissing() <= cut, ifTrue, ifFalse);
        }

        /** ONNX Runtime lets only a true branch lead to a node that is shared, so this is a test that always holds. */
        private int jump(int target) {
            return append(new Branch(feature, Double.POSITIVE_INFINITY, true, target, append(new Leaf(0))));
        }

        private int append(Entry entry) {
            entries.add(entry);
            return entries.size() - 1;
        }
    }

    private void add(int output, List<Entry> entries) {
        if (nodeIds.getIntsCount() + entries.size() > MAX_NODES) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "its trees would have more than %d nodes in ONNX, where a split on categories takes many. %s"
                            .formatted(
                                    MAX_NODES,
                                    MAX_NODES < Forest.MAX_NODES
                                            ? "Give the service a larger heap."
                                            : "Train a smaller model."));
        }
        Branch none = new Branch(0, 0, false, 0, 0);
        for (int id = 0; id < entries.size(); id++) {
            Branch branch = entries.get(id) instanceof Branch own ? own : none;
            treeIds.addInts(trees);
            nodeIds.addInts(id);
            modes.addStrings(entries.get(id) instanceof Leaf ? LEAF : BRANCH);
            featureIds.addInts(branch.feature);
            trueIds.addInts(branch.ifTrue);
            falseIds.addInts(branch.ifFalse);
            missingTracks.addInts(branch.missingIsTrue ? 1 : 0);
            thresholds.addDoubleData(branch.threshold);
            if (entries.get(id) instanceof Leaf(double value)) {
                leafTreeIds.addInts(trees);
                leafNodeIds.addInts(id);
                leafOutputs.addInts(output);
                weights.addDoubleData(value);
            }
        }
        trees++;
    }

    private AttributeProto[] attributes(int outputs) {
        return new AttributeProto[] {
            Attributes.of("n_targets", outputs),
            treeIds.build(),
            nodeIds.build(),
            modes.build(),
            featureIds.build(),
            numbers("nodes_values", thresholds),
            trueIds.build(),
            falseIds.build(),
            missingTracks.build(),
            leafTreeIds.build(),
            leafNodeIds.build(),
            leafOutputs.build(),
            numbers("target_weights", weights)
        };
    }

    private AttributeProto numbers(String name, TensorProto.Builder doubles) {
        if (forest.precision() == Precision.FLOAT64) {
            doubles.setDataType(DOUBLE.getNumber()).addDims(doubles.getDoubleDataCount());
            return Attributes.of(name + "_as_tensor", doubles.build());
        }
        AttributeProto.Builder floats = Attributes.named(name, FLOATS);
        for (int i = 0; i < doubles.getDoubleDataCount(); i++) {
            floats.addFloats((float) doubles.getDoubleData(i));
        }
        return floats.build();
    }
}
