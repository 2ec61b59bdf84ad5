package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static dev.coppice.lib.pipeline.steps.StepFields.invalid;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Suggestions;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads a step from JSON. Every error says where the fault stood, as {@code steps[2].clip.min}. */
final class StepReader extends JsonDeserializer<Step> {

    @Override
    public Step deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        String place = place(parser);
        JsonNode step = context.readTree(parser);
        JsonNode zones = step instanceof ObjectNode fields ? fields.remove(StepTimeZones.FIELD) : null;
        if (!step.isObject() || step.size() != 1) {
            throw notAStep(place);
        }
        String key = step.fieldNames().next();
        JsonNode state =
                StepFormats.mayBeFitted(key) && step.get(key) instanceof ObjectNode body ? body.remove("fitted") : null;
        Step read = StepFormats.find(key)
                .orElseThrow(() -> invalidRequest(
                        "Unknown step '%s' in %s. %s".formatted(key, place, Suggestions.hint(key, StepFormats.keys()))))
                .reader()
                .apply(step.get(key), place + "." + key);
        if (zones != null) {
            read = StepTimeZones.read(read, zones, place);
        }
        if (state == null) {
            return read;
        }

        CoppiceException foreign = invalid(place + "." + key, "'fitted' is written by jobs. Remove it.");
        if (!(read instanceof Step.Fittable fittable)
                || !state.isObject()
                || !state.valueStream().allMatch(JsonNode::isObject)) {
            throw foreign;
        }
        JavaType type =
                context.getTypeFactory().constructMapType(LinkedHashMap.class, String.class, fittable.statisticType());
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

    private static CoppiceException notAStep(String place) {
        return invalid(place, "a step is an object with one key, such as {\"filter\": \"fare > 0\"}.");
    }
}
