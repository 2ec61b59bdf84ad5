package dev.coppice.spec;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Shares a snapshot out among workers. */
public final class Splits {
    /** A split of a cloud file is fetched before it is read, so one huge file must still come in pieces. */
    private static final long MAX_RUN_BYTES = 512 << 20;

    private Splits() {}

    /** One list for each worker, in the snapshot's order, about equal in bytes. Some may be empty. */
    public static List<List<Split>> balance(Snapshot snapshot, int workers) {
        if (workers < 1) {
            throw new IllegalArgumentException("Cannot share files among " + workers + " workers");
        }
        List<List<Split>> shares = new ArrayList<>();
        for (int i = 0; i < workers; i++) {
            shares.add(new ArrayList<>());
        }
        switch (snapshot.format()) {
            case CSV -> dealFiles(snapshot.files(), shares);
            case PARQUET -> cutRowGroups(snapshot.files(), shares);
        }
        return shares.stream().map(List::copyOf).toList();
    }

    /** The largest file first, each to the lightest share. */
    private static void dealFiles(List<DataFile> files, List<List<Split>> shares) {
        long[] loads = new long[shares.size()];
        List<Integer> largestFirst = IntStream.range(0, files.size())
                .boxed()
                .sorted(Comparator.comparingLong(
                        place -> -files.get(place).file().bytes()))
                .toList();
        for (int place : largestFirst) {
            int lightest = 0;
            for (int i = 1; i < loads.length; i++) {
                lightest = loads[i] < loads[lightest] ? i : lightest;
            }
            loads[lightest] += files.get(place).file().bytes();
            shares.get(lightest).add(new Split(place, 0, 0, 0, files.get(place).rows()));
        }
        shares.forEach(share -> share.sort(Comparator.comparingInt(Split::file)));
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
        int groups = next.firstRowGroup() + 1 - run.firstRowGroup();
        share.add(new Split(run.file(), run.firstRowGroup(), groups, run.firstRow(), run.rows() + next.rows()));
    }
}
