package dev.coppice.driver.preview;

import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.dataset.DownloadFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitReader;
import dev.coppice.lib.frame.export.SampleParts;
import dev.coppice.lib.frame.export.TableWriter;
import dev.coppice.lib.frame.text.RangeCounter;
import dev.coppice.lib.frame.text.ReadLimits;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.preview.SampleSize;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Copies a sample of a dataset's supported columns to Arrow files. A dataset that is taken whole keeps a file for each
 * of its own, so that steps which hash a row's place choose as they do in a job.
 */
final class SampleWriter {
    /** The text that a sample may hold, in characters. */
    private static final long MAX_TEXT = 64 << 20;

    private final Storage storage;
    private final DuckDb db;
    private final Snapshot snapshot;
    private final List<Path> files = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private long rows;
    private long text;

    SampleWriter(Storage storage, DuckDb db, Snapshot snapshot) {
        this.storage = storage;
        this.db = db;
        this.snapshot = snapshot.withColumns(snapshot.schema(), snapshot.layouts(), Map.of());
    }

    SampleSize write(int wanted, Path folder) throws IOException {
        boolean remote = storage.isRemote(snapshot.files().getFirst().file().location());
        SampleParts plan = SampleParts.of(snapshot, wanted, remote);
        List<List<SampleParts.Part>> groups = plan.whole()
                ? Stream.iterate(0, place -> place + 1)
                        .limit(
                                plan.parts().isEmpty()
                                        ? 1
                                        : plan.parts().getLast().split().file() + 1)
                        .map(place -> plan.parts().stream()
                                .filter(part -> part.split().file() == place)
                                .toList())
                        .toList()
                : List.of(plan.parts());
        boolean whole = plan.whole();
        int parts = 0;
        for (List<SampleParts.Part> group : groups) {
            files.add(folder.resolve("%07d.arrows".formatted(files.size())));
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(files.getLast()))) {
                TableWriter table = TableWriter.start(out, snapshot.supported(), DownloadFormat.ARROW, Formulas.KEEP);
                for (SampleParts.Part part : group) {
                    long before = rows;
                    long textLimit = plan.whole() ? MAX_TEXT : text + MAX_TEXT / group.size();
                    copy(part, table, textLimit);
                    whole &= rows - before < part.rows() && text <= textLimit;
                    parts += rows > before ? 1 : 0;
                }
                table.end().close();
            }
        }
        return new SampleSize(rows, whole ? rows : Math.max(rows, snapshot.rows()), whole, parts);
    }

    private void copy(SampleParts.Part part, TableWriter table, long textLimit) {
        Split split = part.split();
        if (split.range() == null) {
            read(split, part.rows(), table, textLimit);
            return;
        }
        try {
            var request = new RangeCounter.Request(
                    split.file(), split.range().start(), split.range().end(), false);
            RangeCounter.Count count = RangeCounter.count(filesOf(split), request, ReadLimits.PREVIEW);
            if (count.usable()) {
                var records = new Split.ByteRange(count.start(), count.end(), 0);
                read(new Split(split.file(), 0, 0, 0, count.rows(), records), part.rows(), table, textLimit);
            }
        } catch (CoppiceException e) {
            if (e.code() != ErrorCode.INVALID_DATA) {
                throw e;
            }
            // The start of a record was a guess, and the lines before it were not counted, so the error may mislead.
            warnings.add(
                    "The sample leaves out rows near byte %d of %s, which could not be read. A job says which line is bad, if one is."
                            .formatted(
                                    split.range().start(),
                                    snapshot.file(split).file().location().label()));
        }
    }

    private void read(Split split, int limit, TableWriter table, long textLimit) {
        new SplitReader(db)
                .readFirst(filesOf(split), split, snapshot.supported().names(), limit, (batch, _) -> {
                    try {
                        table.rows().write(batch);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                    rows += batch.rows();
                    text += characters(batch);
                    return text <= textLimit;
                });
    }

    private SplitFiles filesOf(Split split) {
        return new SplitFiles(storage, snapshot, List.of(split), db::throwIfCancelled);
    }

    private static long characters(Batch batch) {
        return batch.columns().stream()
                .flatMap(column -> column instanceof Values.Strings strings
                        ? Stream.of(strings.values()).limit(batch.rows())
                        : Stream.empty())
                .filter(Objects::nonNull)
                .mapToLong(String::length)
                .sum();
    }

    List<Path> files() {
        return List.copyOf(files);
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }
}
