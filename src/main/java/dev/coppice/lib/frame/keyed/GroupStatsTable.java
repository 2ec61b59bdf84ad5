package dev.coppice.lib.frame.keyed;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.frame.Summary;
import dev.coppice.lib.pipeline.keyed.GroupStatsStep;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The table of either pass of {@code groupStats}, from the groups that {@link GroupStatsStep} describes. */
final class GroupStatsTable extends TableBuilder {
    private final Step.GroupStats step;

    /** The present key's values, by fold. */
    private final Summary.Moments[] moments;

    private boolean empty = true;

    GroupStatsTable(KeyedFit fit, TableFiles files, Step.GroupStats step) {
        super(fit, files);
        this.step = step;
        moments = new Summary.Moments[folds()];
        Arrays.fill(moments, Summary.Moments.NONE);
    }

    @Override
    List<Column> columns() {
        return fit.stage() == KeyedTable.Stage.RANGES ? GroupStatsStep.RANGES : GroupStatsStep.columns(step);
    }

    @Override
    int folds() {
        return step.outOfFold() == null ? 1 : step.outOfFold().folds();
    }

    @Override
    void add(GroupedRows.Row row) {
        int at = fit.groups().grouped();
        long rows = row.whole(at);
        double least = row.number(at + 1);
        double most = row.number(at + 2);
        if (fit.stage() == KeyedTable.Stage.RANGES && Math.max(-least, most) > Summary.Moments.LARGEST) {
            throw invalidData(
                    "Cannot find the mean of '%s': it holds infinity, or a number too large to square. Clip it first."
                            .formatted(fit.name()));
        }
        double mean = least;
        double squares = 0;
        if (fit.columns().size() > at + 3 && most > least) {
            double scale = scale(least, most);
            double sum = sum(row, at + 3);
            mean = Math.clamp((least * rows + sum / scale) / rows, least, most);
            squares = Math.max(0, sum(row, at + 5) - sum * sum / rows) / scale / scale;
        }
        moments[(int) row.whole(at - 1)] = new Summary.Moments(rows, mean, squares, least, most);
        empty = false;
    }

    private static double sum(GroupedRows.Row row, int at) {
        return Math.scalb(KeyedFit.exactSum(row.whole(at), row.whole(at + 1)), -GroupStatsStep.UNIT_BITS);
    }

    /** A power of two, so that multiplying by it loses nothing. */
    private static double scale(double least, double most) {
        return Math.scalb(1.0, -Math.getExponent(most - least) - 1);
    }

    @Override
    void endKey() {
        if (fit.stage() == KeyedTable.Stage.RANGES) {
            Summary.Moments all = without(folds());
            write(0, all.least());
            write(1, scale(all.least(), all.most()));
        } else {
            List<Summary.Moments> byFold =
                    IntStream.rangeClosed(0, folds()).mapToObj(this::without).toList();
            for (int column = 0; column < step.stats().size(); column++) {
                Step.GroupStat stat = step.stats().get(column);
                writeFolds(column, fold -> statistic(stat, byFold.get(fold), fold));
            }
        }
        Arrays.fill(moments, Summary.Moments.NONE);
    }

    private Summary.Moments without(int left) {
        Summary.Moments others = Summary.Moments.NONE;
        for (int fold = 0; fold < folds(); fold++) {
            others = fold == left ? others : others.plus(moments[fold]);
        }
        return others;
    }

    private @Nullable Object statistic(Step.GroupStat stat, Summary.Moments of, int left) {
        return switch (stat) {
            // Scaled, or training would see smaller counts than predictions do.
            case COUNT ->
                (Object) (left == folds() ? of.rows() : Math.round((double) of.rows() * folds() / (folds() - 1)));
            case MEAN -> of.rows() == 0 ? null : (Object) of.mean();
            case DEVIATION -> of.rows() < 2 ? null : (Object) Math.sqrt(of.squares() / (of.rows() - 1));
            case MIN -> of.rows() == 0 ? null : (Object) of.least();
            case MAX -> of.rows() == 0 ? null : (Object) of.most();
        };
    }

    @Override
    @Nullable
    String warning() {
        return empty
                ? "Column '%s' has no value in the rows that its groupStats was fitted on.".formatted(fit.name())
                : null;
    }
}
