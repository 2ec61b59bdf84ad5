package dev.coppice.driver.training;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.executor.training.FeatureWarnings;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.TrainPlan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The features of a model, with the categories that its training rows hold. */
record FeatureCategories(List<Feature> features, List<String> warnings) {
    static final int MAX_CATEGORIES = 100_000;

    static FeatureCategories of(TrainPlan trainPlan, Map<String, ValueCounts> counts) {
        if (trainPlan.parent() != null) {
            return frozen(trainPlan.parent(), counts);
        }
        List<Feature> features = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (Column column : trainPlan.features()) {
            ValueCounts values = trainPlan.categorical().contains(column.name()) ? counts.get(column.name()) : null;
            if (values == null) {
                features.add(new Feature(column.name(), column.type(), null));
            } else if (values.overflowed()) {
                warnings.add(tooMany(trainPlan, column));
            } else {
                long rows = values.train().values().stream()
                        .mapToLong(Long::longValue)
                        .sum();
                boolean id = rows >= FeatureWarnings.MIN_ROWS_FOR_ID
                        && values.train().size() > IdColumns.DISTINCT_SHARE * rows;
                if (id && IdColumns.isDefault(trainPlan, column)) {
                    warnings.add(IdColumns.leaveOut(trainPlan, column, IdColumns.HARDLY_REPEATS));
                    continue;
                }
                features.add(coded(
                        column,
                        values.train().keySet(),
                        trainPlan.earlierCodes().getOrDefault(column.name(), List.of())));
                if (id) {
                    warnings.add(FeatureWarnings.id(column.name()));
                }
            }
        }
        if (features.isEmpty()) {
            throw invalidData("No feature is left. " + String.join(" ", warnings));
        }
        return new FeatureCategories(features, warnings);
    }

    /** New categories follow those of earlier versions, so that a tensor of codes means the same to all of them. */
    private static Feature coded(Column column, Set<String> seen, List<String> earlier) {
        List<String> own = ValueCounting.sorted(seen, column.type());
        List<String> all =
                Stream.concat(earlier.stream(), own.stream()).distinct().toList();
        return all.size() > MAX_CATEGORIES
                ? new Feature(column.name(), column.type(), own)
                : new Feature(
                        column.name(),
                        column.type(),
                        all,
                        earlier.stream().filter(name -> !seen.contains(name)).toList());
    }

    /** New codes would change what the parent's splits mean, so its categories stay as they are. */
    private static FeatureCategories frozen(ParentVersion parent, Map<String, ValueCounts> counts) {
        List<String> warnings = new ArrayList<>();
        for (Feature feature : parent.features()) {
            ValueCounts values = counts.get(feature.name());
            if (values != null && feature.categories() != null) {
                Set<String> known = new HashSet<>(feature.categories());
                feature.retired().forEach(known::remove);
                long rows = values.train().entrySet().stream()
                        .filter(value -> !known.contains(value.getKey()))
                        .mapToLong(Map.Entry::getValue)
                        .sum();
                if (rows > 0 || values.overflowed()) {
                    warnings.add(
                            "Feature '%s' has categories that %s does not know, in %s training rows. They count as missing."
                                    .formatted(
                                            feature.name(), parent.reference(), values.overflowed() ? "many" : rows));
                }
            }
        }
        return new FeatureCategories(parent.features(), warnings);
    }

    /** A feature that the user asked for is refused; one that came by default is left out. */
    private static String tooMany(TrainPlan trainPlan, Column column) {
        String fact = "'" + column.name() + "' has more than " + MAX_CATEGORIES + " categories and looks like an id";
        if (trainPlan.request().features() != null || column.type() != ColumnType.STRING) {
            throw invalidData("Cannot train: " + fact + ". Leave it out, or derive a coarser column.");
        }
        Objectives.checkNoPositions(trainPlan.params(), column.name());
        return "Column " + fact + ", so it was left out.";
    }
}
