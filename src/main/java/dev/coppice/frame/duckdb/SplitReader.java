package dev.coppice.frame.duckdb;

import dev.coppice.frame.SplitFiles;
import dev.coppice.spec.BadRows;
import dev.coppice.spec.Split;
import dev.coppice.storage.LocalFile;
import dev.coppice.table.Batch;
import dev.coppice.table.ColumnType;
import dev.coppice.table.Values;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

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
    public BadRows read(SplitFiles files, Split split, List<String> columns, Sink sink) {
        return read(files, split, columns, Long.MAX_VALUE, sink);
    }

    /** Looks at no more than the first {@code limit} rows. */
    BadRows read(SplitFiles files, Split split, List<String> columns, long limit, Sink sink) {
        Selection selection = Selection.of(files.snapshot(), split, columns);
        db.expectColumns(columns.size());
        Pass pass = new Pass(new BatchBuffer(selection.schema(), db.settings().memoryBytes()), columns.size(), sink);
        return switch (files.snapshot().format()) {
            case PARQUET -> {
                db.reading(selection.fileName());
                try (LocalFile local = files.open(split, columns)) {
                    String query = ParquetScan.query(db, local, selection);
                    db.chunks(limit == Long.MAX_VALUE ? query : query + " LIMIT " + limit, pass::addParquet);
                } finally {
                    db.reading(null);
                }
                pass.flush();
                yield BadRows.NONE;
            }
            case CSV -> {
                try (TextScan scan = new TextScan(db, files, selection)) {
                    scan.run(limit, query -> {
                        if (pass.handled > 0) {
                            scan.checkResumable();
                        }
                        pass.position = 0;
                        db.chunks(query, chunk -> pass.addText(chunk, scan));
                    });
                    pass.flush();
                    yield scan.badRows();
                }
            }
        };
    }

    /** Text rows are numbered here as they arrive, which leaves DuckDB free to decode them in parallel. */
    private static final class Pass {
        private final BatchBuffer buffer;
        private final int lastColumn;
        private final Sink sink;
        private long[] numbers = new long[0];
        private long position;
        private long handled;

        Pass(BatchBuffer buffer, int lastColumn, Sink sink) {
            this.buffer = buffer;
            this.lastColumn = lastColumn;
            this.sink = sink;
        }

        boolean addParquet(Chunk chunk) {
            int at = add(chunk);
            MemorySegment.copy(chunk.data(lastColumn), ValueLayout.JAVA_LONG_UNALIGNED, 0, numbers, at, chunk.rows());
            return !buffer.isFull() || flush();
        }

        boolean addText(Chunk chunk, TextScan scan) {
            int at = add(chunk);
            int kept = at;
            var faults = ((Values.Strings) chunk.values(lastColumn, ColumnType.STRING)).values();
            for (int row = 0; row < chunk.rows(); row++, position++) {
                String fault = faults[row];
                if (position < handled) {
                    continue; // an earlier attempt gave this row
                }
                handled++;
                if (fault == null) {
                    buffer.move(at + row, kept);
                    numbers[kept++] = position;
                } else {
                    scan.reportFault(position, fault);
                }
            }
            buffer.truncate(kept);
            return !buffer.isFull() || flush();
        }

        private int add(Chunk chunk) {
            int at = buffer.rows();
            buffer.add(chunk);
            if (at == 0) {
                numbers = new long[buffer.capacity()];
            }
            return at;
        }

        boolean flush() {
            return buffer.rows() == 0 || sink.accept(buffer.take(), numbers);
        }
    }
}
