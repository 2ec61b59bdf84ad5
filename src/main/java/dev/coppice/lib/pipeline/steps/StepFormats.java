package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.pipeline.steps.StepFields.checkFields;
import static dev.coppice.lib.pipeline.steps.StepFields.choice;
import static dev.coppice.lib.pipeline.steps.StepFields.columns;
import static dev.coppice.lib.pipeline.steps.StepFields.entries;
import static dev.coppice.lib.pipeline.steps.StepFields.expression;
import static dev.coppice.lib.pipeline.steps.StepFields.fields;
import static dev.coppice.lib.pipeline.steps.StepFields.invalid;
import static dev.coppice.lib.pipeline.steps.StepFields.names;
import static dev.coppice.lib.pipeline.steps.StepFields.seed;
import static dev.coppice.lib.pipeline.steps.StepFields.value;
import static dev.coppice.lib.pipeline.steps.StepFields.whole;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The JSON form of every type of step. It is both the API's form and the stored one. */
public final class StepFormats {
    private static final List<StepFormat<?>> ALL = List.of(
            new StepFormat<>(
                    "derive",
                    Step.Derive.class,
                    (body, place) -> new Step.Derive(entries(body, place, StepFields::expression)),
                    Step.Derive::columns),
            new StepFormat<>(
                    "select",
                    Step.Select.class,
                    (body, place) -> new Step.Select(names(body, place)),
                    Step.Select::columns),
            new StepFormat<>(
                    "drop", Step.Drop.class, (body, place) -> new Step.Drop(names(body, place)), Step.Drop::columns),
            new StepFormat<>(
                    "rename",
                    Step.Rename.class,
                    (body, place) -> new Step.Rename(entries(body, place, StepFields::name)),
                    Step.Rename::names),
            new StepFormat<>(
                    "cast",
                    Step.Cast.class,
                    (body, place) -> new Step.Cast(entries(body, place, StepFields::type)),
                    Step.Cast::types),
            new StepFormat<>(
                    "fillMissing",
                    Step.FillMissing.class,
                    StepFormats::fillMissing,
                    step -> fields("columns", step.columns(), "value", step.value())),
            new StepFormat<>(
                    "fillMissing",
                    Step.Impute.class,
                    StepFormats::fillMissing,
                    step -> fields("columns", step.columns(), "strategy", step.strategy())),
            new StepFormat<>(
                    "clip",
                    Step.Clip.class,
                    StepFormats::clip,
                    step -> fields("columns", step.columns(), "min", step.min(), "max", step.max())),
            new StepFormat<>(
                    "apply",
                    Step.Apply.class,
                    StepFormats::apply,
                    step -> fields("columns", step.columns(), "expression", step.expression())),
            new StepFormat<>(
                    "filter",
                    Step.Filter.class,
                    (body, place) -> new Step.Filter(expression(body, place)),
                    Step.Filter::expression),
            new StepFormat<>(
                    "sample",
                    Step.Sample.class,
                    StepFormats::sample,
                    step -> fields("fraction", step.fraction(), "seed", step.seed())),
            ofColumns("dropMissing", Step.DropMissing.class, Step.DropMissing::new, Step.DropMissing::columns),
            ofColumns("normalize", Step.Normalize.class, Step.Normalize::new, Step.Normalize::columns),
            new StepFormat<>(
                    "categorify",
                    Step.Categorify.class,
                    StepFormats::categorify,
                    step -> fields(
                            "columns",
                            step.columns(),
                            "maxSize",
                            step.maxSize(),
                            "minCount",
                            step.minCount(),
                            "as",
                            step.as())),
            BucketFormats.BUCKETIZE,
            BucketFormats.QUANTILES,
            BucketFormats.HASH,
            BucketFormats.CROSS,
            KeyedFormats.LOOKUP,
            KeyedFormats.TARGET_ENCODE,
            KeyedFormats.GROUP_STATS,
            TableStepFormats.GROUP_BY,
            TableStepFormats.JOIN,
            TableStepFormats.UNION,
            TableStepFormats.WINDOW,
            TableStepFormats.SORT,
            ofColumns("distinct", Step.Distinct.class, Step.Distinct::new, Step.Distinct::columns),
            TableStepFormats.SHUFFLE);

    private StepFormats() {}

    public static List<String> keys() {
        return ALL.stream().map(StepFormat::key).distinct().toList();
    }

    public static List<Class<?>> types() {
        return ALL.stream().<Class<?>>map(StepFormat::type).toList();
    }

    /** The step's key in JSON. */
    public static String key(Step step) {
        return of(step instanceof Step.Fitted fitted ? fitted.step() : step).key();
    }

    static StepFormat<?> of(Step step) {
        return ALL.stream()
                .filter(format -> format.type().isInstance(step))
                .findFirst()
                .orElseThrow();
    }

    static boolean mayBeFitted(String key) {
        return ALL.stream()
                .anyMatch(format -> format.key().equals(key) && Step.Fittable.class.isAssignableFrom(format.type()));
    }

    static Optional<StepFormat<?>> find(String key) {
        return ALL.stream().filter(format -> format.key().equals(key)).findFirst();
    }

    /** A step whose only field is {@code columns}. */
    private static <S extends Step> StepFormat<S> ofColumns(
            String key, Class<S> type, Function<List<String>, S> make, Function<S, List<String>> columnsOf) {
        return new StepFormat<>(
                key,
                type,
                (body, place) -> {
                    checkFields(body, place, "columns");
                    return make.apply(columns(body, place));
                },
                step -> fields("columns", columnsOf.apply(step)));
    }

    private static Step fillMissing(JsonNode body, String place) {
        checkFields(body, place, "columns", "value", "strategy");
        if (body.hasNonNull("value") == body.hasNonNull("strategy")) {
            throw invalid(place, "it takes either a 'value' or a 'strategy'.");
        }
        return body.hasNonNull("value")
                ? new Step.FillMissing(columns(body, place), value(body.path("value"), place + ".value"))
                : new Step.Impute(columns(body, place), choice(body, "strategy", Step.Strategy.values(), place));
    }

    private static Step clip(JsonNode body, String place) {
        checkFields(body, place, "columns", "min", "max");
        return new Step.Clip(
                columns(body, place),
                body.hasNonNull("min") ? value(body.get("min"), place + ".min") : null,
                body.hasNonNull("max") ? value(body.get("max"), place + ".max") : null);
    }

    private static Step apply(JsonNode body, String place) {
        checkFields(body, place, "columns", "expression");
        return new Step.Apply(columns(body, place), expression(body.path("expression"), place + ".expression"));
    }

    private static Step sample(JsonNode body, String place) {
        checkFields(body, place, "fraction", "seed");

        if (!body.path("fraction").isNumber()) {
            throw invalid(place + ".fraction", "it must be a number above 0 and at most 1.");
        }

        return new Step.Sample(body.get("fraction").doubleValue(), seed(body, place));
    }

    private static Step categorify(JsonNode body, String place) {
        checkFields(body, place, "columns", "maxSize", "minCount", "as");
        return new Step.Categorify(
                names(body.path("columns"), place + ".columns"),
                (int) whole(body, "maxSize", 1, Vocabulary.MAX_SIZE, Vocabulary.MAX_SIZE, place),
                whole(body, "minCount", 1, Long.MAX_VALUE, 1, place),
                choice(body, "as", Step.Coding.values(), place));
    }
}
