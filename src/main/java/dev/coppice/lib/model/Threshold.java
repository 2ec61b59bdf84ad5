package dev.coppice.lib.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import java.util.List;

/** From which probability a binary model labels a row positive: a number, or a goal that the validation rows settle. */
public sealed interface Threshold {
    record At(@JsonValue double probability) implements Threshold {
        public At {
            Checks.that(
                    probability > 0 && probability < 1,
                    "'threshold' is a probability, so it must lie between 0 and 1.");
        }
    }

    /** The threshold at which a metric is greatest. */
    record Maximize(String maximize) implements Threshold {
        public static final List<String> METRICS = List.of("f1", "accuracy", "balancedAccuracy");

        public Maximize {
            Checks.that(
                    METRICS.contains(maximize),
                    "'threshold.maximize' must be one of " + String.join(", ", METRICS) + ".");
        }
    }

    /** The most recall that this precision allows. */
    record MinPrecision(double minPrecision) implements Threshold {
        public MinPrecision {
            Checks.that(
                    minPrecision > 0 && minPrecision <= 1,
                    "'threshold.minPrecision' must be a number above 0 and at most 1.");
        }
    }

    /** The most precision that this recall allows. */
    record MinRecall(double minRecall) implements Threshold {
        public MinRecall {
            Checks.that(
                    minRecall > 0 && minRecall <= 1, "'threshold.minRecall' must be a number above 0 and at most 1.");
        }
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Threshold of(JsonNode json) {
        if (!json.isObject()) {
            return new At(json.asDouble(Double.NaN));
        }
        return switch (json.size() == 1 ? json.fieldNames().next() : "") {
            case "maximize" -> new Maximize(json.path("maximize").asText());
            case "minPrecision" -> new MinPrecision(json.path("minPrecision").doubleValue());
            case "minRecall" -> new MinRecall(json.path("minRecall").doubleValue());
            default ->
                throw CoppiceException.invalidRequest(
                        "'threshold' must be a number, or an object with one of 'maximize', 'minPrecision' and 'minRecall'.");
        };
    }
}
