package dev.coppice.lib.frame.export;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import java.util.ArrayList;
import java.util.List;

/**
 * Chooses the places of a dataset that a sample is read from. They are spread evenly over its rows, as far as its files
 * can be entered cheaply, so that a sorted dataset does not mislead.
 *
 * @param whole whether the parts are the dataset's files, each in full
 */
public record SampleParts(List<Part> parts, boolean whole) {
    private static final int LOCAL_PARTS = 16;
    private static final int REMOTE_PARTS = 4;
    private static final int MAX_WHOLE_FILES = 32;

    /** What may be fetched beyond the first part, since a cloud's row group comes whole. */
    private static final long REMOTE_BYTES = 64 << 20;

    /** To reach a row, DuckDB decodes those before it in its row group. */
    private static final long MAX_SKIPPED_ROWS = 1 << 20;

    /** Up to {@code rows} from the start of a split. The ends of a range of text have yet to be moved to those of records. */
    public record Part(Split split, int rows) {}

    public static SampleParts of(Snapshot snapshot, int rows, boolean remote) {
        List<Split> files = Splits.wholeFiles(snapshot);
        if (snapshot.rows() <= rows && files.size() <= MAX_WHOLE_FILES) {
            // The count of a text file may be an estimate, so there is room for more.
            return new SampleParts(
                    files.stream().map(file -> new Part(file, 2 * rows)).toList(), true);
        }
        long total = files.stream().mapToLong(Split::rows).sum();
        int count = remote ? REMOTE_PARTS : LOCAL_PARTS;
        int each = Math.clamp(Math.min(rows, total) / count, 1, rows);
        List<Part> parts = new ArrayList<>();
        long fetched = 0;
        int file = 0;
        long before = 0;
        for (int i = 0; i < count && total > 0; i++) {
            long row = total / count * i;
            while (row >= before + files.get(file).rows()) {
                before += files.get(file++).rows();
            }
            Split split = at(snapshot, files.get(file), row - before, each, remote);
            boolean seen = !parts.isEmpty() && parts.getLast().split.equals(split);
            fetched += seen || i == 0 || !remote || snapshot.format().isText() ? 0 : snapshot.bytes(split);
            if (seen || fetched > REMOTE_BYTES) {
                Part last = parts.removeLast();
                parts.add(new Part(last.split, last.rows + each));
            } else {
                parts.add(new Part(split, each));
            }
        }
        return new SampleParts(List.copyOf(parts), false);
    }

    /** A split that starts at a file's row, or at the nearest place before it that can be reached. */
    private static Split at(Snapshot snapshot, Split whole, long row, int rows, boolean remote) {
        DataFile file = snapshot.file(whole);
        if (snapshot.format().isText()) {
            if (row == 0 || !requireNonNull(snapshot.layout(whole).dialect()).splittable()) {
                return whole;
            }
            double rowBytes = (double) file.end() / whole.rows();
            long end = Math.min(file.end(), (long) ((row + rows) * rowBytes));
            return new Split(whole.file(), 0, 0, row, rows, new Split.ByteRange((long) (row * rowBytes), end, 0));
        }
        int group = 0;
        long first = 0;
        while (row >= first + file.rowGroups().get(group)) {
            first += file.rowGroups().get(group++);
        }
        long size = file.rowGroups().get(group);
        long skipped = snapshot.format() != FileFormat.PARQUET || remote
                ? 0
                : Math.min(Math.min(row - first, MAX_SKIPPED_ROWS), Math.max(0, size - rows));
        return new Split(whole.file(), group, 1, first + skipped, size - skipped);
    }
}
