package dev.coppice.lib.pipeline.steps;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Writes a step as an object with one key, and beside it any rules of time zones. */
final class StepWriter extends JsonSerializer<Step> {
    @Override
    public void serialize(Step step, JsonGenerator json, SerializerProvider provider) throws IOException {
        Object body = step instanceof Step.Fitted fitted
                ? withState(fitted)
                : StepFormats.of(step).write(step);
        Map<String, Object> fields = new LinkedHashMap<>(Map.of(StepFormats.key(step), body));
        Map<String, String> zones = StepTimeZones.write(step);
        if (!zones.isEmpty()) {
            fields.put(StepTimeZones.FIELD, zones);
        }
        provider.defaultSerializeValue(fields, json);
    }

    private static Map<Object, Object> withState(Step.Fitted fitted) {
        Map<Object, Object> body =
                new LinkedHashMap<>((Map<?, ?>) StepFormats.of(fitted.step()).write(fitted.step()));
        body.put("fitted", fitted.columns());
        return body;
    }
}
