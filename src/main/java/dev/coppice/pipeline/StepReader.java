package dev.coppice.pipeline;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Suggestions;
import dev.coppice.table.ColumnType;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Reads a step from JSON. Every error says where the fault stood, as {@code steps[2].clip.min}. */
final class StepReader extends JsonDeserializer<Step> {
    private static final List<String> STEPS = List.of(
            "derive", "select", "drop", "rename", "cast", "fillMissing", "clip", "filter", "sample", "dropMissing");
    private static final List<String> FITTED = List.of("normalize", "categorify");
    private static final List<String> WHOLE_TABLE = List.of("groupBy", "join", "sort", "distinct", "shuffle");

    @Override
    public Step deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        String place = place(parser);
        JsonNode step = context.readTree(parser);
        if (!step.isObject() || step.size() != 1) {
            throw notAStep(place);
        }
        String key = step.fieldNames().next();
        if (FITTED.contains(key) || WHOLE_TABLE.contains(key)) {
            String kind = FITTED.contains(key) ? "fitted" : "whole-table";
            throw invalid(place, "the " + kind + " step '" + key + "' is not available. Remove it.");
        }
        return read(key, step.get(key), place);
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
            case "derive" -> new Step.Derive(entries(body, place, StepReader::expression));
            case "select" -> new Step.Select(names(body, place));
            case "drop" -> new Step.Drop(names(body, place));
            case "rename" -> new Step.Rename(entries(body, place, StepReader::name));
            case "cast" -> new Step.Cast(entries(body, place, StepReader::type));
            case "filter" -> new Step.Filter(expression(body, place));
            case "fillMissing" -> {
                if (body.has("strategy")) {
                    throw invalid(place, "filling by 'strategy' is a fitted step, and not available. Give a 'value'.");
                }
                checkFields(body, place, "columns", "value");
                yield new Step.FillMissing(columns(body, place), value(body.path("value"), place + ".value"));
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
        JsonNode seed = body.path("seed");
        if (!body.path("fraction").isNumber()) {
            throw invalid(place + ".fraction", "it must be a number above 0 and at most 1.");
        }
        if (body.hasNonNull("seed") && !(seed.isIntegralNumber() && seed.canConvertToLong())) {
            throw invalid(place + ".seed", "it must be a whole number.");
        }
        return new Step.Sample(body.get("fraction").doubleValue(), seed.longValue());
    }

    private static void checkFields(JsonNode body, String place, String... known) {
        if (!body.isObject()) {
            throw invalid(place, "it must be an object with the fields " + String.join(", ", known) + ".");
        }
        body.fieldNames().forEachRemaining(field -> {
            if (!List.of(known).contains(field)) {
                throw new CoppiceException(
                        ErrorCode.INVALID_REQUEST,
                        "Unknown field '%s' in %s. %s"
                                .formatted(field, place, Suggestions.hint(field, List.of(known))));
            }
        });
    }

    private static <T> Map<String, T> entries(JsonNode body, String place, BiFunction<JsonNode, String, T> reader) {
        if (!body.isObject() || body.isEmpty()) {
            throw invalid(place, "it must be an object with an entry for each column.");
        }
        Map<String, T> entries = new LinkedHashMap<>();
        body.forEachEntry((name, value) -> entries.put(name, reader.apply(value, place + "." + name)));
        return Collections.unmodifiableMap(entries);
    }

    private static List<String> columns(JsonNode body, String place) {
        return body.hasNonNull("columns") ? names(body.get("columns"), place + ".columns") : List.of("*");
    }

    private static List<String> names(JsonNode list, String place) {
        if (list.isTextual()) {
            return List.of(name(list, place));
        }
        if (!list.isArray() || list.isEmpty()) {
            throw invalid(place, "it must be a list of one or more column names.");
        }
        return list.valueStream().map(name -> name(name, place)).toList();
    }

    private static String name(JsonNode name, String place) {
        if (!name.isTextual() || name.textValue().isBlank()) {
            throw invalid(place, "a column's name must be text, and not blank.");
        }
        return name.textValue();
    }

    private static String expression(JsonNode expression, String place) {
        if (!expression.isValueNode() || expression.isNull()) {
            throw invalid(place, "it must be an expression in a string, such as \"fare > 0\".");
        }
        return expression.asText();
    }

    private static ColumnType type(JsonNode name, String place) {
        return TypeNames.parse(name.asText(), place);
    }

    private static Object value(JsonNode value, String place) {
        if (value.isIntegralNumber() && value.canConvertToLong()) {
            return value.longValue();
        }
        if (value.isNumber() && Double.isFinite(value.doubleValue())) {
            return value.doubleValue();
        }
        if (value.isBoolean()) {
            return value.booleanValue();
        }
        if (value.isTextual()) {
            return value.textValue();
        }
        throw invalid(place, "it must be a number, a string, true or false.");
    }

    private static CoppiceException notAStep(String place) {
        return invalid(place, "a step is an object with one key, such as {\"filter\": \"fare > 0\"}.");
    }

    private static CoppiceException invalid(String place, String reason) {
        return new CoppiceException(ErrorCode.INVALID_REQUEST, "Cannot read " + place + ": " + reason);
    }
}
