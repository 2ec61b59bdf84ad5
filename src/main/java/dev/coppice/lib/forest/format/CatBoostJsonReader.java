package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile;
import dev.coppice.lib.forest.format.CatBoostForest.Border;
import dev.coppice.lib.forest.format.CatBoostForest.Branch;
import dev.coppice.lib.forest.format.CatBoostForest.End;
import dev.coppice.lib.forest.format.CatBoostForest.FloatFeature;
import dev.coppice.lib.forest.format.CatBoostForest.Fork;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the document that CatBoost's {@code save_model(format="json")} writes. */
final class CatBoostJsonReader {
    /** By the index that splits name them by. */
    private final Map<Integer, FloatFeature> features = new HashMap<>();

    private CatBoostJsonReader() {}

    static ModelFile read(Fields document) {
        return new CatBoostJsonReader().model(document);
    }

    private ModelFile model(Fields document) {
        Fields inputs = document.object("features_info");
        for (String kind : List.of("categorical", "text", "embedding")) {
            CatBoostForest.requireNone(
                    kind,
                    inputs.list(kind + "_features", Fields.class).stream()
                            .map(CatBoostJsonReader::name)
                            .toList());
        }
        if (!document.has("oblivious_trees") && !document.has("trees")) {
            throw ModelErrors.damaged("it has neither 'oblivious_trees' nor 'trees'");
        }
        List<Fields> oblivious = document.list("oblivious_trees", Fields.class);
        List<Fields> others = document.list("trees", Fields.class);
        List<FloatFeature> floats = inputs.list("float_features", Fields.class).stream()
                .map(this::feature)
                .toList();
        double[][] scaleAndBias = scaleAndBias(document);
        int outputs = !oblivious.isEmpty()
                ? oblivious.getFirst().numbers("leaf_values").length
                        >> oblivious.getFirst().list("splits", Fields.class).size()
                : !others.isEmpty() ? firstLeaf(others.getFirst()).length : scaleAndBias[1].length;
        CatBoostForest forest = new CatBoostForest(floats, outputs, scaleAndBias[0][0], scaleAndBias[1]);
        for (Fields tree : oblivious) {
            List<Border> borders =
                    tree.list("splits", Fields.class).stream().map(this::border).toList();
            double[] weights = tree.has("leaf_weights") ? tree.numbers("leaf_weights") : new double[0];
            forest.addOblivious(borders, tree.numbers("leaf_values", (long) outputs << borders.size()), 0, weights, 0);
        }
        for (Fields tree : others) {
            forest.add(tree, Forest.MAX_NODES, this::branch);
        }
        return forest.build(document.has("model_info") ? document.object("model_info") : new Fields(Map.of()));
    }

    private static String name(Fields feature) {
        return feature.has("feature_id") ? feature.text("feature_id") : "";
    }

    private FloatFeature feature(Fields stored) {
        FloatFeature feature = new FloatFeature(
                stored.integer("flat_feature_index"),
                name(stored),
                stored.integer("has_nans") != 0
                        && stored.text("nan_value_treatment").equals("AsTrue"));
        features.put(stored.integer("feature_index"), feature);
        return feature;
    }

    /** It is {@code [scale, [biases]]}, or in older files {@code [scale, bias]} or absent. */
    private static double[][] scaleAndBias(Fields document) {
        return switch (document.values().getOrDefault("scale_and_bias", new double[] {1, 0})) {
            case double[] pair when pair.length == 2 -> new double[][] {{pair[0]}, {pair[1]}};
            case List<?> pair
            when pair.size() == 2
                    && pair.getFirst() instanceof double[] scale
                    && scale.length == 1
                    && pair.getLast() instanceof double[] biases -> new double[][] {scale, biases};
            default -> throw ModelErrors.damaged("'scale_and_bias' is not a scale and its biases");
        };
    }

    private Border border(Fields split) {
        String type = split.text("split_type");
        if (!type.equals("FloatFeature")) {
            throw ModelErrors.unsupported(
                    "it has a split of the type " + ModelErrors.quote(type), "Train it on numbers alone");
        }
        FloatFeature feature = features.get(split.integer("float_feature_index"));
        if (feature == null) {
            throw ModelErrors.damaged("a split reads a feature that it does not have");
        }
        return feature.above(split.number("border"));
    }

    private Branch<Fields> branch(Fields node) {
        return node.has("split")
                ? new Fork<>(border(node.object("split")), node.object("left"), node.object("right"))
                : new End<>(values(node), 0, node.has("weight") ? node.number("weight") : 0);
    }

    private static double[] firstLeaf(Fields node) {
        return node.has("split") ? firstLeaf(node.object("left")) : values(node);
    }

    private static double[] values(Fields leaf) {
        return leaf.values().get("value") instanceof Double value ? new double[] {value} : leaf.numbers("value");
    }
}
