package dev.coppice.executor.transform;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.Export;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.storage.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's part in writing a dataset row by row.
 *
 * @param names for each split, the name of its own output file; or null for numbered parts
 */
public record OutputShare(
        List<Split> splits, Location folder, @Nullable List<String> names) {
    /** What a worker wrote. */
    public record Done(WrittenRows written, List<PartFiles.Part> parts) {}

    public static List<OutputShare> numbered(List<List<Split>> shares, Location folder) {
        return shares.stream()
                .map(splits -> new OutputShare(splits, folder, null))
                .toList();
    }

    /** Deals whole files in turn, the largest first. */
    public static List<OutputShare> fileForFile(Snapshot snapshot, Location folder, int workers) {
        List<Split> whole = Splits.wholeFiles(snapshot).stream()
                .sorted(Comparator.comparingLong(
                        split -> -snapshot.file(split).file().bytes()))
                .toList();
        if (whole.isEmpty()) {
            return numbered(Splits.balance(snapshot, workers), folder);
        }
        List<String> names = names(snapshot);
        return IntStream.range(0, workers)
                .mapToObj(rank -> IntStream.iterate(rank, i -> i < whole.size(), i -> i + workers)
                        .mapToObj(whole::get)
                        .sorted(Comparator.comparingInt(Split::file))
                        .toList())
                .map(splits -> new OutputShare(
                        splits,
                        folder,
                        splits.stream().map(split -> names.get(split.file())).toList()))
                .toList();
    }

    /** Each file's path below the folder that holds them all, less its extension, and numbered where two would agree. */
    private static List<String> names(Snapshot snapshot) {
        List<String> paths = snapshot.files().stream()
                .map(file -> "/" + file.file().location().path())
                .toList();
        String common = paths.getFirst().substring(0, paths.getFirst().lastIndexOf('/') + 1);
        for (String path : paths) {
            while (!path.startsWith(common)) {
                common = common.substring(0, common.lastIndexOf('/', common.length() - 2) + 1);
            }
        }
        Set<String> taken = new HashSet<>();
        List<String> names = new ArrayList<>();
        for (String path : paths) {
            String stem = path.substring(common.length())
                    .replaceFirst("(?i)(?<=[^/])(\\.(csv|tsv|txt|parquet))?(\\.(gz|zst))?$", "");
            String name = stem;
            for (int n = 2; !taken.add(name.toLowerCase(Locale.ROOT)); n++) {
                name = stem + "-" + n;
            }
            names.add(name);
        }
        return names;
    }

    /** Writes this share. The scan must be over this share's splits. */
    public Done write(
            FrameExecutor executor, Scan scan, List<String> columns, @Nullable Scorer scorer, TaskContext context) {
        PartFiles files = names == null
                ? PartFiles.numbered(context.storage(), folder, context.rank())
                : new PartFiles(context.storage(), folder, part -> names.get(part) + ".parquet");
        Export export = new Export(columns, scorer, names == null ? Export.Parts.MANY : Export.Parts.EACH_SPLIT);
        return new Done(executor.write(scan, export, files), files.parts());
    }
}
