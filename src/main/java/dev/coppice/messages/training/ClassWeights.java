package dev.coppice.messages.training;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.Checks;
import java.util.LinkedHashMap;
import java.util.Map;

/** How much a row of each class counts in training: {@code "balanced"}, or a number by the class's name. */
public sealed interface ClassWeights {
    /** Every class counts as much as any other. */
    record Balanced() implements ClassWeights {
        @JsonValue
        String json() {
            return "balanced";
        }
    }

    /** A class that is not named has a weight of 1. */
    record ByName(@JsonValue Map<String, Double> weights) implements ClassWeights {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static ClassWeights of(JsonNode json) {
        if ("balanced".equals(json.textValue())) {
            return new Balanced();
        }
        Checks.that(json.isObject(), "'classWeights' must be \"balanced\", or an object such as {\"fraud\": 10}.");
        Map<String, Double> weights = new LinkedHashMap<>();
        json.forEachEntry((name, weight) -> {
            Checks.that(
                    weight.floatValue() > 0 && Float.isFinite(weight.floatValue()),
                    "'classWeights." + name + "' must be a number above 0.");
            weights.put(name, weight.doubleValue());
        });
        return new ByName(weights);
    }
}
