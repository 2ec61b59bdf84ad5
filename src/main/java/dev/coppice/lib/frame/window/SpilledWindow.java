package dev.coppice.lib.frame.window;

import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.WindowFunction;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Values;
import java.io.IOException;
import java.util.List;

/** Runs a {@code window} step in one pass over sorted rows, in constant memory whatever the size of a key or a frame. For one thread. */
public final class SpilledWindow implements AutoCloseable {
    private static final int BATCH_ROWS = 1024;

    /** Takes the step's rows. */
    public interface Output {
        void accept(Batch batch) throws IOException;
    }

    private final TableOperation.Window window;
    private final MappedFiles files;
    private final Runnable throwIfCancelled;
    private List<MappedColumn> columns = List.of();
    private long rows;

    /** The files are left for {@code scratch} to delete. */
    public SpilledWindow(TableOperation.Window window, ScratchFiles scratch, Runnable throwIfCancelled) {
        this.throwIfCancelled = throwIfCancelled;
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

    /** Gives {@code output} the step's rows, and returns how many they are. */
    public long finish(Output output) throws IOException {
        if (rows == 0) {
            return 0;
        }
        columns.forEach(MappedColumn::map);
        WindowCursor cursor = new WindowCursor(window, columns, rows);
        List<RowFunction> functions =
                window.functions().stream().map(each -> compile(each, cursor)).toList();
        for (long first = 0; first < rows; first += BATCH_ROWS) {
            throwIfCancelled.run();
            int count = (int) Math.min(BATCH_ROWS, rows - first);
            List<Values> values = window.output().columns().stream()
                    .map(column -> Values.missing(column.type(), count))
                    .toList();
            for (int at = 0; at < count; at++) {
                cursor.next();
                for (int i = 0; i < functions.size(); i++) {
                    functions.get(i).write(values.get(i), at);
                }
            }
            output.accept(new Batch(window.output(), values, count));
        }
        return rows;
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
