package dev.coppice.lib.frame.keyed;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a {@link KeyedTable} a key at a time, from that key's groups. */
abstract class TableBuilder {
    /** Enough to know the files again, and few enough to show with the step. */
    private static final int FILE_MARKS = 8;

    final KeyedFit fit;
    final TableFiles files;
    private final List<TableFiles.File> served = new ArrayList<>();
    private final List<TableFiles.File> outOfFold = new ArrayList<>();
    private long ended;

    TableBuilder(KeyedFit fit, TableFiles files) {
        this.fit = fit;
        this.files = files;
    }

    abstract List<Column> columns();

    /** The folds that the rows were grouped by. */
    int folds() {
        return 1;
    }

    /** Takes a group of the present key. */
    abstract void add(GroupedRows.Row row);

    /** Writes the present key's values, and forgets its groups. The codes for a missing and an unknown key may have had none. */
    abstract void endKey();

    /** False for a group that is to be left out. */
    boolean accepts(GroupedRows.Row row) {
        return true;
    }

    @Nullable
    ColumnType time() {
        return null;
    }

    /** Ends any files of its own. */
    void finish(KeyedTable table) {}

    abstract @Nullable String warning();

    final void write(int column, @Nullable Object value) {
        served.get(column).add(value);
    }

    /** Writes a column's value. {@code without} gives it without one fold, and for {@link #folds} with them all. */
    final void writeFolds(int column, IntFunction<@Nullable Object> without) {
        write(column, without.apply(folds()));
        for (int fold = 0; fold <= folds() && !outOfFold.isEmpty(); fold++) {
            outOfFold.get(column).add(without.apply(fold));
        }
    }

    final int rows() {
        return served.getFirst().rows();
    }

    /** {@code fittedOn} is null for a table that is only read. */
    final KeyedTable build(GroupedRows groups, @Nullable Snapshot fittedOn) {
        for (Column column : columns()) {
            served.add(files.open(TableFiles.Kind.COLUMN, column.type()));
            if (fit.stage() == KeyedTable.Stage.TRAINING) {
                outOfFold.add(files.open(TableFiles.Kind.OUT_OF_FOLD, column.type()));
            }
        }
        KeyCodes codes = new KeyCodes(fit.keys(), files, groups);
        groups.forEach(row -> {
            if (accepts(row)) {
                endKeysBefore(codes.add(row));
                add(row);
            }
        });
        endKeysBefore(codes.end());
        KeyedTable table = new KeyedTable(
                files.name(),
                fit.stage(),
                codes.keys(),
                codes.combinations(),
                rows(),
                columns(),
                time(),
                fittedOn == null
                        ? List.of()
                        : fittedOn.fileMarks()
                                .sorted()
                                .limit(FILE_MARKS)
                                .boxed()
                                .toList());
        IntStream.range(0, served.size()).forEach(i -> served.get(i).finish(table.column(i)));
        IntStream.range(0, outOfFold.size()).forEach(i -> outOfFold.get(i).finish(table.outOfFold(i, folds())));
        finish(table);
        return table;
    }

    private void endKeysBefore(long code) {
        for (; ended < code; ended++) {
            endKey();
        }
    }
}
