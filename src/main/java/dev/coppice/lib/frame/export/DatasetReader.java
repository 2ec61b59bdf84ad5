package dev.coppice.lib.frame.export;

import dev.coppice.lib.dataset.RowPosition;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitReader;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Streams a snapshot's rows no faster than they are taken, within a memory budget of its own. Thread-safe. */
public final class DatasetReader implements AutoCloseable {
    /** A reader that may stop soon fetches about so many rows of a cloud file at a time. */
    private static final long RUN_ROWS = 1 << 18;

    /** Takes batches, none of which is empty. */
    public interface Sink {
        void write(Batch batch) throws IOException;
    }

    /** A batch of one file, from the row {@code first} on. {@code numbers} has each row's number in the file. */
    record NumberedRows(Batch batch, int first, int file, long[] numbers) {}

    private final Storage storage;
    private final Runnable throwIfCancelled;
    private final DuckDb database;

    public DatasetReader(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
        this.storage = storage;
        this.throwIfCancelled = throwIfCancelled;
        database = DuckDb.open(settings, throwIfCancelled);
    }

    public void read(Snapshot snapshot, List<Split> splits, List<String> columns, Sink sink) throws IOException {
        try {
            scan(snapshot, splits, columns, (batch, _) -> {
                try {
                    sink.write(batch);
                    return true;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Reads from a position's row until {@code more} says false. Earlier files and row groups are not read. */
    void readFrom(Snapshot snapshot, RowPosition from, List<String> columns, Predicate<NumberedRows> more) {
        AtomicBoolean wanted = new AtomicBoolean(true);
        for (Split file : Splits.wholeFiles(snapshot)) {
            long start = file.file() == from.file() ? from.row() : 0;
            for (Split run : file.file() < from.file() ? List.<Split>of() : runs(snapshot, file, start)) {
                scan(snapshot, List.of(run), columns, (batch, numbers) -> {
                    int found = Arrays.binarySearch(numbers, 0, batch.rows(), start);
                    int first = found < 0 ? -found - 1 : found;
                    wanted.set(first == batch.rows() || more.test(new NumberedRows(batch, first, run.file(), numbers)));
                    return wanted.get();
                });
                if (!wanted.get()) {
                    return;
                }
            }
        }
    }

    /** A file's row groups, from the one that holds a row. Text has none, and stays whole. */
    private static List<Split> runs(Snapshot snapshot, Split file, long start) {
        if (file.rowGroups() == 0) {
            return List.of(file);
        }
        List<Split> runs = new ArrayList<>();
        List<Long> groups = snapshot.file(file).rowGroups();
        long firstRow = 0;
        for (int group = 0; group < groups.size(); firstRow += groups.get(group++)) {
            long rows = groups.get(group);
            if (!runs.isEmpty() && (rows == 0 || runs.getLast().rows() < RUN_ROWS)) {
                Split run = runs.removeLast();
                runs.add(new Split(
                        run.file(), run.firstRowGroup(), run.rowGroups() + 1, run.firstRow(), run.rows() + rows));
            } else if (rows > 0 && firstRow + rows > start) {
                runs.add(new Split(file.file(), group, 1, firstRow, rows));
            }
        }
        return runs;
    }

    private void scan(Snapshot snapshot, List<Split> splits, List<String> columns, SplitReader.Sink sink) {
        try (DuckDb db = database.connect()) {
            var _ = new SplitReader(db)
                    .read(new SplitFiles(storage, snapshot, splits, throwIfCancelled), splits, columns, _ -> sink);
        }
    }

    @Override
    public void close() {
        database.close();
    }
}
