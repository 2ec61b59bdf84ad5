package dev.coppice.lib.forest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.format.CatBoostForest.Border;
import dev.coppice.lib.forest.format.CatBoostForest.Branch;
import dev.coppice.lib.forest.format.CatBoostForest.End;
import dev.coppice.lib.forest.format.CatBoostForest.FloatFeature;
import dev.coppice.lib.forest.format.CatBoostForest.Fork;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads CatBoost's default file: {@code CBM1}, a length, and a FlatBuffer. The constants are the places of fields in its schema. */
final class CatBoostBinaryReader {
    private static final int HEADER_BYTES = 8;

    /** CatBoost spells it so. */
    private static final String VERSION = "FlabuffersModel_v1";

    private static final int MODEL_VERSION = 0;
    private static final int MODEL_TREES = 1;
    private static final int MODEL_INFO = 2;

    private static final int DIMENSION = 0;
    private static final int SPLITS = 1;
    private static final int SIZES = 2;
    private static final int STARTS = 3;
    private static final int CATEGORICAL_FEATURES = 4;
    private static final int FLOAT_FEATURES = 5;
    private static final int LEAF_VALUES = 8;
    private static final int LEAF_WEIGHTS = 9;
    private static final int STEPS = 10;
    private static final int NODE_LEAVES = 11;
    private static final int TEXT_FEATURES = 12;
    private static final int SCALE = 14;
    private static final int BIAS = 15;
    private static final int BIASES = 16;
    private static final int EMBEDDING_FEATURES = 18;

    private static final int FLOAT_HAS_NANS = 0;
    private static final int FLOAT_POSITION = 2;
    private static final int FLOAT_BORDERS = 3;
    private static final int FLOAT_NAME = 4;
    private static final int FLOAT_NAN_TREATMENT = 5;
    private static final int NAN_AS_TRUE = 2;

    /** Of a categorical, a text or an embedding feature. */
    private static final int OTHER_NAME = 2;

    /** Every feature's borders, end to end. A split is a place among them. */
    private final List<Border> borders = new ArrayList<>();

    private final List<FloatFeature> features = new ArrayList<>();
    private final int outputs;
    private final int[] splits;
    private final double[] values;
    private final double[] weights;

    /** For each node of a non-symmetric tree, how far on its left child is, and in the high half its right one. */
    private final int[] steps;

    private final int[] nodeLeaves;

    static ModelFile read(byte[] file) {
        ByteBuffer bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        long size = file.length < HEADER_BYTES ? 0 : Integer.toUnsignedLong(bytes.getInt(Integer.BYTES));
        if (HEADER_BYTES + size > file.length) {
            throw ModelErrors.damaged("the file is cut short after " + file.length + " bytes");
        }
        FlatTable model = FlatTable.root(bytes.slice(HEADER_BYTES, (int) size));
        String version = model.text(MODEL_VERSION);
        if (!version.equals(VERSION)) {
            throw ModelErrors.unsupported(
                    "its format is " + ModelErrors.quote(version), "Save it with save_model(format=\"json\")");
        }
        FlatTable trees = model.table(MODEL_TREES);
        CatBoostForest.requireNone("categorical", names(trees, CATEGORICAL_FEATURES));
        CatBoostForest.requireNone("text", names(trees, TEXT_FEATURES));
        CatBoostForest.requireNone("embedding", names(trees, EMBEDDING_FEATURES));
        return new CatBoostBinaryReader(trees).forest(trees).build(info(model));
    }

    private static List<String> names(FlatTable trees, int field) {
        return trees.tables(field).stream().map(each -> each.text(OTHER_NAME)).toList();
    }

    /** The metadata, as the JSON format holds it. */
    private static Fields info(FlatTable model) {
        Map<String, Object> info = new HashMap<>();
        for (FlatTable entry : model.tables(MODEL_INFO)) {
            String key = entry.text(0);
            if (CatBoostObjective.DOCUMENTS.contains(key)) {
                info.put(key, JsonDecoder.decode(entry.text(1).getBytes(UTF_8), Precision.FLOAT64));
            } else if (key.equals(CatBoostObjective.BORDER)) {
                info.put(key, entry.text(1));
            }
        }
        return new Fields(info);
    }

    private CatBoostBinaryReader(FlatTable trees) {
        for (FlatTable stored : trees.tables(FLOAT_FEATURES)) {
            FloatFeature feature = new FloatFeature(
                    stored.int32(FLOAT_POSITION, -1),
                    stored.text(FLOAT_NAME),
                    stored.int8(FLOAT_HAS_NANS) != 0 && stored.int8(FLOAT_NAN_TREATMENT) == NAN_AS_TRUE);
            features.add(feature);
            Arrays.stream(stored.float32s(FLOAT_BORDERS)).forEach(border -> borders.add(feature.above(border)));
        }
        outputs = trees.int32(DIMENSION, 0);
        splits = trees.int32s(SPLITS);
        values = trees.float64s(LEAF_VALUES);
        weights = trees.float64s(LEAF_WEIGHTS);
        steps = trees.int32s(STEPS);
        nodeLeaves = trees.int32s(NODE_LEAVES);
    }

    private CatBoostForest forest(FlatTable trees) {
        double[] biases = trees.float64s(BIASES);
        CatBoostForest forest = new CatBoostForest(
                features,
                outputs,
                trees.float64(SCALE, 1),
                biases.length > 0 ? biases : new double[] {trees.float64(BIAS, 0)});
        int[] sizes = trees.int32s(SIZES);
        int[] starts = trees.int32s(STARTS);
        if (starts.length != sizes.length
                || (steps.length > 0 && (steps.length != splits.length || nodeLeaves.length != splits.length))) {
            throw ModelErrors.damaged("the arrays of its trees differ in length");
        }
        long leaves = 0;
        int end = 0;
        for (int tree = 0; tree < sizes.length; tree++) {
            if (starts[tree] != end || sizes[tree] < 0 || sizes[tree] > splits.length - end) {
                throw ModelErrors.damaged("the splits of tree " + tree + " overlap or overrun");
            }
            end += sizes[tree];
            if (steps.length > 0) {
                int limit = end;
                forest.add(starts[tree], 2L * sizes[tree] + 1, node -> branch(node, limit));
            } else {
                forest.addOblivious(
                        IntStream.range(starts[tree], end)
                                .mapToObj(this::border)
                                .toList(),
                        values,
                        leaves * outputs,
                        weights,
                        leaves);
                leaves += 1L << sizes[tree];
            }
        }
        return forest;
    }

    /** A step of 0 ends at the node's own leaf, which is named here by the node's complement. */
    private Branch<Integer> branch(int node, int limit) {
        if (node >= limit) {
            throw ModelErrors.damaged("a split points beyond its tree");
        }
        if (node < 0 || steps[node] == 0) {
            long first = Integer.toUnsignedLong(nodeLeaves[node < 0 ? ~node : node]);
            return new End<>(values, first, CatBoostForest.weight(weights, first / outputs));
        }
        int left = steps[node] & 0xffff;
        int right = steps[node] >>> Short.SIZE;
        return new Fork<>(border(node), left == 0 ? ~node : node + left, right == 0 ? ~node : node + right);
    }

    private Border border(int node) {
        if (splits[node] < 0 || splits[node] >= borders.size()) {
            throw ModelErrors.damaged("a split names border " + splits[node] + " of " + borders.size());
        }
        return borders.get(splits[node]);
    }
}
