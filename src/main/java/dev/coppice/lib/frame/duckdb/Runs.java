package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import java.util.ArrayList;
import java.util.List;

/** Groups splits into runs, each of which is open at once and read by one query. */
final class Runs {
    static final int MAX_STREAMED_SPLITS = 1024;
    private static final int MAX_PARQUET_SPLITS = 32;

    /** A remote file is on the local disk while it is open, and a text file's rows are in a table. */
    private static final long MAX_BYTES = 4L << 30;

    private Runs() {}

    /** Groups the splits in order. A run ends once it has {@code enoughRows}. */
    static List<List<Split>> of(Snapshot snapshot, List<Split> splits, long enoughRows) {
        List<List<Split>> runs = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        for (Split split : splits) {
            boolean streamed = snapshot.format() != FileFormat.PARQUET;
            long size = streamed
                    ? snapshot.bytes(split)
                    : snapshot.file(split).file().bytes();
            if (runs.isEmpty()
                    || rows >= enoughRows
                    || bytes + size > MAX_BYTES
                    || runs.getLast().size() == (streamed ? MAX_STREAMED_SPLITS : MAX_PARQUET_SPLITS)) {
                runs.add(new ArrayList<>());
                rows = 0;
                bytes = 0;
            }
            runs.getLast().add(split);
            rows += split.rows();
            bytes += size;
        }
        return runs;
    }

    /** A split of Parquet in pieces of about {@code enoughRows}, as far as its row groups allow. */
    static List<Split> cut(Snapshot snapshot, Split split, long enoughRows) {
        List<Split> pieces = new ArrayList<>();
        int end = split.firstRowGroup() + split.rowGroups();
        int first = split.firstRowGroup();
        long firstRow = split.firstRow();
        long rows = 0;
        for (int group = first; group < end; group++) {
            rows += snapshot.file(split).rowGroups().get(group);
            if (rows >= enoughRows || (group == end - 1 && rows > 0)) {
                pieces.add(new Split(split.file(), first, group + 1 - first, firstRow, rows));
                first = group + 1;
                firstRow += rows;
                rows = 0;
            }
        }
        return pieces.isEmpty() ? List.of(split) : pieces;
    }
}
