package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.HybridScanReader;
import ai.rapids.cudf.Table;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.storage.LocalFile;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a scan's Parquet on the device, or over text that the CPU must decode. While a run of row groups is decoded, the next is being read. Where the
 * budget allows, several are decoded at once: a page is decoded by few threads, so a run of large pages leaves the GPU idle.
 */
final class DeviceScan implements AutoCloseable {
    /** Is lent a table, never empty, of the inputs and then the rows' numbers in the file. False stops the scan. */
    interface Sink {
        boolean accept(Table rows, int file);
    }

    /** What is read in one go. Without a file, DuckDB decodes it. */
    private static final class Piece {
        private final ParquetFile.Run run;
        private final @Nullable ParquetFile file;
        private @Nullable Upload upload;
        private @Nullable PrefetchedTables ahead;

        /** Held by the last piece of a split, for all of them. */
        private @Nullable LocalFile local;

        Piece(ParquetFile.Run run, @Nullable ParquetFile file) {
            this.run = run;
            this.file = file;
        }
    }

    private final SplitFiles files;
    private final HostDecoder host;
    private final DeviceBudget budget;
    private final Scan scan;
    private final Schema inputs;
    private final Sink sink;
    private final Deque<Piece> pieces = new ArrayDeque<>();
    private ReadReport report = ReadReport.NONE;
    private boolean stopped;

    DeviceScan(HostDecoder host, DeviceBudget budget, Scan scan, Schema inputs, Sink sink) {
        this.files = host.files(scan);
        this.host = host;
        this.budget = budget;
        this.scan = scan;
        this.inputs = inputs;
        this.sink = sink;
    }

    ReadReport run() {
        Iterator<Split> splits = scan.splits().iterator();
        CoppiceException unopened = null;
        while (!stopped) {
            while (unopened == null && pieces.size() <= budget.lanes() && splits.hasNext()) {
                Split split = splits.next();
                try {
                    pieces.addAll(naming(split, () -> pieces(split)));
                } catch (CoppiceException e) {
                    // It matters only if the scan gets that far.
                    unopened = e;
                }
            }
            if (pieces.isEmpty()) {
                if (unopened != null) {
                    throw unopened;
                }
                break;
            }
            // A row group that is larger than a run has the budget of all the lanes, so only the next one is read
            // beside it.
            boolean narrow =
                    pieces.stream().limit(budget.lanes() + 1L).anyMatch(piece -> piece.run.bytes() > budget.run());
            int lanes = narrow ? 1 : budget.lanes();
            pieces.stream().limit(lanes + 1L).forEach(DeviceScan::startUpload);
            if (lanes > 1) {
                pieces.stream().limit(lanes).forEach(this::startDecoding);
            }
            read(pieces.getFirst());
            free(pieces.removeFirst());
        }
        return report;
    }

    private List<Piece> pieces(Split split) {
        Layout layout = scan.snapshot().layout(split);
        List<FileColumn> stored = new ArrayList<>();
        boolean plain = scan.snapshot().isFlatParquet(split, inputs.names());
        for (Column input : inputs.columns()) {
            int index = layout.indexOf(input.name());
            if (index >= 0) {
                FileColumn column = layout.columns().get(index);
                plain &= ParquetTypes.isPlain(column, input.type());
                stored.add(column);
            }
        }
        if (!plain || stored.isEmpty() || !ParquetTypes.shareATimeUnit(stored)) {
            return List.of(new Piece(new ParquetFile.Run(split, List.of()), null));
        }
        LocalFile local = files.open(split, inputs.names());
        try {
            ParquetFile file = new ParquetFile(local.path(), stored);
            List<Piece> runs = file.runs(split, scan.snapshot().file(split), budget).stream()
                    .map(run -> new Piece(run, run.ranges().isEmpty() ? null : file))
                    .toList();
            runs.getLast().local = local;
            return runs;
        } catch (RuntimeException | Error e) {
            local.close();
            throw e;
        }
    }

    private static void startUpload(Piece piece) {
        if (piece.file != null && piece.upload == null) {
            piece.upload = new Upload(piece.file.path(), piece.run.ranges());
        }
    }

    private void startDecoding(Piece piece) {
        ParquetFile file = piece.file;
        Upload upload = piece.upload;
        if (file != null && upload != null && piece.ahead == null) {
            piece.ahead = new PrefetchedTables(more -> decode(piece.run.rows(), file, upload, more));
        }
    }

    private void read(Piece piece) {
        Split split = piece.run.rows();
        AtomicLong next = new AtomicLong(split.firstRow());
        if (piece.file != null && piece.upload != null) {
            Predicate<Table> more = rows -> {
                try (rows) {
                    next.addAndGet(rows.getRowCount());
                    return deliver(rows, split);
                }
            };
            if (piece.ahead == null) {
                decode(split, piece.file, piece.upload, more);
            } else {
                piece.ahead.drain(more);
            }
            if (stopped || next.get() == split.firstRow() + split.rows()) {
                return;
            }
        }
        report = report.plus(host.read(files, split, next.get(), inputs, rows -> deliver(rows, split)));
    }

    /** Gives tables away to {@code more}, until it says false or the rest of the rows need DuckDB. */
    private void decode(Split split, ParquetFile file, Upload upload, Predicate<Table> more) {
        int[] groups = IntStream.range(split.firstRowGroup(), split.firstRowGroup() + split.rowGroups())
                .toArray();
        long next = split.firstRow();
        try (CloseableGroup owned = new CloseableGroup()) {
            HybridScanReader reader = naming(split, () -> {
                var chunks = upload.await(owned);
                HybridScanReader opened = owned.add(file.newReader());
                opened.setupChunkingForAllColumns(budget.chunk(), budget.pass(), groups, chunks);
                return opened;
            });
            while (naming(split, reader::hasNextTableChunk)) {
                Optional<Table> united;
                try (Table decoded = naming(split, reader::materializeAllColumnsChunk)) {
                    united = decoded.getRowCount() == 0 ? Optional.empty() : unite(decoded, split, next);
                }
                if (united.isEmpty()) {
                    break;
                }
                next += united.get().getRowCount();
                if (!more.test(united.get())) {
                    break;
                }
            }
        } finally {
            // Another thread may free the upload.
            Cuda.DEFAULT_STREAM.sync();
        }
    }

    /** The file's columns in the dataset's types, beside those that it lacks; or nothing if cuDF cannot widen one. */
    private Optional<Table> unite(Table decoded, Split split, long firstRow) {
        int rows = (int) decoded.getRowCount();
        Iterator<ColumnVector> stored = Columns.of(decoded).iterator();
        try (CloseableGroup owned = new CloseableGroup()) {
            List<ColumnVector> columns = new ArrayList<>();
            for (Column input : inputs.columns()) {
                Optional<ColumnVector> column = scan.snapshot().layout(split).indexOf(input.name()) < 0
                        ? Optional.of(Columns.folderValue(
                                input.type(),
                                scan.snapshot().file(split).partition().get(input.name()),
                                rows))
                        : ParquetTypes.widen(stored.next(), input.type());
                if (column.isEmpty()) {
                    return Optional.empty();
                }
                columns.add(owned.add(column.get()));
            }
            columns.add(owned.add(Columns.sequence(firstRow, rows)));
            return Optional.of(Columns.table(columns));
        }
    }

    private boolean deliver(Table rows, Split split) {
        stopped = !sink.accept(rows, split.file());
        return !stopped;
    }

    /** Runs a part of the reading, so that a failure names the file. */
    private <T> T naming(Split split, Supplier<T> reading) {
        String file = scan.snapshot().file(split).file().location().uri();
        try {
            return reading.get();
        } catch (CudfException e) {
            String reason = String.valueOf(e.getMessage()).replaceFirst("^CUDF failure at: ?\\S+ ", "");
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read %s on the GPU: %s. Write it again with default encodings, and snappy or zstd."
                            .formatted(file, reason),
                    e);
        } catch (UncheckedIOException e) {
            throw new CoppiceException(
                    ErrorCode.STORAGE_FAILED, "Cannot read %s: %s. Check the file.".formatted(file, e.getMessage()), e);
        } catch (OutOfMemoryError e) {
            throw new CoppiceException(
                    ErrorCode.OUT_OF_MEMORY,
                    "Cannot read %s: its pages do not fit in the job's share of the GPU. Raise the share, or write the file with smaller pages."
                            .formatted(file),
                    e);
        }
    }

    private static void free(Piece piece) {
        if (piece.ahead != null) {
            piece.ahead.close();
        }
        if (piece.upload != null) {
            piece.upload.close();
        }
        if (piece.local != null) {
            piece.local.close();
        }
    }

    @Override
    public void close() {
        try (CloseableGroup owned = new CloseableGroup()) {
            pieces.forEach(piece -> owned.add(() -> free(piece)));
            pieces.clear();
        }
    }
}
