package dev.coppice.driver.training;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.executor.training.FeatureWarnings;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.training.TrainPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the ids and saved indexes among the default features, from their names and the dataset's first rows. */
final class IdColumns {

    static final double DISTINCT_SHARE = 0.9;
    static final String HARDLY_REPEATS = "its values hardly repeat, as an id's do";

    private static final int SAMPLE_ROWS = 10_000;
    private static final int SAMPLE_CELLS = 1 << 20;

    /** Quantities of eight digits or more seldom all have one length. */
    private static final long LONG_ID = 10_000_000;

    private static final Pattern ID_NAME = Pattern.compile(
            "(?i:(.*[_ .-])?(id|key|uuid|guid|idx)|index|level_0|row([_ ]?(id|no|num|number))?)|.*[a-z]I[dD]|(?i:id)[_ ].*");

    /** What pandas, R and Dask call an index that has no name. */
    private static final Pattern INDEX_NAME =
            Pattern.compile("|Unnamed: \\d+(\\.\\d+)?|__index_level_\\d+__|__null_dask_index__");

    private IdColumns() {}

    /** The task without them. Columns of categories are also judged later, by their counts over all rows. */
    static TrainPlan leaveOut(TrainPlan trainPlan, List<Step> steps, DatasetInspector inspector) {
        if (trainPlan.request().features() != null || trainPlan.parent() != null) {
            return trainPlan;
        }
        Plan plan = Plan.compile(trainPlan.snapshot().schema(), steps, trainPlan.holdout());
        Map<String, String> reasons = new LinkedHashMap<>();
        List<Column> sampled = new ArrayList<>();
        for (Column feature : trainPlan.features()) {
            Set<String> raw = plan.sources(feature.name());
            if (!isDefault(trainPlan, feature)
                    || plan.isLearntByKey(feature.name())
                    || !raw.equals(Set.of(feature.name()))) {
                continue;
            }
            ColumnType type = trainPlan
                    .snapshot()
                    .schema()
                    .require(feature.name(), "the dataset")
                    .type();
            if (isSavedIndex(trainPlan.snapshot(), feature.name()) && type == ColumnType.INTEGER) {
                reasons.put(feature.name(), leaveOut(trainPlan, feature, "it is the saved index of a data frame"));
            } else if (type == ColumnType.INTEGER
                    || (type == ColumnType.STRING && isNamedLikeId(trainPlan.snapshot(), feature.name()))) {
                sampled.add(feature);
            }
        }
        head(trainPlan.snapshot(), sampled, inspector).ifPresent(head -> {
            for (Column feature : sampled) {
                Values values = head.columns().get(head.schema().indexOf(feature.name()));
                reason(isNamedLikeId(trainPlan.snapshot(), feature.name()), values, head.rows())
                        .ifPresent(reason -> reasons.put(feature.name(), leaveOut(trainPlan, feature, reason)));
            }
        });
        if (reasons.size()
                == trainPlan
                        .features()
                        .size()) { // With nothing else to learn from, a column that only counts the rows is meant as a
            // feature, such as a day's number.
            sampled.stream()
                    .filter(feature -> !isNamedLikeId(trainPlan.snapshot(), feature.name()))
                    .forEach(feature -> reasons.remove(feature.name()));
        }
        if (reasons.size() == trainPlan.features().size()) {
            throw invalidData("No feature is left. " + String.join(" ", reasons.values()));
        }
        return trainPlan.without(reasons);
    }

    /**
     * The first rows, or empty if they cannot be read here. The job's own pass then reports the error, or reads them
     * on a GPU.
     */
    private static Optional<Batch> head(Snapshot snapshot, List<Column> columns, DatasetInspector inspector) {
        try {
            return columns.isEmpty()
                    ? Optional.empty()
                    : Optional.of(inspector.head(
                            snapshot,
                            columns.stream().map(Column::name).toList(),
                            Math.min(SAMPLE_ROWS, SAMPLE_CELLS / columns.size())));
        } catch (CoppiceException e) {
            if (e.code() == ErrorCode.INVALID_DATA) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static Optional<String> reason(boolean namedLikeId, Values values, int rows) {
        List<?> present = IntStream.range(0, rows)
                .filter(row -> !values.isMissing(row))
                .mapToObj(row -> values instanceof Values.Longs longs
                        ? (Object) longs.values()[row]
                        : ((Values.Strings) values).values()[row])
                .toList();
        long distinct = present.stream().distinct().count();
        if (namedLikeId && present.size() > 1 && distinct > DISTINCT_SHARE * present.size()) {
            return Optional.of(HARDLY_REPEATS);
        }
        if (values instanceof Values.Longs
                && distinct >= FeatureWarnings.MIN_ROWS_FOR_ID
                && distinct == present.size()) {
            LongSummaryStatistics range =
                    present.stream().mapToLong(Long.class::cast).summaryStatistics();
            if (range.getMax() - range.getMin() == distinct - 1) {
                return Optional.of("it numbers the rows");
            }
            if (range.getMin() >= LONG_ID
                    && Long.toString(range.getMin()).length()
                            == Long.toString(range.getMax()).length()) {
                return Optional.of("its values are long numbers that never repeat, as an id's are");
            }
        }
        return Optional.empty();
    }

    private static boolean isNamedLikeId(Snapshot snapshot, String column) {
        return ID_NAME.matcher(column).matches() || isSavedIndex(snapshot, column);
    }

    private static boolean isSavedIndex(Snapshot snapshot, String column) {
        return snapshot.layouts().stream()
                .filter(layout -> layout.dialect() == null || layout.dialect().header())
                .flatMap(layout -> layout.columns().stream())
                .anyMatch(field -> field.column().equals(column)
                        && INDEX_NAME.matcher(field.name().strip()).matches());
    }

    /** Whether a column is a feature only because the request named none. */
    static boolean isDefault(TrainPlan trainPlan, Column column) {
        Stream<?> named = Stream.concat(
                requireNonNullElse(trainPlan.request().categorical(), List.<String>of()).stream(),
                trainPlan.params().get("monotone_constraints") instanceof Map<?, ?> signs
                        ? signs.keySet().stream()
                        : Stream.empty());
        return trainPlan.request().features() == null
                && named.noneMatch(name -> Schema.key(name.toString()).equals(Schema.key(column.name())));
    }

    /** The warning that says why a column is no feature. */
    static String leaveOut(TrainPlan trainPlan, Column column, String reason) {
        Objectives.checkNoPositions(trainPlan.params(), column.name());
        return "Column '%s' was left out: %s. Name it in 'features' to use it.".formatted(column.name(), reason);
    }
}
