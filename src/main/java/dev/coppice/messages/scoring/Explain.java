package dev.coppice.messages.scoring;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Suggestions;
import java.util.List;

/** What a {@code score} job writes to explain its predictions: {@code false}, {@code true} or {@code {"top": 3}}. */
public sealed interface Explain {
    record None() implements Explain {
        @JsonValue
        boolean json() {
            return false;
        }
    }

    /** Every feature's SHAP value, and the bias. */
    record All() implements Explain {
        @JsonValue
        boolean json() {
            return true;
        }
    }

    /** So many of the strongest reasons. */
    record Top(int top) implements Explain {
        public Top {
            Checks.positive(top, "explain.top");
        }
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Explain of(JsonNode json) {
        if (json.isBoolean()) {
            return json.booleanValue() ? new All() : new None();
        }
        Checks.that(json.isObject(), "'explain' must be true, false, or an object such as {\"top\": 3}.");
        json.forEachEntry((name, _) -> Checks.that(
                name.equals("top"), "Unknown field 'explain." + name + "'. " + Suggestions.hint(name, List.of("top"))));
        Checks.that(
                json.hasNonNull("top"),
                "'explain.top' is required, as in {\"top\": 3}. For every feature, set 'explain' to true.");
        Checks.that(json.path("top").isInt(), "'explain.top' must be a whole number.");
        return new Top(json.path("top").intValue());
    }
}
