package dev.coppice.lib.frame.duckdb.scan;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.RowScan;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.arrow.ArrowScan;
import dev.coppice.lib.frame.duckdb.binding.Callbacks;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.text.ReadLimits;
import dev.coppice.lib.frame.text.TextScan;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A scan of text or Arrow as a view that one query can read. It is an Arrow C stream, which DuckDB takes on all its threads
 * without losing the rows' order. Its columns are those of {@link SplitSql}.
 */
final class StreamedView implements AutoCloseable {
    private static final int SCHEMA_BYTES = 72;
    private static final int SCHEMA_RELEASE = 56;
    private static final int STREAM_RELEASE = 24;
    private static final int STREAM_ID = 32;
    private static final long NULLABLE = 2;
    private static final int FAILED = 5;
    private static final Map<Long, StreamedView> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong IDS = new AtomicLong();
    private static final long MESSAGE =
            Arena.global().allocateFrom("the rows could not be read").address();
    private static final FunctionDescriptor GETTER = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG);
    private static final FunctionDescriptor RELEASER = FunctionDescriptor.ofVoid(JAVA_LONG);
    private static final long GET_SCHEMA = Callbacks.of(MethodHandles.lookup(), "getSchema", GETTER);
    private static final long GET_NEXT = Callbacks.of(MethodHandles.lookup(), "getNext", GETTER);
    private static final long GET_ERROR =
            Callbacks.of(MethodHandles.lookup(), "getError", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    private static final long RELEASE_STREAM = Callbacks.of(MethodHandles.lookup(), "releaseStream", RELEASER);
    private static final long RELEASE_SCHEMA = Callbacks.of(MethodHandles.lookup(), "releaseSchema", RELEASER);

    private final DuckDb db;
    private final long id = IDS.incrementAndGet();
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment schema;
    private final RowScan<ArrowBatch> scan;
    private volatile boolean failed;

    StreamedView(DuckDb db, SplitFiles files, List<Split> splits, Schema columns) {
        this(
                db,
                columns,
                files.snapshot().format().isText()
                        ? new TextScan<>(
                                files,
                                splits,
                                columns,
                                ReadLimits.onHost(db.settings(), files.snapshot(), splits),
                                decoded -> new ArrowBatch(decoded.columns(), decoded.rows()),
                                ArrowBatch::discard)
                        : new ArrowScan<>(files, splits, columns, ArrowBatch::of));
    }

    /** It takes the scan over. */
    StreamedView(DuckDb db, Schema columns, RowScan<ArrowBatch> scan) {
        this.db = db;
        long[] children = new long[columns.size() + 2];
        for (int i = 0; i < columns.size(); i++) {
            children[i] = field(format(columns.columns().get(i).type()), SplitSql.column(i))
                    .address();
        }
        children[columns.size()] = field("l", SplitSql.ROW).address();
        children[columns.size() + 1] = field("l", SplitSql.PLACE).address();
        schema = field("+s", "", children);
        this.scan = scan;
        OPEN.put(id, this);
        try {
            db.createView(
                    name(),
                    arena.allocateFrom(JAVA_LONG, GET_SCHEMA, GET_NEXT, GET_ERROR, RELEASE_STREAM, id)
                            .address());
        } catch (RuntimeException | Error e) {
            stop();
            throw e;
        }
    }

    private static String format(ColumnType type) {
        return switch (type) {
            case BOOLEAN -> "b";
            case INTEGER -> "l";
            case DOUBLE -> "g";
            case TIMESTAMP -> "tsu:";
            case STRING, UNSUPPORTED -> "u";
        };
    }

    /** An {@code ArrowSchema}. */
    private MemorySegment field(String format, String name, long... children) {
        return arena.allocateFrom(
                JAVA_LONG,
                arena.allocateFrom(format).address(),
                arena.allocateFrom(name).address(),
                0,
                NULLABLE,
                children.length,
                arena.allocateFrom(JAVA_LONG, children).address(),
                0,
                RELEASE_SCHEMA,
                0);
    }

    String name() {
        return "streamed_" + id;
    }

    /** Checks whatever rows the query did not need, and counts them all. */
    synchronized WrittenRows finish() {
        for (var rows = scan.next(); rows != null; rows = scan.next()) {
            rows.values().discard();
        }
        return new WrittenRows(scan.rows(), 0, scan.report());
    }

    static int getSchema(long stream, long target) {
        StreamedView view = OPEN.get(MEMORY.get(JAVA_LONG_UNALIGNED, stream + STREAM_ID));
        if (view == null) {
            return FAILED;
        }
        MemorySegment.copy(view.schema, 0, MEMORY, target, SCHEMA_BYTES);
        return 0;
    }

    static int getNext(long stream, long target) {
        StreamedView view = OPEN.get(MEMORY.get(JAVA_LONG_UNALIGNED, stream + STREAM_ID));
        return view == null ? FAILED : view.next(target);
    }

    private synchronized int next(long target) {
        try {
            if (failed) {
                return FAILED;
            }
            RowScan.Rows<ArrowBatch> rows = scan.next();
            if (rows == null) {
                ArrowBatch.end(target);
            } else {
                rows.values().moveTo(target, rows.place(), rows.firstNumber(), rows.numbers());
            }
            return 0;
        } catch (Throwable e) {
            failed = true;
            db.failWith(e);
            return FAILED;
        }
    }

    /** The driver asks after every call for the schema, and takes any answer for a failure. */
    static long getError(long stream) {
        StreamedView view = OPEN.get(MEMORY.get(JAVA_LONG_UNALIGNED, stream + STREAM_ID));
        return view == null || view.failed ? MESSAGE : 0;
    }

    static void releaseStream(long stream) {
        MEMORY.set(JAVA_LONG_UNALIGNED, stream + STREAM_RELEASE, 0);
    }

    static void releaseSchema(long schema) {
        MEMORY.set(JAVA_LONG_UNALIGNED, schema + SCHEMA_RELEASE, 0);
    }

    private synchronized void stop() {
        failed = true;
        OPEN.remove(id);
        scan.close();
    }

    /** Dropping the view first ends whatever DuckDB's threads still do for a query that was left early. */
    @Override
    public void close() {
        try {
            db.dropView(name());
        } finally {
            stop();
        }
    }
}
