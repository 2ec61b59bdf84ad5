package dev.coppice.lib.frame.arrow;

import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.RowScan;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One pass over splits of Arrow. A batch of any size is given in pieces. */
public final class ArrowScan<R> implements RowScan<R> {
    private static final int MAX_VALUES_AT_ONCE = 1 << 19;
    private static final int MAX_ROWS_AT_ONCE = 1 << 16;

    private final SplitFiles files;
    private final Snapshot snapshot;
    private final List<Split> splits;
    private final Schema schema;
    private final Function<Batch, R> convert;
    private @Nullable ArrowFile open;
    private int openFile = -1;
    private int place;
    private int batchesRead;
    private long rowsRead;
    private @Nullable Batch batch;
    private int given;
    private long rows;
    private long maxRows = Long.MAX_VALUE;

    public ArrowScan(SplitFiles files, List<Split> splits, Schema schema, Function<Batch, R> convert) {
        this.files = files;
        this.snapshot = files.snapshot();
        this.splits = splits;
        this.schema = schema;
        this.convert = convert;
    }

    @Override
    public @Nullable Rows<R> next() {
        files.throwIfCancelled();
        if (rows == maxRows) {
            return null;
        }
        while (batch == null || given == batch.rows()) {
            batch = null;
            if (place == splits.size()) {
                return null;
            } else if (batchesRead == splits.get(place).rowGroups()) {
                place++;
                batchesRead = 0;
                rowsRead = 0;
            } else {
                batch = decode(splits.get(place));
                given = 0;
            }
        }
        int most = Math.clamp(MAX_VALUES_AT_ONCE / Math.max(1, schema.size()), 1, MAX_ROWS_AT_ONCE);
        int count = (int) Math.min(Math.min(most, batch.rows() - given), maxRows - rows);
        long firstNumber = splits.get(place).firstRow() + rowsRead - batch.rows() + given;
        R values = convert.apply(batch.slice(given, given + count));
        given += count;
        rows += count;
        return new Rows<>(values, place, firstNumber, IntStream.range(0, count).toArray());
    }

    private Batch decode(Split split) {
        DataFile file = snapshot.file(split);
        int index = split.firstRowGroup() + batchesRead++;
        int count = Math.toIntExact(file.rowGroups().get(index));
        if (open == null || openFile != split.file() || !open.isBefore(index)) {
            open = new ArrowFile(files.storage(), file.file());
            openFile = split.file();
        }
        open.moveTo(index, count);
        Layout layout = snapshot.layout(split);
        List<Values> columns = new ArrayList<>();
        for (Column column : schema.columns()) {
            int field = layout.indexOf(column.name());
            columns.add(
                    field < 0
                            ? open.constant(new RowLayout.Constant(
                                    column, file.partition().get(column.name())))
                            : open.column(field, layout.columns().get(field), column, split.firstRow() + rowsRead));
        }
        rowsRead += count;
        return new Batch(schema, columns, count);
    }

    @Override
    public void stopAfter(long goodRows) {
        maxRows = goodRows;
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public ReadReport report() {
        return ReadReport.NONE;
    }

    @Override
    public void close() {
        batch = null;
        open = null;
    }
}
