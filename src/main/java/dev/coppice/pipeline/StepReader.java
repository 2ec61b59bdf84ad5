package dev.coppice.pipeline;

import static dev.coppice.pipeline.StepFields.checkFields;
import static dev.coppice.pipeline.StepFields.choice;
import static dev.coppice.pipeline.StepFields.columns;
import static dev.coppice.pipeline.StepFields.entries;
import static dev.coppice.pipeline.StepFields.expression;
import static dev.coppice.pipeline.StepFields.invalid;
import static dev.coppice.pipeline.StepFields.names;
import static dev.coppice.pipeline.StepFields.seed;
import static dev.coppice.pipeline.StepFields.value;
import static dev.coppice.pipeline.StepFields.whole;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Suggestions;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a step from JSON. Every error says where the fault stood, as {@code steps[2].clip.min}. */
final class StepReader extends JsonDeserializer<Step> {
    private static final List<String> STEPS = List.of(
            "derive",
            "select",
            "drop",
            "rename",
            "cast",
            "fillMissing",
            "clip",
            "filter",
            "sample",
            "dropMissing",
            "apply",
            "normalize",
            "categorify",
            "groupBy",
            "join",
            "sort",
            "distinct",
            "shuffle");

    @Override
    public Step deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        String place = place(parser);
        JsonNode step = context.readTree(parser);
        if (!step.isObject() || step.size() != 1) {
            throw notAStep(place);
        }
        String key = step.fieldNames().next();
        JsonNode state = List.of("normalize", "categorify", "fillMissing").contains(key)
                        && step.get(key) instanceof ObjectNode body
                ? body.remove("fitted")
                : null;
        Step read = read(key, step.get(key), place);
        if (state == null) {
            return read;
        }

        JavaType type = context.getTypeFactory().constructMapType(LinkedHashMap.class, String.class, Statistic.class);
        CoppiceException foreign = invalid(place + "." + key, "'fitted' is written by jobs. Remove it.");
        if (!(read instanceof Step.Fittable fittable)
                || !state.isObject()
                || !state.valueStream().allMatch(JsonNode::isObject)) {
            throw foreign;
        }
        try {
            return new Step.Fitted(
                    fittable,
                    Collections.unmodifiableMap(context.<Map<String, Statistic>>readTreeAsValue(state, type)));
        } catch (JsonMappingException _) {
            throw foreign;
        }
    }

    @Override
    public Step getNullValue(DeserializationContext context) {
        throw notAStep(place(context.getParser()));
    }

    private static String place(JsonParser parser) {
        JsonStreamContext list = parser.getParsingContext();
        if (parser.currentToken().isStructStart()) {
            list = list.getParent();
        }
        return list != null && list.inArray() ? "steps[" + list.getCurrentIndex() + "]" : "steps";
    }

    private static Step read(String key, JsonNode body, String step) {
        String place = step + "." + key;
        return switch (key) {
            case "derive" -> new Step.Derive(entries(body, place, StepFields::expression));
            case "select" -> new Step.Select(names(body, place));
            case "drop" -> new Step.Drop(names(body, place));
            case "rename" -> new Step.Rename(entries(body, place, StepFields::name));
            case "cast" -> new Step.Cast(entries(body, place, StepFields::type));
            case "filter" -> new Step.Filter(expression(body, place));
            case "fillMissing" -> {
                checkFields(body, place, "columns", "value", "strategy");
                if (body.hasNonNull("value") == body.hasNonNull("strategy")) {
                    throw invalid(place, "it takes either a 'value' or a 'strategy'.");
                }
                yield body.hasNonNull("value")
                        ? new Step.FillMissing(columns(body, place), value(body.path("value"), place + ".value"))
                        : new Step.Impute(
                                columns(body, place), choice(body, "strategy", Step.Strategy.values(), place));
            }
            case "apply" -> {
                checkFields(body, place, "columns", "expression");
                yield new Step.Apply(columns(body, place), expression(body.path("expression"), place + ".expression"));
            }
            case "normalize" -> {
                checkFields(body, place, "columns");
                yield new Step.Normalize(columns(body, place));
            }
            case "categorify" -> {
                checkFields(body, place, "columns", "maxSize", "minCount", "as");
                yield new Step.Categorify(
                        names(body.path("columns"), place + ".columns"),
                        (int) whole(body, "maxSize", 1, Vocabulary.MAX_SIZE, Vocabulary.MAX_SIZE, place),
                        whole(body, "minCount", 1, Long.MAX_VALUE, 1, place),
                        choice(body, "as", Step.Coding.values(), place));
            }
            case "groupBy" -> TableStepReader.groupBy(body, place);
            case "join" -> TableStepReader.join(body, place);
            case "sort" -> TableStepReader.sort(body, place);
            case "distinct" -> {
                checkFields(body, place, "columns");
                yield new Step.Distinct(columns(body, place));
            }
            case "shuffle" -> {
                checkFields(body, place, "seed");
                yield new Step.Shuffle(seed(body, place));
            }
            case "clip" -> {
                checkFields(body, place, "columns", "min", "max");
                yield new Step.Clip(
                        columns(body, place),
                        body.hasNonNull("min") ? value(body.get("min"), place + ".min") : null,
                        body.hasNonNull("max") ? value(body.get("max"), place + ".max") : null);
            }
            case "sample" -> sample(body, place);
            case "dropMissing" -> {
                checkFields(body, place, "columns");
                yield new Step.DropMissing(columns(body, place));
            }
            default ->
                throw new CoppiceException(
                        ErrorCode.INVALID_REQUEST,
                        "Unknown step '%s' in %s. %s".formatted(key, step, Suggestions.hint(key, STEPS)));
        };
    }

    private static Step sample(JsonNode body, String place) {
        checkFields(body, place, "fraction", "seed");

        if (!body.path("fraction").isNumber()) {
            throw invalid(place + ".fraction", "it must be a number above 0 and at most 1.");
        }

        return new Step.Sample(body.get("fraction").doubleValue(), seed(body, place));
    }

    private static CoppiceException notAStep(String place) {
        return invalid(place, "a step is an object with one key, such as {\"filter\": \"fare > 0\"}.");
    }
}
