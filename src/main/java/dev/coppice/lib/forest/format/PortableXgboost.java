package dev.coppice.lib.forest.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;

/**
 * Rewrites XGBoost's JSON so that older releases predict the same. They load three newer forms without a word, and
 * misread them:
 *
 * <ul>
 *   <li>A bracketed {@code base_score}. One number is written bare, and several are added, as margins, to the
 *       leaves of each output's first tree.
 *   <li>DART's {@code weight_drop} in a {@code gbtree}. The leaves are multiplied by it, and it becomes 1.
 *   <li>Vector leaves in {@code leaf_weights}. They are repeated in {@code base_weights}.
 * </ul>
 *
 * It reads the file twice, and holds no more than one tree.
 */
public final class PortableXgboost {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .build();

    /** Opens the model's JSON. */
    public interface Source {
        InputStream open() throws IOException;
    }

    private String[] scores = {};
    private XgboostObjective objective = XgboostObjective.named("reg:squarederror", new int[3]);
    private int[] treeOutputs = {};
    private float[] treeWeights = {};
    private boolean vectorLeaves;

    /** The intercepts that no tree has taken yet, by output. */
    private final Map<Integer, Float> pending = new HashMap<>();

    private PortableXgboost() {}

    /** Rewrites a model that was trained here. */
    public static void write(Source source, OutputStream out) throws IOException {
        PortableXgboost model = new PortableXgboost();
        try (JsonParser in = MAPPER.createParser(source.open())) {
            model.survey(in);
        }
        try (JsonParser in = MAPPER.createParser(source.open());
                JsonGenerator json = MAPPER.createGenerator(out)) {
            model.copy(in, json);
        }
    }

    private void survey(JsonParser in) throws IOException {
        while (in.nextToken() != null) {
            if (in.currentToken() == JsonToken.FIELD_NAME) {
                String field = in.currentName();
                in.nextToken();
                switch (field) {
                    case "base_score" ->
                        scores = in.getText().replaceAll("[\\[\\]]", "").split(",", -1);
                    case "objective" ->
                        objective = XgboostObjective.named(
                                in.<JsonNode>readValueAsTree().path("name").asText(), new int[3]);
                    case "tree_info" -> treeOutputs = in.readValueAs(int[].class);
                    case "weight_drop" -> treeWeights = in.readValueAs(float[].class);
                    case "leaf_weights" -> vectorLeaves = true;
                    default -> {}
                }
            }
        }
        double[] margins = objective.intercepts(String.join(",", scores), scores.length);
        for (int output = 0; scores.length > 1 && output < scores.length; output++) {
            pending.put(output, (float) margins[output]);
        }
    }

    private void copy(JsonParser in, JsonGenerator json) throws IOException {
        int tree = 0;
        while (in.nextToken() != null) {
            JsonStreamContext list = in.getParsingContext().getParent();
            if (in.currentToken() == JsonToken.START_OBJECT
                    && (!pending.isEmpty() || treeWeights.length > 0 || vectorLeaves)
                    && list.inArray()
                    && "trees".equals(list.getParent().getCurrentName())) {
                json.writeTree(withPlainLeaves(in.readValueAsTree(), tree++));
            } else if (in.currentToken() == JsonToken.VALUE_STRING && "base_score".equals(in.currentName())) {
                json.writeString(scores.length == 1 ? scores[0] : objective.neutralBaseScore() + "E0");
            } else if (in.currentToken().isNumeric()
                    && "weight_drop".equals(list.getCurrentName())
                    && in.getParsingContext().inArray()) {
                json.writeNumber(1f);
            } else if (in.currentToken().isNumeric()) {
                json.writeNumber(in.getText());
            } else {
                json.copyCurrentEvent(in);
            }
        }
    }

    private ObjectNode withPlainLeaves(ObjectNode tree, int number) {
        int width = Math.max(1, tree.at("/tree_param/size_leaf_vector").asInt());
        boolean indexed = width > 1 && tree.has("leaf_weights");
        float weight = number < treeWeights.length ? treeWeights[number] : 1;
        ArrayNode byNode = tree.withArrayProperty(width == 1 ? "split_conditions" : "base_weights");
        ArrayNode values = indexed ? tree.withArrayProperty("leaf_weights") : byNode;
        for (int element = 0; element < width; element++) {
            float intercept = requireNonNullElse(pending.remove(width == 1 ? treeOutputs[number] : element), 0f);
            for (int node = 0; node < tree.path("left_children").size(); node++) {
                if (tree.path("left_children").path(node).asInt() == -1) {
                    int at = (indexed ? tree.path("right_children").path(node).asInt() : node) * width + element;
                    float value = values.path(at).floatValue() * weight + intercept;
                    values.set(at, value);
                    byNode.set(node * width + element, value);
                }
            }
        }
        return tree;
    }
}
