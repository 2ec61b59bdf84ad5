package dev.coppice.lib.pipeline.steps;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.coppice.lib.pipeline.expression.TimeZoneRules;
import dev.coppice.lib.table.ColumnType;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One step of a pipeline, as the user wrote it; {@code Plan} checks it against the columns. Column lists take globs.
 * A value is a {@code Long}, {@code Double}, {@code Boolean} or {@code String}.
 */
@JsonSerialize(using = StepWriter.class)
@JsonDeserialize(using = StepReader.class)
public sealed interface Step {
    /**
     * Adds or replaces columns, each from an expression. Entries may use each other in any order, and an entry's own
     * name means its old value.
     *
     * <pre>{@code {"derive": {"day": "isodow(pickup)", "weekend": "day >= 6"}}}</pre>
     */
    record Derive(Map<String, String> columns, Map<String, TimeZoneRules> timeZones) implements Step {
        public Derive(Map<String, String> columns) {
            this(columns, Map.of());
        }
    }

    /**
     * Keeps these columns, in this order.
     *
     * <pre>{@code {"select": ["fare", "pickup_*"]}}</pre>
     */
    record Select(List<String> columns) implements Step {}

    /**
     * Removes these columns.
     *
     * <pre>{@code {"drop": ["trip_id"]}}</pre>
     */
    record Drop(List<String> columns) implements Step {}

    /**
     * Renames columns, all at once, so two may swap.
     *
     * <pre>{@code {"rename": {"fare_amt": "fare"}}}</pre>
     */
    record Rename(Map<String, String> names) implements Step {}

    /**
     * Changes the types of columns, as {@code CAST} does. The keys may be globs.
     *
     * <pre>{@code {"cast": {"zip": "string"}}}</pre>
     */
    record Cast(Map<String, ColumnType> types) implements Step {}

    /**
     * Replaces missing values by {@code value}, read as each column's type. A fraction makes an integer column a
     * double.
     *
     * <pre>{@code {"fillMissing": {"columns": ["passengers"], "value": 1}}}</pre>
     */
    record FillMissing(List<String> columns, Object value) implements Step {}

    /**
     * Bounds numbers or timestamps. Either bound may be left out, and a missing value stays missing.
     *
     * <pre>{@code {"clip": {"columns": ["distance"], "min": 0, "max": 100}}}</pre>
     */
    record Clip(
            List<String> columns,
            @Nullable Object min,
            @Nullable Object max) implements Step {}

    /** A step that only leaves rows out, and so is skipped when a model predicts. */
    sealed interface RowChoosing extends Step {}

    /**
     * Keeps the rows for which the expression is true.
     *
     * <pre>{@code {"filter": "fare > 0"}}</pre>
     */
    record Filter(String expression, Map<String, TimeZoneRules> timeZones) implements RowChoosing {
        public Filter(String expression) {
            this(expression, Map.of());
        }
    }

    /**
     * Keeps about that share of the rows. {@code seed} is 0 by default.
     *
     * <pre>{@code {"sample": {"fraction": 0.1, "seed": 7}}}</pre>
     */
    record Sample(double fraction, long seed) implements RowChoosing {}

    /**
     * Drops each row in which any of the columns is missing.
     *
     * <pre>{@code {"dropMissing": {"columns": ["fare"]}}}</pre>
     */
    record DropMissing(List<String> columns) implements RowChoosing {}

    /**
     * Replaces each column by an expression in which {@code _} is that column. Other names mean the values before the
     * step.
     *
     * <pre>{@code {"apply": {"columns": ["I*"], "expression": "nullif(_, -1)"}}}</pre>
     */
    record Apply(List<String> columns, String expression, Map<String, TimeZoneRules> timeZones) implements Step {
        public Apply(List<String> columns, String expression) {
            this(columns, expression, Map.of());
        }
    }

    /** A step that needs a {@link Statistic} of each of its columns before it can run. */
    sealed interface Fittable extends Step {
        List<String> columns();

        /** What it learns of each column. A stored statistic is read as this type. */
        Class<? extends Statistic> statisticType();
    }

    /**
     * Subtracts each column's mean, and divides by its sample deviation unless that is 0.
     *
     * <pre>{@code {"normalize": {"columns": ["distance"]}}}</pre>
     */
    record Normalize(List<String> columns) implements Fittable {
        @Override
        public Class<Statistic.Scale> statisticType() {
            return Statistic.Scale.class;
        }
    }

    /**
     * Replaces missing values by the column's {@code mean} or its exact {@code median}. The columns become doubles.
     *
     * <pre>{@code {"fillMissing": {"columns": ["passengers"], "strategy": "median"}}}</pre>
     */
    record Impute(List<String> columns, Strategy strategy) implements Fittable {
        @Override
        public Class<Statistic.Fill> statisticType() {
            return Statistic.Fill.class;
        }
    }

    enum Strategy {
        MEAN,
        MEDIAN
    }

    /**
     * Replaces values by integer codes. It keeps the {@code maxSize} commonest values among those in {@code minCount}
     * rows or more. {@code columns} is required.
     *
     * <pre>{@code {"categorify": {"columns": ["vendor"], "minCount": 15, "as": "category"}}}</pre>
     */
    record Categorify(List<String> columns, int maxSize, long minCount, Coding as) implements Fittable {
        @Override
        public Class<Statistic.Codes> statisticType() {
            return Statistic.Codes.class;
        }
    }

    /**
     * Replaces numbers by how many of the ascending {@code bounds} they have reached, so the buckets count from 0 and a
     * bound starts its own. {@code columns} is required, and {@code as} is as for {@code categorify}.
     *
     * <pre>{@code {"bucketize": {"columns": ["distance"], "bounds": [1, 2.5, 10]}}}</pre>
     */
    record Bucketize(List<String> columns, List<Double> bounds, Coding as) implements Step {}

    /**
     * Fits bounds that give up to so many buckets about equal numbers of rows. They are exact values of the column. Equal
     * values share a bucket, so there may be fewer, and none is empty.
     *
     * <pre>{@code {"bucketize": {"columns": ["distance"], "quantiles": 10}}}</pre>
     */
    record Quantiles(List<String> columns, int quantiles, Coding as) implements Fittable {
        @Override
        public Class<Statistic.Bounds> statisticType() {
            return Statistic.Bounds.class;
        }
    }

    /**
     * Replaces values by a hash of them, from 0 to below {@code buckets}. It learns nothing, so a new value has a bucket
     * too. A whole number has the same as an integer, a double or a string. {@code columns} is required, {@code seed} is
     * 0 by default, and {@code as} is as for {@code categorify}.
     *
     * <pre>{@code {"hash": {"columns": ["vendor"], "buckets": 1000, "as": "category"}}}</pre>
     */
    record Hash(List<String> columns, int buckets, long seed, Coding as) implements Step {}

    /**
     * Adds a string that joins the values of two or more columns, as in {@code VTS|2}, and is missing if one is. Its
     * {@code name} is by default theirs, as in {@code vendor_x_passengers}. A bare list is read as {@code columns}.
     *
     * <pre>{@code {"cross": {"columns": ["vendor", "passengers"]}}}</pre>
     */
    record Cross(List<String> columns, @Nullable String name) implements Step {}

    /** What a model takes a code for. */
    enum Coding {
        NUMBER,
        CATEGORY
    }

    /** A step that keeps a table by key, and may give several columns. */
    sealed interface Keyed extends Fittable {
        @Override
        default Class<KeyedTable> statisticType() {
            return KeyedTable.class;
        }
    }

    /**
     * Adds the {@code columns} of the row of another {@code dataset} that has the same key, or missing values if there is
     * none. {@code on} lists the key columns, or maps each to its name there. With {@code time}, it takes the key's last
     * row before that time: at that time too with {@code allowExactMatches}, and no older than {@code tolerance}. A name
     * that is taken gets {@code suffix}, by default {@code _right}.
     *
     * <pre>{@code {"lookup": {"dataset": "customers", "on": "customer", "columns": ["segment"]}}}</pre>
     */
    record Lookup(
            String dataset,
            Map<String, String> on,
            List<String> columns,
            @Nullable AsOf asOf,
            String suffix) implements Keyed {}

    /**
     * Replaces each value by the mean {@code label} of its rows, drawn toward the mean of all rows as if by
     * {@code smoothing} more of them, by default 20. Training rows get the mean of the other {@code folds}, by default 5.
     * The label is the job's unless one is given. With a {@code suffix} the columns stay, beside their encodings.
     *
     * <pre>{@code {"targetEncode": {"columns": ["zone"], "smoothing": 20}}}</pre>
     */
    record TargetEncode(
            List<String> columns,
            @Nullable String label,
            boolean perClass,
            double smoothing,
            @Nullable String suffix,
            OutOfFold outOfFold)
            implements Keyed {
        /** This step for a label, unless it has its own. */
        public TargetEncode orFor(@Nullable String other, boolean classes) {
            return label == null
                    ? new TargetEncode(columns, other, perClass || classes, smoothing, suffix, outOfFold)
                    : this;
        }
    }

    /**
     * Adds the {@code count}, {@code mean}, {@code deviation}, {@code min} and {@code max} of a {@code column} over the
     * rows that have the same {@code keys}, or those of them in {@code stats}. Their names start with {@code prefix}, which
     * here is {@code distance_by_vendor_} by default. With no column, it counts the rows.
     *
     * <pre>{@code {"groupStats": {"keys": ["vendor"], "column": "distance", "stats": ["mean", "max"]}}}</pre>
     */
    record GroupStats(
            List<String> keys,
            @Nullable String column,
            List<GroupStat> stats,
            String prefix,
            @Nullable OutOfFold outOfFold)
            implements Keyed {
        @Override
        public List<String> columns() {
            return column == null ? List.of() : List.of(column);
        }

        /** This step with these folds, unless it has its own. */
        public GroupStats orWith(@Nullable OutOfFold folds) {
            return outOfFold == null ? new GroupStats(keys, column, stats, prefix, folds) : this;
        }
    }

    enum GroupStat {
        COUNT,
        MEAN,
        DEVIATION,
        MIN,
        MAX;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The steps as they are shipped: without what they give only to their own training rows. */
    static List<Step> forServing(List<Step> steps) {
        return steps.stream()
                .map(step -> step instanceof Fitted fitted ? fitted.forServing() : step)
                .toList();
    }

    /** A step with its state, by column. Jobs make these; a request cannot. */
    record Fitted(Fittable step, Map<String, Statistic> columns) implements Step {
        Fitted forServing() {
            Map<String, Statistic> served = new LinkedHashMap<>(columns);
            served.replaceAll((_, statistic) -> statistic.forServing());
            return new Fitted(step, Collections.unmodifiableMap(served));
        }
    }

    /** A step that needs all rows at once. */
    sealed interface WholeTable extends Step {
        /** The other datasets that it reads. */
        default List<String> datasets() {
            return List.of();
        }
    }

    /**
     * Gives one row for each key, of which missing is one. An aggregate is {@code sum(x)}, {@code mean(x)},
     * {@code min(x)}, {@code max(x)}, {@code count(*)}, {@code count(x)} or {@code count(DISTINCT x)}, where {@code x}
     * is any expression.
     *
     * <pre>{@code {"groupBy": {"keys": ["vendor"], "aggregates": {"total": "sum(fare)"}}}}</pre>
     */
    record GroupBy(List<String> keys, Map<String, String> aggregates) implements WholeTable {}

    /**
     * Adds the {@code columns} of another dataset's rows that have the same keys. {@code on} lists the keys, or maps
     * each to its name there. A row that matches none fails the job, unless {@code how} is {@code inner}, which drops
     * it, or {@code left}, which keeps it. So does a row that matches several, unless {@code allowRepeatedKeys} is
     * true. A name that is taken gets {@code suffix}, by default {@code _right}.
     *
     * <pre>{@code {"join": {"dataset": "vendors", "on": "vendor", "how": "left"}}}</pre>
     */
    record Join(
            String dataset,
            Map<String, String> on,
            @Nullable How how,
            boolean allowRepeatedKeys,
            List<String> columns,
            String suffix)
            implements WholeTable {
        @Override
        public List<String> datasets() {
            return List.of(dataset);
        }
    }

    enum How {
        INNER,
        LEFT
    }

    /**
     * Sorts the rows, stably and with missing values last. {@code descending} is {@code true}, or some of {@code by}.
     * A bare list of columns is read as {@code by}.
     *
     * <pre>{@code {"sort": {"by": ["fare"], "descending": true}}}</pre>
     */
    record Sort(List<String> by, List<String> descending) implements WholeTable {}

    /**
     * Keeps the first of the rows that agree in these columns.
     *
     * <pre>{@code {"distinct": {"columns": ["pickup", "vendor"]}}}</pre>
     */
    record Distinct(List<String> columns) implements WholeTable {}

    /**
     * Puts the rows in a random order.
     *
     * <pre>{@code {"shuffle": {"seed": 1}}}</pre>
     */
    record Shuffle(long seed) implements WholeTable {}

    /**
     * Adds or replaces {@code columns}, each computed from the rows that have the same {@code keys}, in the order of
     * {@code orderBy}: lags, ranks, and cumulative or rolling aggregates. {@code descending} is {@code true}, or some of
     * {@code orderBy}. Rows that tie keep the dataset's order, unless {@code tiesByValue} is true.
     *
     * <pre>{@code {"window": {"keys": ["vendor"], "orderBy": ["pickup"], "columns": {"last_fare": "lag(fare)"}}}}</pre>
     */
    record Window(
            List<String> keys,
            List<String> orderBy,
            List<String> descending,
            Map<String, String> columns,
            boolean tiesByValue)
            implements WholeTable {}

    /**
     * Appends the rows of other {@code datasets}, and keeps these {@code columns}, matched by name. A column that some
     * lack fails the job, unless {@code allowMissingColumns} is true. A bare list is read as {@code datasets}.
     *
     * <pre>{@code {"union": {"datasets": ["trips-2015", "trips-2016"], "allowMissingColumns": true}}}</pre>
     */
    record Union(List<String> datasets, List<String> columns, boolean allowMissingColumns) implements WholeTable {}
}
