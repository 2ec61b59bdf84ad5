package dev.coppice.lib.frame.duckdb.scan;

import dev.coppice.lib.csv.RowDecoder;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.RowScan;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.arrow.ArrowScan;
import dev.coppice.lib.frame.duckdb.binding.BatchBuffer;
import dev.coppice.lib.frame.duckdb.binding.Chunk;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.text.ReadLimits;
import dev.coppice.lib.frame.text.TextScan;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Streams the rows of splits to the host, in order. For one thread at a time, as its connection is. */
public final class SplitReader {
    /** Receives batches, which are never empty, and may keep them. */
    @FunctionalInterface
    public interface Sink {
        /** {@code rowNumbers} count from 0 in the file, and may be longer than the batch. False stops the reading. */
        boolean accept(Batch batch, long[] rowNumbers);
    }

    private final DuckDb db;

    public SplitReader(DuckDb db) {
        this.db = db;
    }

    /** Reads the named columns in the snapshot's types, and gives the bad rows that were skipped on the way. */
    public ReadReport read(SplitFiles files, Split split, List<String> columns, Sink sink) {
        return read(files, List.of(split), columns, _ -> sink);
    }

    /** Reads several splits, each into its own sink, until one says false. */
    public ReadReport read(SplitFiles files, List<Split> splits, List<String> columns, Function<Split, Sink> sinks) {
        if (files.snapshot().format() != FileFormat.PARQUET) {
            Supplier<ReadLimits> limits = () -> ReadLimits.onHost(db.settings(), files.snapshot(), splits);
            return readDecoded(files, splits, columns, limits, Long.MAX_VALUE, sinks);
        }
        for (Split split : splits) {
            if (!readParquet(files, split, columns, "", sinks.apply(split))) {
                break;
            }
        }
        return ReadReport.NONE;
    }

    /** Looks at no more than the first {@code limit} rows, and fetches little of a cloud file. */
    public void readFirst(SplitFiles files, Split split, List<String> columns, int limit, Sink sink) {
        if (files.snapshot().format() != FileFormat.PARQUET) {
            var _ = readDecoded(files, List.of(split), columns, () -> ReadLimits.PREVIEW, limit, _ -> sink);
        } else {
            var _ = readParquet(files, split, columns, " LIMIT " + limit, sink);
        }
    }

    private static ReadReport readDecoded(
            SplitFiles files,
            List<Split> splits,
            List<String> columns,
            Supplier<ReadLimits> textLimits,
            long maxRows,
            Function<Split, Sink> sinks) {
        Schema schema = files.snapshot().select(columns);
        try (RowScan<Batch> scan = files.snapshot().format().isText()
                ? new TextScan<>(files, splits, schema, textLimits.get(), RowDecoder::toBatch, _ -> {})
                : new ArrowScan<>(files, splits, schema, batch -> batch)) {
            scan.stopAfter(maxRows);
            for (var rows = scan.next(); rows != null; rows = scan.next()) {
                long first = rows.firstNumber();
                long[] numbers = IntStream.of(rows.numbers())
                        .mapToLong(number -> first + number)
                        .toArray();
                if (!sinks.apply(splits.get(rows.place())).accept(rows.values(), numbers)) {
                    break;
                }
            }
            return scan.report();
        }
    }

    private boolean readParquet(SplitFiles files, Split split, List<String> columns, String limit, Sink sink) {
        Selection selection = Selection.of(files.snapshot(), split, columns);
        db.expectColumns(columns.size());
        Pass pass = new Pass(new BatchBuffer(selection.schema(), db.settings().memoryBytes()), columns.size(), sink);
        db.reading(selection.fileName());
        try (ParquetScan scan = new ParquetScan(db, files, selection)) {
            db.chunks(scan.query() + limit, pass::add);
        } finally {
            db.reading(null);
        }
        return pass.flush();
    }

    /** Gathers the chunks of a Parquet split, whose last column is the row's number. */
    private static final class Pass {
        private final BatchBuffer buffer;
        private final int lastColumn;
        private final Sink sink;
        private long[] numbers = new long[0];
        private boolean wanted = true;

        Pass(BatchBuffer buffer, int lastColumn, Sink sink) {
            this.buffer = buffer;
            this.lastColumn = lastColumn;
            this.sink = sink;
        }

        boolean add(Chunk chunk) {
            int at = buffer.rows();
            buffer.add(chunk);
            if (at == 0) {
                numbers = new long[buffer.capacity()];
            }
            MemorySegment.copy(chunk.data(lastColumn), ValueLayout.JAVA_LONG_UNALIGNED, 0, numbers, at, chunk.rows());
            return !buffer.isFull() || flush();
        }

        boolean flush() {
            wanted &= buffer.rows() == 0 || sink.accept(buffer.take(), numbers);
            return wanted;
        }
    }
}
