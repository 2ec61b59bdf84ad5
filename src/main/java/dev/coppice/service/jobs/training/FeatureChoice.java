package dev.coppice.service.jobs.training;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.training.TrainRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which columns a model learns from, and which of them are categories. */
record FeatureChoice(List<Column> features, List<String> categorical, List<String> warnings) {

    static FeatureChoice of(TrainRequest request, Plan plan, List<Column> labels) {
        List<String> warnings = new ArrayList<>();
        List<Column> features = candidates(request, plan, warnings);
        // An upper bound gives the label away as a label does.
        List<String> secrets = Stream.concat(
                        labels.stream().map(Column::name), Stream.ofNullable(request.labelUpperBound()))
                .toList();
        if (request.features() == null) {
            for (Column leak : features.stream()
                    .filter(feature -> secrets.stream().anyMatch(secret -> plan.reveals(feature.name(), secret)))
                    .toList()) {
                Objectives.checkNoPositions(requireNonNullElse(request.params(), Map.of()), leak.name());
                features.remove(leak);
                warnings.add(
                        "Column '%s' was left out: the label is computed from it, or from the same columns. Name it in 'features' to use it."
                                .formatted(leak.name()));
            }
        }
        if (features.isEmpty()) {
            throw invalidRequest(
                    ("No column is left to learn from. Name some in 'features'. " + String.join(" ", warnings))
                            .strip());
        }
        for (Column feature : features) {
            check(feature, request);
            if (labels.stream()
                    .anyMatch(label -> plan.sources(feature.name()).containsAll(plan.sources(label.name())))) {
                warnings.add("Feature '%s' is computed from the same columns as the label, so it may leak the label."
                        .formatted(feature.name()));
            }
        }
        List<Column> asCategories = named(plan, request.categorical(), "categorical");
        for (Column column : asCategories) {
            if (!features.contains(column)) {
                throw invalidRequest("'categorical' names '" + column.name() + "', which is not a feature.");
            }
            if (column.type() == ColumnType.DOUBLE || column.type() == ColumnType.TIMESTAMP) {
                throw invalidRequest(
                        "Cannot treat '%s' as categories: its type is %s. Cast it to integer or string first."
                                .formatted(column.name(), column.type()));
            }
        }
        List<Column> coded = plan.categories();
        List<String> categorical = features.stream()
                .filter(column ->
                        column.type() == ColumnType.STRING || asCategories.contains(column) || coded.contains(column))
                .map(Column::name)
                .toList();
        return new FeatureChoice(features, categorical, warnings);
    }

    /** The features of k-means, which measures distances and so takes no categories. */
    static FeatureChoice ofNumbers(TrainRequest request, Plan plan) {
        List<String> warnings = new ArrayList<>();
        List<Column> features = candidates(request, plan, warnings);
        List<Column> asCategories = new ArrayList<>(plan.categories());
        asCategories.addAll(named(plan, request.categorical(), "categorical"));
        for (Column feature : List.copyOf(features)) {
            check(feature, request);
            if (feature.type() == ColumnType.STRING || asCategories.contains(feature)) {
                String advice =
                        "k-means measures no distance between categories. Derive a boolean for each value that matters.";
                if (request.features() != null) {
                    throw invalidRequest("Cannot cluster by '" + feature.name() + "': " + advice);
                }
                features.remove(feature);
                warnings.add("Column '" + feature.name() + "' was left out: " + advice);
            }
        }
        if (features.isEmpty()) {
            throw invalidRequest(("No number or boolean is left to cluster by. " + String.join(" ", warnings)).strip());
        }
        return new FeatureChoice(features, List.of(), warnings);
    }

    private static List<Column> candidates(TrainRequest request, Plan plan, List<String> warnings) {
        List<Column> features = new ArrayList<>(
                request.features() == null
                        ? everyUsable(plan, request, warnings)
                        : named(plan, request.features(), "features"));
        features.removeAll(named(plan, request.exclude(), "exclude"));
        return features;
    }

    /** Monotone constraints by the features' own names, from those by the names that the user wrote. */
    Map<String, Object> monotone(Map<?, ?> signs) {
        Schema schema = new Schema(features);
        Map<String, Object> named = new LinkedHashMap<>();
        signs.forEach((name, sign) -> {
            String feature = schema.require(name.toString(), "params.monotone_constraints, which takes features")
                    .name();
            if (categorical.contains(feature) && !sign.equals(0)) {
                throw invalidRequest(
                        "Cannot constrain '" + feature + "' in params.monotone_constraints: categories have no order.");
            }
            if (named.put(feature, sign) != null) {
                throw invalidRequest("params.monotone_constraints names '" + feature + "' twice.");
            }
        });
        return named;
    }

    private static List<Column> everyUsable(Plan plan, TrainRequest request, List<String> warnings) {
        Set<String> reserved = Stream.of(
                        plan.holdoutColumns(),
                        request.labelNames(),
                        request.sideColumns().values())
                .flatMap(Collection::stream)
                .map(Schema::key)
                .collect(Collectors.toSet());
        List<Column> usable = new ArrayList<>();
        for (Column column : plan.output().columns()) {
            if (reserved.contains(Schema.key(column.name()))) {
                continue;
            }
            switch (column.type()) {
                case TIMESTAMP ->
                    warnings.add("Column '" + column.name() + "' is a timestamp, and was left out. Derive features"
                            + " from it, such as its hour, or name it in 'features'.");
                case UNSUPPORTED ->
                    warnings.add("Column '" + column.name() + "' has an unsupported type, and was left out.");
                case BOOLEAN, INTEGER, DOUBLE, STRING -> usable.add(column);
            }
        }
        return usable;
    }

    static List<Column> named(Plan plan, @Nullable List<String> patterns, String field) {
        return patterns == null || patterns.isEmpty() ? List.of() : plan.match(patterns, field);
    }

    private static void check(Column feature, TrainRequest request) {
        Predicate<@Nullable String> isFeature =
                name -> name != null && Schema.key(name).equals(Schema.key(feature.name()));
        if (request.labelNames().stream().anyMatch(isFeature) || isFeature.test(request.labelUpperBound())) {
            throw invalidRequest(
                    "The label '" + feature.name() + "' is among the features. Remove it, or put it in 'exclude'.");
        }
        if (isFeature.test(request.offset())) {
            throw invalidRequest("The 'offset', '" + feature.name()
                    + "', is among the features. To learn from it too, derive a copy.");
        }
        if (feature.type() == ColumnType.UNSUPPORTED) {
            throw invalidRequest("Cannot learn from '" + feature.name() + "': its type is unsupported.");
        }
    }
}
