package dev.coppice.lib.frame.keyed;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.keyed.TargetEncodeStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The table of one column of {@code targetEncode}, from the groups that {@link TargetEncodeStep} describes. */
final class TargetTable extends TableBuilder {
    private static final int MAX_CLASSES = 100;
    private static final double LARGEST_LABEL = 1e18;

    /** The exact sums of a label of numbers: two parts of its whole number, and two of its fraction. */
    private static final int PARTS = 4;

    private final Step.TargetEncode step;
    private final boolean byClass;

    /** The index of each class, in their order. */
    private final Map<Object, Integer> classes = new HashMap<>();

    private final List<Column> columns;

    /** For each fold and last for all: the number of rows, and then the rows of each class or the label's parts. */
    private final long[][] sums;

    /** By column, and then by the fold that is left out: the mean over all keys. */
    private final double[][] priors;

    private final boolean empty;

    TargetTable(KeyedFit fit, TableFiles files, Step.TargetEncode step, GroupedRows groups) {
        super(fit, files);
        this.step = step;
        byClass = fit.groups().grouped() == 3;
        columns = byClass ? classColumns(groups) : List.of(new Column("mean", DOUBLE));
        sums = new long[folds() + 1][1 + (byClass ? classes.size() : PARTS)];
        groups.forEach(byClass ? List.of(1, 2) : List.of(1), row -> add(row, 0));
        priors = new double[columns.size()][folds() + 1];
        for (int column = 0; column < columns.size(); column++) {
            for (int fold = 0; fold <= folds(); fold++) {
                priors[column][fold] = labels(column, fold) / without(fold, 0);
            }
        }
        empty = sums[folds()][0] == 0;
        clear();
    }

    /** Of two classes, the share of the second says it all. */
    private List<Column> classColumns(GroupedRows groups) {
        List<Column> found = new ArrayList<>();
        Set<String> names = new HashSet<>();
        groups.forEach(List.of(2), row -> {
            String name = requireNonNull(row.text(0, fit.columns().get(2).type()));
            if (found.size() == MAX_CLASSES) {
                throw refused("has more than " + MAX_CLASSES
                        + " classes, and each would be a column. If it is a quantity, cast it to a number");
            }
            if (!names.add(Schema.key(name))) {
                throw refused("has the class '" + name
                        + "' in several spellings, whose columns would have one name. Apply lower() and trim() to it");
            }
            classes.put(requireNonNull(row.value(0)), found.size());
            found.add(new Column(name, DOUBLE));
        });
        if (found.isEmpty()) {
            throw refused("is missing in every row that reaches the step");
        }
        return found.size() == 2 ? List.of(found.getLast()) : found;
    }

    @Override
    List<Column> columns() {
        return columns;
    }

    @Override
    int folds() {
        return step.outOfFold().folds();
    }

    @Override
    void add(GroupedRows.Row row) {
        add(row, 1);
    }

    /** {@code at} is the column of the fold. */
    private void add(GroupedRows.Row row, int at) {
        int fold = (int) row.whole(at);
        if (byClass) {
            count(fold, 0, row.whole(at + 2));
            count(fold, 1 + requireNonNull(classes.get(row.value(at + 1))), row.whole(at + 2));
            return;
        }
        int folded = fit.groups().folds().size();
        if (folded > 1 + PARTS && row.number(at + folded) > LARGEST_LABEL) {
            throw refused("is infinite or beyond ±1e18 in some rows. Clip it first");
        }
        for (int i = 0; i < folded && i <= PARTS; i++) {
            count(fold, i, row.whole(at + 1 + i));
        }
    }

    private void count(int fold, int sum, long more) {
        sums[fold][sum] = Math.addExact(sums[fold][sum], more);
        sums[folds()][sum] = Math.addExact(sums[folds()][sum], more);
    }

    @Override
    void endKey() {
        for (int i = 0; i < columns.size(); i++) {
            int column = i;
            writeFolds(column, fold -> {
                long rows = without(fold, 0);
                double prior = priors[column][fold];
                return rows == 0
                        ? prior
                        : (labels(column, fold) + step.smoothing() * prior) / (rows + step.smoothing());
            });
        }
        clear();
    }

    /** The sum of the labels, or the rows of the column's class. */
    private double labels(int column, int fold) {
        if (byClass) {
            return (double) without(fold, 1 + classes.size() - columns.size() + column);
        }
        return KeyedFit.exactSum(without(fold, 1), without(fold, 2))
                + Math.scalb(KeyedFit.exactSum(without(fold, 3), without(fold, 4)), -TargetEncodeStep.FRACTION_BITS);
    }

    private long without(int fold, int sum) {
        return sums[folds()][sum] - (fold == folds() ? 0 : sums[fold][sum]);
    }

    private void clear() {
        for (long[] fold : sums) {
            Arrays.fill(fold, 0);
        }
    }

    @Override
    @Nullable
    String warning() {
        return empty
                ? "No training row has the label '%s', so the encoding of '%s' is missing."
                        .formatted(step.label(), fit.name())
                : null;
    }

    private CoppiceException refused(String reason) {
        return invalidData("Cannot encode '%s': the label '%s' %s.".formatted(fit.name(), step.label(), reason));
    }
}
