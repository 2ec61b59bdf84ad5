package dev.coppice.lib.xgboost;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.coppice.lib.forest.format.XgboostObjective;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins XGBoost models of one objective into one forest, whose margins are a weighted mean of theirs. */
final class ModelAverage {
    static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
            .build();
    private static final String TREES = "/learner/gradient_booster/model";

    private final ArrayNode trees = MAPPER.createArrayNode();
    private final ArrayNode outputs = MAPPER.createArrayNode();
    private final ArrayNode roundStarts = MAPPER.createArrayNode().add(0);
    private @Nullable JsonNode first;
    private double[] intercepts = {};

    /** Adds a model in XGBoost's JSON form, with one tree a round for each output. The weights must add up to 1. */
    void add(byte[] json, double weight) {

        try {
            JsonNode whole = MAPPER.readTree(json);
            JsonNode learner = whole.path("learner");
            int width = Math.max(
                    learner.at("/learner_model_param/num_target").asInt(1),
                    learner.at("/learner_model_param/num_class").asInt());
            double[] own = XgboostObjective.named(learner.at("/objective/name").asText(), XgboostCApi.version())
                    .intercepts(learner.at("/learner_model_param/base_score").asText(), width);
            if (first == null) {
                first = whole;
                intercepts = own;
            }
            JsonNode model = whole.at(TREES);
            for (int i = 0; i < model.path("trees").size(); i++) {
                int output = model.path("tree_info").path(i).asInt();
                // The forest has the first model's intercepts, so each other's first round makes up its difference.
                double shift = i < width ? own[output] - intercepts[output] : 0;
                ObjectNode tree = scaled((ObjectNode) model.path("trees").path(i), shift, weight)
                        .put("id", trees.size());
                // As text, a tree takes a small part of the memory.
                trees.addRawValue(new RawValue(MAPPER.writeValueAsString(tree)));
                outputs.add(output);
                if (i % width == width - 1) {
                    roundStarts.add(trees.size());
                }
            }
            ((ArrayNode) model.path("trees")).removeAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Shifts the tree's values, and then multiplies them. */
    static ObjectNode scaled(ObjectNode tree, double shift, double weight) {
        for (int node = 0; node < tree.path("left_children").size(); node++) {
            List<String> fields = tree.path("left_children").path(node).asInt() < 0
                    ? List.of("split_conditions", "base_weights", "loss_changes")
                    : List.of("base_weights", "loss_changes");
            for (String field : fields) {
                ArrayNode values = (ArrayNode) tree.path(field);
                values.set(node, (float)
                        (weight * (values.path(node).asDouble() + (field.equals("loss_changes") ? 0 : shift))));
            }
        }
        return tree;
    }

    /** The mean of the models, of which there must be one at least. */
    byte[] json() {
        ObjectNode model = (ObjectNode) requireNonNull(first).at(TREES);
        model.setAll(Map.of("trees", trees, "tree_info", outputs, "iteration_indptr", roundStarts));
        model.withObjectProperty("gbtree_model_param").put("num_trees", Integer.toString(trees.size()));
        try {
            return MAPPER.writeValueAsBytes(first);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
