package dev.coppice.lib.dataset;

import java.util.ArrayList;
import java.util.List;

/** Shares a snapshot out among workers. */
public final class Splits {
    /** A split of a cloud file is fetched before it is read, so one huge file must still come in pieces. */
    private static final long MAX_RUN_BYTES = 512 << 20;

    /** A smaller range is not worth the pass that counts its rows. */
    private static final long MIN_RANGE_BYTES = 1 << 20;

    private Splits() {}

    /**
     * One list for each worker, about equal in bytes, which end to end are in the snapshot's order. Some may be empty.
     * Text files stay whole.
     */
    public static List<List<Split>> balance(Snapshot snapshot, int workers) {
        return share(snapshot, workers, Long.MAX_VALUE);
    }

    /** One split for each file that has rows to read, however large it is. */
    public static List<Split> wholeFiles(Snapshot snapshot) {
        List<Split> whole = new ArrayList<>();
        balance(snapshot, 1).getFirst().forEach(split -> append(whole, split, Double.POSITIVE_INFINITY));
        return whole;
    }

    /** As {@link #balance}, but large plain text files are cut. Their ranges have yet to be moved to the ends of records. */
    public static List<List<Split>> roughRanges(Snapshot snapshot, int workers) {
        return share(snapshot, workers, MIN_RANGE_BYTES);
    }

    private static List<List<Split>> share(Snapshot snapshot, int workers, long minRangeBytes) {
        if (workers < 1) {
            throw new IllegalArgumentException("Cannot share files among " + workers + " workers");
        }
        List<List<Split>> shares = new ArrayList<>();
        for (int i = 0; i < workers; i++) {
            shares.add(new ArrayList<>());
        }
        switch (snapshot.format()) {
            case CSV, JSONL -> cutText(snapshot, shares, minRangeBytes);
            case PARQUET, ARROW -> cutRowGroups(snapshot.files(), shares);
        }
        return shares.stream().map(List::copyOf).toList();
    }

    /** Lays the files end to end, cuts them where shares end, and gives each piece to the share in which its middle falls. */
    private static void cutText(Snapshot snapshot, List<List<Split>> shares, long minRangeBytes) {
        double shareBytes = (double) Math.max(1, snapshot.bytes()) / shares.size();
        long before = 0;
        for (int place = 0; place < snapshot.files().size(); place++) {
            DataFile file = snapshot.files().get(place);
            Dialect dialect = snapshot.layouts().get(file.layout()).dialect();
            long bytes = dialect != null && dialect.splittable()
                    ? file.end()
                    : file.file().bytes();
            long start = 0;
            do {
                long end = bytes;
                if (dialect != null && dialect.splittable() && (bytes - start) / 2 >= minRangeBytes) {
                    long cut = (long) (Math.ceil((before + start + minRangeBytes) / shareBytes) * shareBytes) - before;
                    end = bytes - cut >= minRangeBytes ? cut : bytes;
                }
                Split.ByteRange range = end - start == bytes ? null : new Split.ByteRange(start, end, 0);
                long rows = range == null ? file.rows() : (long) ((double) file.rows() * (end - start) / bytes);
                int share = (int) Math.min(shares.size() - 1, (before + (start + end) / 2.0) / shareBytes);
                shares.get(share).add(new Split(place, 0, 0, 0, rows, range));
                start = end;
            } while (start < bytes);
            before += bytes;
        }
    }

    /**
     * Lays all row groups end to end, and gives each to the share in which its middle falls. Runs are then as long as
     * they can be, and few files are opened by two workers.
     */
    private static void cutRowGroups(List<DataFile> files, List<List<Split>> shares) {
        double total = files.stream()
                .filter(file -> file.rows() > 0)
                .mapToDouble(file -> file.file().bytes())
                .sum();
        double before = 0;
        for (int place = 0; place < files.size(); place++) {
            DataFile file = files.get(place);
            long firstRow = 0;
            for (int group = 0; firstRow < file.rows(); group++) {
                long rows = file.rowGroups().get(group);
                if (rows > 0) {
                    double bytes = (double) file.file().bytes() * rows / file.rows();
                    int share = (int) Math.min(shares.size() - 1, (before + bytes / 2) / total * shares.size());
                    append(shares.get(share), new Split(place, group, 1, firstRow, rows), MAX_RUN_BYTES / bytes * rows);
                    before += bytes;
                    firstRow += rows;
                }
            }
        }
    }

    private static void append(List<Split> share, Split next, double maxRows) {
        if (share.isEmpty()
                || share.getLast().file() != next.file()
                || share.getLast().rows() + next.rows() > maxRows) {
            share.add(next);
            return;
        }
        Split run = share.removeLast();
        int groups = next.firstRowGroup() + next.rowGroups() - run.firstRowGroup();
        share.add(new Split(run.file(), run.firstRowGroup(), groups, run.firstRow(), run.rows() + next.rows()));
    }
}
