package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.pipeline.steps.StepFields.checkFields;
import static dev.coppice.lib.pipeline.steps.StepFields.choice;
import static dev.coppice.lib.pipeline.steps.StepFields.columns;
import static dev.coppice.lib.pipeline.steps.StepFields.entries;
import static dev.coppice.lib.pipeline.steps.StepFields.fields;
import static dev.coppice.lib.pipeline.steps.StepFields.invalid;
import static dev.coppice.lib.pipeline.steps.StepFields.names;
import static dev.coppice.lib.pipeline.steps.StepFields.seed;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON form of the whole-table steps, which {@link StepFormats} lists. */
final class TableStepFormats {
    /** Each dataset's snapshot is sent to every worker. */
    private static final int MAX_UNITED = 100;

    static final StepFormat<Step.GroupBy> GROUP_BY = new StepFormat<>(
            "groupBy",
            Step.GroupBy.class,
            TableStepFormats::groupBy,
            step -> fields("keys", step.keys(), "aggregates", step.aggregates()));
    static final StepFormat<Step.Join> JOIN =
            new StepFormat<>("join", Step.Join.class, TableStepFormats::join, TableStepFormats::joinBody);
    static final StepFormat<Step.Union> UNION = new StepFormat<>(
            "union",
            Step.Union.class,
            TableStepFormats::union,
            step -> fields(
                    "datasets",
                    step.datasets(),
                    "columns",
                    step.columns(),
                    "allowMissingColumns",
                    step.allowMissingColumns() ? true : null));
    static final StepFormat<Step.Window> WINDOW = new StepFormat<>(
            "window",
            Step.Window.class,
            TableStepFormats::window,
            step -> fields(
                    "keys",
                    ifAny(step.keys()),
                    "orderBy",
                    ifAny(step.orderBy()),
                    "descending",
                    ifAny(step.descending()),
                    "columns",
                    step.columns(),
                    "tiesByValue",
                    step.tiesByValue() ? true : null));
    static final StepFormat<Step.Sort> SORT = new StepFormat<>(
            "sort",
            Step.Sort.class,
            TableStepFormats::sort,
            step -> fields("by", step.by(), "descending", ifAny(step.descending())));
    static final StepFormat<Step.Shuffle> SHUFFLE = new StepFormat<>(
            "shuffle", Step.Shuffle.class, TableStepFormats::shuffle, step -> fields("seed", step.seed()));

    private TableStepFormats() {}

    private static Step groupBy(JsonNode body, String place) {
        checkFields(body, place, "keys", "aggregates");
        return new Step.GroupBy(
                names(body.path("keys"), place + ".keys"),
                entries(body.path("aggregates"), place + ".aggregates", StepFields::expression));
    }

    private static Step join(JsonNode body, String place) {
        checkFields(body, place, "dataset", "on", "how", "allowRepeatedKeys", "columns", "suffix");
        if (!body.path("dataset").isTextual()) {
            throw invalid(place + ".dataset", "it must be the name of a dataset.");
        }
        Map<String, String> on = new LinkedHashMap<>();
        if (body.path("on").isObject()) {
            on.putAll(entries(body.get("on"), place + ".on", StepFields::name));
        } else {
            names(body.path("on"), place + ".on").forEach(name -> on.put(name, name));
        }
        return new Step.Join(
                body.get("dataset").textValue(),
                Collections.unmodifiableMap(on),
                body.hasNonNull("how") ? choice(body, "how", Step.How.values(), place) : null,
                isTrue(body, "allowRepeatedKeys", place),
                columns(body, place),
                body.hasNonNull("suffix") ? StepFields.name(body.get("suffix"), place + ".suffix") : "_right");
    }

    private static Object joinBody(Step.Join join) {
        return fields(
                "dataset",
                join.dataset(),
                "on",
                join.on(),
                "how",
                join.how(),
                "allowRepeatedKeys",
                join.allowRepeatedKeys() ? true : null,
                "columns",
                join.columns(),
                "suffix",
                join.suffix());
    }

    private static Step sort(JsonNode body, String place) {
        if (!body.isObject()) {
            return new Step.Sort(names(body, place), List.of());
        }
        checkFields(body, place, "by", "descending");
        List<String> by = names(body.path("by"), place + ".by");
        return new Step.Sort(by, descending(body, by, place));
    }

    private static Step shuffle(JsonNode body, String place) {
        checkFields(body, place, "seed");
        return new Step.Shuffle(seed(body, place));
    }

    private static Step window(JsonNode body, String place) {
        checkFields(body, place, "keys", "orderBy", "descending", "columns", "tiesByValue");
        List<String> orderBy = namesIfAny(body, "orderBy", place);
        if (orderBy.isEmpty() && body.path("descending").booleanValue()) {
            throw invalid(place + ".descending", "it needs an 'orderBy'.");
        }
        return new Step.Window(
                namesIfAny(body, "keys", place),
                orderBy,
                descending(body, orderBy, place),
                entries(body.path("columns"), place + ".columns", StepFields::expression),
                isTrue(body, "tiesByValue", place));
    }

    private static Step union(JsonNode body, String place) {
        if (!body.isObject()) {
            return new Step.Union(datasets(body, place), List.of("*"), false);
        }
        checkFields(body, place, "datasets", "columns", "allowMissingColumns");
        return new Step.Union(
                datasets(body.path("datasets"), place + ".datasets"),
                columns(body, place),
                isTrue(body, "allowMissingColumns", place));
    }

    private static List<String> datasets(JsonNode given, String place) {
        List<JsonNode> names = given.isArray() ? given.valueStream().toList() : List.of(given);
        if (names.isEmpty() || names.size() > MAX_UNITED || !names.stream().allMatch(JsonNode::isTextual)) {
            throw invalid(place, "it must be a list of 1 to " + MAX_UNITED + " names of datasets.");
        }
        return names.stream().map(JsonNode::textValue).toList();
    }

    /** Those of {@code order} that the field {@code descending} stands for. */
    private static List<String> descending(JsonNode body, List<String> order, String place) {
        JsonNode descending = body.path("descending");
        if (!body.hasNonNull("descending") || descending.isBoolean()) {
            return descending.asBoolean() ? order : List.of();
        }
        return names(descending, place + ".descending");
    }

    private static List<String> namesIfAny(JsonNode body, String field, String place) {
        JsonNode given = body.path(field);
        return !body.hasNonNull(field) || (given.isArray() && given.isEmpty())
                ? List.of()
                : names(given, place + "." + field);
    }

    private static boolean isTrue(JsonNode body, String field, String place) {
        if (body.hasNonNull(field) && !body.path(field).isBoolean()) {
            throw invalid(place + "." + field, "it must be true or false.");
        }
        return body.path(field).asBoolean();
    }

    private static @Nullable List<String> ifAny(List<String> names) {
        return names.isEmpty() ? null : names;
    }
}
