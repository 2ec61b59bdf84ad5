package dev.coppice.pipeline;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a step as an object with one key. */
final class StepWriter extends JsonSerializer<Step> {
    @Override
    public void serialize(Step step, JsonGenerator json, SerializerProvider provider) throws IOException {
        Object body = switch (step) {
            case Step.Derive derive -> derive.columns();
            case Step.Select select -> select.columns();
            case Step.Drop drop -> drop.columns();
            case Step.Rename rename -> rename.names();
            case Step.Cast cast -> cast.types();
            case Step.FillMissing fill -> fields("columns", fill.columns(), "value", fill.value());
            case Step.Clip clip -> fields("columns", clip.columns(), "min", clip.min(), "max", clip.max());
            case Step.Filter filter -> filter.expression();
            case Step.Sample sample -> fields("fraction", sample.fraction(), "seed", sample.seed());
            case Step.DropMissing drop -> fields("columns", drop.columns());
        };
        provider.defaultSerializeValue(Map.of(key(step), body), json);
    }

    /** The step's key in JSON. */
    static String key(Step step) {
        return switch (step) {
            case Step.Derive _ -> "derive";
            case Step.Select _ -> "select";
            case Step.Drop _ -> "drop";
            case Step.Rename _ -> "rename";
            case Step.Cast _ -> "cast";
            case Step.FillMissing _ -> "fillMissing";
            case Step.Clip _ -> "clip";
            case Step.Filter _ -> "filter";
            case Step.Sample _ -> "sample";
            case Step.DropMissing _ -> "dropMissing";
        };
    }

    private static Map<String, Object> fields(@Nullable Object... namesAndValues) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            Object value = namesAndValues[i + 1];
            if (value != null) {
                fields.put(String.valueOf(namesAndValues[i]), value);
            }
        }
        return fields;
    }
}
