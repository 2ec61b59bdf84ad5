package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.pipeline.steps.StepFields.invalid;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.pipeline.expression.ExpressionParser;
import dev.coppice.lib.pipeline.expression.TimeZoneRules;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The rules of the time zones that a step's expressions name. A job pins them as it starts, so that its workers, and
 * later its model or saved pipeline, answer alike whatever zone database their Java has.
 */
public final class StepTimeZones {
    /** It stands beside the step's own key. */
    public static final String FIELD = "timeZones";

    private static final int MAX_ZONES = 1000;

    private StepTimeZones() {}

    /** The steps with this JVM's rules for each zone that they have none for. */
    public static List<Step> pin(List<Step> steps) {
        return steps.stream().map(StepTimeZones::pin).toList();
    }

    /** The step as a request would have it. */
    public static Step unpinned(Step step) {
        return with(step, Map.of());
    }

    private static Step pin(Step step) {
        Map<String, TimeZoneRules> zones = new HashMap<>(of(step));
        expressions(step).stream()
                .flatMap(expression -> ExpressionParser.zoneNames(expression).stream())
                .forEach(name -> zones.computeIfAbsent(name, TimeZoneRules::current));
        return with(step, Map.copyOf(zones));
    }

    private static Collection<String> expressions(Step step) {
        return switch (step) {
            case Step.Derive derive -> derive.columns().values();
            case Step.Apply apply -> List.of(apply.expression());
            case Step.Filter filter -> List.of(filter.expression());
            default -> List.of();
        };
    }

    private static Map<String, TimeZoneRules> of(Step step) {
        return switch (step) {
            case Step.Derive derive -> derive.timeZones();
            case Step.Apply apply -> apply.timeZones();
            case Step.Filter filter -> filter.timeZones();
            default -> Map.of();
        };
    }

    private static Step with(Step step, Map<String, TimeZoneRules> zones) {
        return switch (step) {
            case Step.Derive derive -> new Step.Derive(derive.columns(), zones);
            case Step.Apply apply -> new Step.Apply(apply.columns(), apply.expression(), zones);
            case Step.Filter filter -> new Step.Filter(filter.expression(), zones);
            default -> step;
        };
    }

    /** The field's value, which is empty if the step has no such field. */
    static Map<String, String> write(Step step) {
        Map<String, String> texts = new TreeMap<>();
        of(step).forEach((name, rules) -> texts.put(name, rules.text()));
        return texts;
    }

    static Step read(Step step, JsonNode field, String place) {
        String fault = "it is written by jobs. Remove it, or copy it from a model as it is.";
        if (!field.isObject() || field.size() > MAX_ZONES || expressions(step).isEmpty()) {
            throw invalid(place + "." + FIELD, fault);
        }
        Map<String, TimeZoneRules> zones = new HashMap<>();
        try {
            field.forEachEntry((name, text) -> zones.put(name, new TimeZoneRules(text.asText())));
        } catch (IllegalArgumentException _) {
            throw invalid(place + "." + FIELD, fault);
        }
        return with(step, Map.copyOf(zones));
    }
}
