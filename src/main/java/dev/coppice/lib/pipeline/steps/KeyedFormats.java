package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.pipeline.steps.StepFields.checkFields;
import static dev.coppice.lib.pipeline.steps.StepFields.columns;
import static dev.coppice.lib.pipeline.steps.StepFields.entries;
import static dev.coppice.lib.pipeline.steps.StepFields.fields;
import static dev.coppice.lib.pipeline.steps.StepFields.invalid;
import static dev.coppice.lib.pipeline.steps.StepFields.name;
import static dev.coppice.lib.pipeline.steps.StepFields.names;
import static dev.coppice.lib.pipeline.steps.StepFields.whole;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON form of the {@link Step.Keyed} steps. */
final class KeyedFormats {
    static final StepFormat<Step.Lookup> LOOKUP =
            new StepFormat<>("lookup", Step.Lookup.class, KeyedFormats::lookup, KeyedFormats::lookupBody);

    static final StepFormat<Step.TargetEncode> TARGET_ENCODE = new StepFormat<>(
            "targetEncode", Step.TargetEncode.class, KeyedFormats::targetEncode, KeyedFormats::targetEncodeBody);

    static final StepFormat<Step.GroupStats> GROUP_STATS = new StepFormat<>(
            "groupStats", Step.GroupStats.class, KeyedFormats::groupStats, KeyedFormats::groupStatsBody);

    private static final double DEFAULT_SMOOTHING = 20;
    private static final int MAX_KEYS = 16;

    private KeyedFormats() {}

    private static Step lookup(JsonNode body, String place) {
        checkFields(body, place, "dataset", "on", "columns", "time", "allowExactMatches", "tolerance", "suffix");
        if (!body.path("dataset").isTextual()) {
            throw invalid(place + ".dataset", "it must be the name of a dataset.");
        }
        Map<String, String> on = pairs(body.path("on"), place + ".on");
        checkKeys(on.keySet(), place + ".on");
        return new Step.Lookup(
                body.get("dataset").textValue(),
                on,
                columns(body, place),
                asOf(body, place),
                requireNonNullElse(text(body, "suffix", place), "_right"));
    }

    private static @Nullable AsOf asOf(JsonNode body, String place) {
        if (!body.hasNonNull("time")) {
            if (body.hasNonNull("tolerance") || body.hasNonNull("allowExactMatches")) {
                throw invalid(place, "'tolerance' and 'allowExactMatches' are for an as-of lookup. Give it a 'time'.");
            }
            return null;
        }
        Map<String, String> time = pairs(body.get("time"), place + ".time");
        if (time.size() > 1) {
            throw invalid(place + ".time", "it must be one column, or map one to its name in the other dataset.");
        }
        Map.Entry<String, String> names = time.entrySet().iterator().next();
        Object tolerance = null;
        if (body.path("tolerance").isTextual()) {
            var _ = Durations.micros(body.get("tolerance").textValue(), place + ".tolerance");
            tolerance = body.get("tolerance").textValue();
        } else if (body.hasNonNull("tolerance")) {
            tolerance = whole(body, "tolerance", 0, Long.MAX_VALUE, 0, place);
        }
        return new AsOf(names.getKey(), names.getValue(), flag(body, "allowExactMatches", place), tolerance);
    }

    private static Object lookupBody(Step.Lookup step) {
        Map<String, Object> body =
                fields("dataset", step.dataset(), "on", step.on(), "columns", step.columns(), "suffix", step.suffix());
        AsOf asOf = step.asOf();
        if (asOf != null) {
            body.putAll(fields(
                    "time", Map.of(asOf.column(), asOf.there()),
                    "allowExactMatches", asOf.allowExactMatches(),
                    "tolerance", asOf.tolerance()));
        }
        return body;
    }

    private static Step targetEncode(JsonNode body, String place) {
        checkFields(body, place, "columns", "label", "perClass", "smoothing", "suffix", "folds", "seed", "groupBy");
        double smoothing = body.hasNonNull("smoothing") ? body.get("smoothing").doubleValue() : DEFAULT_SMOOTHING;
        if ((body.hasNonNull("smoothing") && !body.get("smoothing").isNumber())
                || !(smoothing >= 0 && smoothing <= 1e12)) {
            throw invalid(place + ".smoothing", "it must be a number of rows, from 0 to 1e12.");
        }
        return new Step.TargetEncode(
                names(body.path("columns"), place + ".columns"),
                text(body, "label", place),
                flag(body, "perClass", place),
                smoothing,
                text(body, "suffix", place),
                outOfFold(body, place));
    }

    private static Object targetEncodeBody(Step.TargetEncode step) {
        return with(
                step.outOfFold(),
                fields(
                        "columns",
                        step.columns(),
                        "label",
                        step.label(),
                        "perClass",
                        step.perClass() ? true : null,
                        "smoothing",
                        step.smoothing(),
                        "suffix",
                        step.suffix()));
    }

    private static Step groupStats(JsonNode body, String place) {
        checkFields(body, place, "keys", "column", "stats", "prefix", "folds", "seed", "groupBy");
        List<String> keys = names(body.path("keys"), place + ".keys");
        checkKeys(keys, place + ".keys");
        String column = text(body, "column", place);
        List<Step.GroupStat> possible =
                column == null ? List.of(Step.GroupStat.COUNT) : List.of(Step.GroupStat.values());
        List<Step.GroupStat> stats = !body.hasNonNull("stats")
                ? possible
                : names(body.get("stats"), place + ".stats").stream()
                        .map(word -> possible.stream()
                                .filter(stat -> stat.toString().equals(word))
                                .findFirst()
                                .orElseThrow(() -> invalid(
                                        place + ".stats",
                                        "'%s' is not among %s%s."
                                                .formatted(
                                                        word,
                                                        possible,
                                                        column == null ? ", and the others need a 'column'" : ""))))
                        .distinct()
                        .toList();
        return new Step.GroupStats(
                keys,
                column,
                stats,
                requireNonNullElse(
                        text(body, "prefix", place),
                        (column == null ? "" : column + "_") + "by_" + String.join("_", keys) + "_"),
                Stream.of("folds", "seed", "groupBy").anyMatch(body::hasNonNull) ? outOfFold(body, place) : null);
    }

    private static Object groupStatsBody(Step.GroupStats step) {
        return with(
                step.outOfFold(),
                fields(
                        "keys",
                        step.keys(),
                        "column",
                        step.column(),
                        "stats",
                        step.stats().stream().map(Step.GroupStat::toString).toList(),
                        "prefix",
                        step.prefix()));
    }

    private static OutOfFold outOfFold(JsonNode body, String place) {
        return new OutOfFold(
                (int) whole(body, "folds", 2, OutOfFold.MAX_FOLDS, OutOfFold.DEFAULT.folds(), place),
                StepFields.seed(body, place),
                text(body, "groupBy", place));
    }

    private static Object with(@Nullable OutOfFold folds, Map<String, Object> body) {
        if (folds != null) {
            body.putAll(fields("folds", folds.folds(), "seed", folds.seed(), "groupBy", folds.groupBy()));
        }
        return body;
    }

    /** Columns, each with its name in another dataset: from a name, a list or a map. */
    static Map<String, String> pairs(JsonNode given, String place) {
        if (given.isObject()) {
            return entries(given, place, StepFields::name);
        }
        Map<String, String> same = new LinkedHashMap<>();
        names(given, place).forEach(name -> same.put(name, name));
        return Collections.unmodifiableMap(same);
    }

    private static void checkKeys(Collection<String> keys, String place) {
        if (keys.size() > MAX_KEYS) {
            throw invalid(place, "it may name at most " + MAX_KEYS + " columns.");
        }
    }

    private static @Nullable String text(JsonNode body, String field, String place) {
        return body.hasNonNull(field) ? name(body.get(field), place + "." + field) : null;
    }

    private static boolean flag(JsonNode body, String field, String place) {
        if (body.hasNonNull(field) && !body.get(field).isBoolean()) {
            throw invalid(place + "." + field, "it must be true or false.");
        }
        return body.path(field).asBoolean();
    }
}
