package dev.coppice.lib.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import dev.coppice.lib.dataset.OutputFormat;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.pipeline.Holdout;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Which rows a model is judged on: a random share, those that match an expression, another dataset, or each fold in turn. */
public record Validation(
        @Nullable Double fraction,
        @Nullable Long seed,
        @Nullable String groupBy,
        @Nullable String where,
        @Nullable String dataset,
        @Nullable Integer folds,
        @Nullable String timeColumn,
        @Nullable Output output) {

    public static final Validation DEFAULT = new Validation(null, null, null, null, null, null, null, null);
    public static final Validation NONE = new Validation(0.0, null, null, null, null, null, null, null);
    /** Where out-of-fold predictions are saved, the column with the number of each row's fold. */
    public static final String FOLD_COLUMN = "fold";

    private static final double DEFAULT_FRACTION = 0.1;
    private static final int MAX_FOLDS = 20;

    /** The dataset that the held-out rows are saved as. A bare name is read as one too. */
    public record Output(
            String dataset,
            @Nullable Boolean replace,
            @Nullable OutputFormat format) {
        public Output {
            Names.checked(dataset, "validation.output.dataset");
        }

        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        public static Output named(String dataset) {
            return new Output(dataset, null, null);
        }
    }

    public Validation {
        Checks.that(
                folds == null || (folds >= 2 && folds <= MAX_FOLDS),
                "'validation.folds' must be from 2 to " + MAX_FOLDS + ".");
        Checks.that(
                folds == null || (fraction == null && where == null && dataset == null),
                "'validation.folds' holds every row out in turn, so it takes no 'fraction', 'where' or 'dataset'.");
        Checks.that(
                timeColumn == null || folds != null,
                "'validation.timeColumn' needs 'folds'. To hold out one period, use 'where'.");
        Checks.that(
                timeColumn == null || (groupBy == null && seed == null),
                "'validation.timeColumn' cuts the folds by time, so it takes no 'groupBy' or 'seed'.");
        boolean random = fraction != null || seed != null || groupBy != null;
        Checks.that(
                (random ? 1 : 0) + (where != null ? 1 : 0) + (dataset != null ? 1 : 0) <= 1,
                "'validation' takes one of: 'fraction' (with 'seed' and 'groupBy'), 'where', or 'dataset'.");
        Checks.that(
                fraction == null || (fraction >= 0 && fraction < 1),
                "'validation.fraction' must be at least 0 and below 1, but is " + fraction + ".");
        Checks.that(
                output == null || (dataset == null && (fraction == null || fraction > 0)),
                "'validation.output' saves held-out rows, and this validation holds none out.");
    }

    /** Whether it says which rows, and does not leave that to the default. */
    public boolean choosesRows() {
        return fraction != null || seed != null || groupBy != null || where != null || dataset != null || folds != null;
    }

    public Validation withOutput(@Nullable Output other) {
        return new Validation(fraction, seed, groupBy, where, dataset, folds, timeColumn, other);
    }

    /** This validation with whole groups held out, if it chooses rows at random and names no groups of its own. */
    public Validation keepingGroups(String column) {
        boolean random = where == null && dataset == null && timeColumn == null && groupBy == null;
        return random ? new Validation(fraction, seed, column, null, null, folds, null, output) : this;
    }

    /** The rows of the training dataset that are held out from the model that is published. */
    public Holdout holdout() {
        if (where != null) {
            return new Holdout.Where(where);
        }
        double share = Objects.requireNonNullElse(fraction, DEFAULT_FRACTION);
        return dataset != null || folds != null || share == 0
                ? new Holdout.None()
                : new Holdout.Fraction(share, Objects.requireNonNullElse(seed, 0L), groupBy);
    }

    /** A holdout that reads the columns which this validation does, for checking them before the folds are known. */
    public Holdout anyFold() {
        Holdout.Range all = new Holdout.Range(0, Long.MAX_VALUE);
        if (timeColumn != null) {
            return new Holdout.Period(timeColumn, all);
        }
        return folds == null ? holdout() : new Holdout.Hashed(0, groupBy, all, null, Map.of());
    }
}
