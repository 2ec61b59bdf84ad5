package dev.coppice.lib.frame.window;

import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.WindowFunction;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Values;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;

/** Runs a {@code window} step in one pass over sorted rows, in constant memory whatever the size of a key or a frame. For one thread at a time. */
public final class SpilledWindow implements AutoCloseable {
    private static final int BATCH_ROWS = 2048;

    private final TableOperation.Window window;
    private final MappedFiles files;
    private List<MappedColumn> columns = List.of();
    private long rows;

    /** The files are left for {@code scratch} to delete. */
    public SpilledWindow(TableOperation.Window window, ScratchFiles scratch) {
        this.window = window;
        files = new MappedFiles(scratch);
    }

    /** Takes the side's columns, sorted by the keys, the order and the tie-breakers. */
    public void add(Batch batch) {
        if (columns.isEmpty()) {
            columns = batch.schema().columns().stream()
                    .map(column -> new MappedColumn(column.type(), files))
                    .toList();
        }
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).append(batch.columns().get(i), batch.rows());
        }
        rows += batch.rows();
    }

    /** The step's rows, once all have been added. They are computed as they are asked for. */
    public Iterator<Batch> output() {
        if (rows == 0) {
            return Collections.emptyIterator();
        }
        columns.forEach(MappedColumn::map);
        WindowCursor cursor = new WindowCursor(window, columns, rows);
        List<RowFunction> functions =
                window.functions().stream().map(each -> compile(each, cursor)).toList();
        return LongStream.iterate(rows, left -> left > 0, left -> left - BATCH_ROWS)
                .mapToObj(left -> next(cursor, functions, (int) Math.min(BATCH_ROWS, left)))
                .iterator();
    }

    private Batch next(WindowCursor cursor, List<RowFunction> functions, int count) {
        List<Values> values = window.output().columns().stream()
                .map(column -> Values.missing(column.type(), count))
                .toList();
        for (int at = 0; at < count; at++) {
            cursor.next();
            for (int i = 0; i < functions.size(); i++) {
                functions.get(i).write(values.get(i), at);
            }
        }
        return new Batch(window.output(), values, count);
    }

    private RowFunction compile(WindowFunction function, WindowCursor cursor) {
        return switch (function) {
            case WindowFunction.Unchanged(int column) ->
                (target, at) -> columns.get(column).copy(cursor.row, target, at);
            case WindowFunction.Ranking ranking -> (target, at) -> rank(ranking, cursor, target, at);
            case WindowFunction.Ntile(int buckets) ->
                (target, at) -> RowFunction.set(target, at, bucket(cursor, buckets));
            case WindowFunction.Shift shift -> (target, at) -> shift(shift, cursor, target, at);
            case WindowFunction.Framed framed -> new SlidingAggregate(framed, columns, cursor, files, rows);
        };
    }

    private static void rank(WindowFunction.Ranking ranking, WindowCursor cursor, Values target, int at) {
        long before = cursor.tiesStart - cursor.keyStart;
        double size = (double) (cursor.keyEnd - cursor.keyStart);
        switch (ranking) {
            case ROW_NUMBER -> RowFunction.set(target, at, cursor.row - cursor.keyStart + 1);
            case RANK -> RowFunction.set(target, at, before + 1);
            case DENSE_RANK -> RowFunction.set(target, at, cursor.group + 1);
            case PERCENT_RANK -> RowFunction.set(target, at, before / Math.max(1, size - 1));
            case CUME_DIST -> RowFunction.set(target, at, (cursor.tiesEnd - cursor.keyStart) / size);
        }
    }

    private static long bucket(WindowCursor cursor, int buckets) {
        long before = cursor.row - cursor.keyStart;
        long small = (cursor.keyEnd - cursor.keyStart) / buckets;
        long large = (cursor.keyEnd - cursor.keyStart) % buckets;
        return 1 + (before < large * (small + 1) ? before / (small + 1) : (before - large) / small);
    }

    private void shift(WindowFunction.Shift shift, WindowCursor cursor, Values target, int at) {
        long other = cursor.row + shift.offset();
        if (other >= cursor.keyStart && other < cursor.keyEnd) {
            columns.get(shift.column()).copy(other, target, at);
        } else if (shift.otherwise() != null) {
            columns.get(shift.otherwise()).copy(cursor.row, target, at);
        }
    }

    @Override
    public void close() {
        files.close();
    }
}
