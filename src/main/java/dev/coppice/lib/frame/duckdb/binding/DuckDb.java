package dev.coppice.lib.frame.duckdb.binding;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBPreparedStatement;
import org.jspecify.annotations.Nullable;

/** A connection to a private DuckDB, for one thread at a time. Its failures are {@link CoppiceException}s. */
public final class DuckDb implements AutoCloseable {
    private static final long POLL_MILLIS = 50;
    private static final int MANY_COLUMNS = 100;
    private static final ExecutorService STATEMENTS = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("duckdb-", 0).factory());

    /** Reads the row that a result stands on. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private interface Call<T> {
        T run() throws SQLException;
    }

    private final DuckDBConnection connection;
    private final FrameSettings settings;
    private final Runnable throwIfCancelled;
    private final ScratchFiles scratch;
    private final ParseFunctions parsers;
    private final RowFilters filters;
    private final boolean ownsDatabase;
    private final AtomicReference<@Nullable Throwable> inputFailure = new AtomicReference<>();
    private @Nullable String reading;

    private DuckDb(
            DuckDBConnection connection,
            FrameSettings settings,
            Runnable throwIfCancelled,
            ScratchFiles scratch,
            @Nullable DuckDb owner) {
        this.connection = connection;
        this.settings = settings;
        this.throwIfCancelled = throwIfCancelled;
        this.scratch = scratch;
        parsers = owner == null ? new ParseFunctions() : owner.parsers;
        filters = owner == null ? new RowFilters() : owner.filters;
        ownsDatabase = owner == null;
    }

    /** {@code throwIfCancelled} is run now and then on the thread that waits for a statement. */
    public static DuckDb open(FrameSettings settings, Runnable throwIfCancelled) {
        ScratchFiles scratch = new ScratchFiles(Path.of(settings.scratchDir()));
        Properties options = new Properties();
        options.setProperty("autoinstall_known_extensions", "false");
        options.setProperty("autoload_known_extensions", "false");
        options.setProperty("memory_limit", settings.memoryBytes() + "B");
        options.setProperty("threads", Integer.toString(settings.threads()));
        options.setProperty("temp_directory", scratch.fresh().toString());
        options.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        try {
            var connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", options);
            return new DuckDb(connection, settings, throwIfCancelled, scratch, null)
                    .configure("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';"
                            + " SET GLOBAL enable_external_file_cache = false;");
        } catch (SQLException e) {
            scratch.close();
            throw DuckDbErrors.translate(e, null, settings);
        }
    }

    /** Another connection to the same database, under the same memory limit. Close it before this one. */
    public DuckDb connect() {
        try {
            return new DuckDb(
                            connection.duplicate(),
                            settings,
                            throwIfCancelled,
                            new ScratchFiles(scratch.folder()),
                            this)
                    .configure("");
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** Threads stop scanning while the stream's buffer is full, and by default it holds one megabyte. */
    private DuckDb configure(String first) {
        try (Statement statement = connection.createStatement()) {
            long buffer = Math.clamp(settings.memoryBytes() / 16, 1 << 20, 64 << 20);
            statement.execute(first + "SET streaming_buffer_size = '" + buffer + "B'");
            return this;
        } catch (SQLException e) {
            close();
            throw translate(e);
        }
    }

    /** An expression for exactly this text. */
    public static String literal(String text) {
        String quoted = "'" + text.replace("'", "''") + "'";
        return text.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    public void execute(String sql) {
        update(sql);
    }

    /** Runs a statement, and gives the number of rows that it inserted or copied. */
    public long update(String sql) {
        try (Statement statement = connection.createStatement()) {
            return await(statement, () -> statement.execute(sql) ? 0 : statement.getLargeUpdateCount());
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /**
     * The search for repeated expressions takes quadratic time: about half a minute for 1,500 columns of text. DuckDB
     * can turn it off only for the whole database, so it stays on until a wide table is read.
     */
    public void expectColumns(int count) {
        if (count > MANY_COLUMNS) {
            execute("SET GLOBAL disabled_optimizers = 'common_subexpressions'");
        }
    }

    /** Works after a cancellation too. */
    public void dropTable(String table) {
        drop("TABLE", table);
    }

    public void dropView(String view) {
        drop("VIEW", view);
    }

    private void drop(String kind, String name) {
        inputFailure.set(null);
        try (Statement statement = connection.createStatement()) {
            statement.execute("DROP " + kind + " IF EXISTS " + name);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** All rows of a query with a small result. */
    public <T> List<T> list(String sql, RowReader<T> reader) {
        throwIfCancelled.run();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<T> result = new ArrayList<>();
            while (rows.next()) {
                result.add(reader.read(rows));
            }
            return result;
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** The first columns, which are BIGINT, of a query of one row. Unlike {@link #list}, it can be cancelled as it runs. */
    public long[] longs(String sql, int columns) {
        long[] values = new long[columns];
        chunks(sql, chunk -> {
            Arrays.setAll(values, chunk::firstLong);
            return true;
        });
        return values;
    }

    /** Streams a query, in order, until it ends or {@code more} says false. */
    public void chunks(String sql, Predicate<Chunk> more) {
        try (var statement = (DuckDBPreparedStatement) connection.prepareStatement(sql);
                DuckDBChunkedResult result = await(statement, statement::query)) {
            while (result.nextChunk()) {
                throwIfCancelled.run();
                if (result.chunk().rowCount() > 0 && !more.test(new Chunk(result.chunk()))) {
                    return;
                }
            }
            JdbcInternals.checkError(result);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** Streams a query whose columns have the schema's types. A timestamp may also be a BIGINT of microseconds. */
    public void batches(String sql, Schema schema, Predicate<Batch> more) {
        BatchBuffer buffer = new BatchBuffer(schema, settings.memoryBytes());
        chunks(sql, chunk -> {
            buffer.add(chunk);
            return !buffer.isFull() || more.test(buffer.take());
        });
        if (buffer.rows() > 0) {
            var _ = more.test(buffer.take());
        }
    }

    /** Makes a {@code duckdb_scalar_function} of the C API known to the whole database. */
    void register(long function) {
        JdbcInternals.register(connection, function);
    }

    /** Makes a temporary view of the {@code ArrowArrayStream} at this address. */
    public void createView(String name, long arrowStream) {
        try {
            JdbcInternals.createView(connection, name, arrowStream);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** Gives the cause of the failure that a view is about to report, since DuckDB passes on only text. Thread-safe. */
    public void failWith(Throwable cause) {
        inputFailure.compareAndSet(null, cause);
    }

    public ParseFunctions.Sql parser(ColumnType type) {
        return parsers.of(this, type);
    }

    /** A test of rows' numbers for this database's queries. The caller closes it. */
    public RowFilters.Filter rowFilter(LongPredicate test) {
        return filters.open(this, test);
    }

    public FrameSettings settings() {
        return settings;
    }

    /** A name for just this file. DuckDB takes any path as a glob, so one with such marks goes through a link. */
    public String plainName(Path file) {
        if (file.startsWith(scratch.folder()) || file.toString().chars().noneMatch(c -> "*?[\\".indexOf(c) >= 0)) {
            return file.toString();
        }
        try {
            return Files.createSymbolicLink(scratch.fresh(), file).toString();
        } catch (IOException e) {
            throw scratch.failure(e);
        }
    }

    public ScratchFiles scratch() {
        return scratch;
    }

    public void throwIfCancelled() {
        throwIfCancelled.run();
    }

    /** Names the file that failures are about, from now on. */
    public void reading(@Nullable String file) {
        reading = file;
    }

    /** Runs native work on another thread, so that this one can notice a cancellation and interrupt it. */
    private <T> T await(Statement statement, Call<T> call) throws SQLException {
        throwIfCancelled.run();
        Future<T> running = STATEMENTS.submit(call::run);
        RuntimeException stop = null;
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    // A result that arrives despite a cancellation is returned, so that the caller closes it.
                    return running.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException e) {
                    stop = stop == null ? cancellation() : stop;
                } catch (InterruptedException e) {
                    interrupted = true;
                    stop = new CoppiceException(ErrorCode.CANCELLED, "The work was interrupted.", e);
                } catch (ExecutionException e) {
                    if (stop == null && e.getCause() instanceof SQLException failure) {
                        throw failure;
                    }
                    throw stop == null ? CoppiceException.from(e) : stop;
                }
                if (stop != null) {
                    statement.cancel();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private @Nullable RuntimeException cancellation() {
        try {
            throwIfCancelled.run();
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }

    private CoppiceException translate(SQLException failure) {
        Throwable own = inputFailure.getAndSet(null);
        return own == null ? DuckDbErrors.translate(failure, reading, settings) : CoppiceException.from(own);
    }

    @Override
    public void close() {
        try (scratch;
                var _ = ownsDatabase ? parsers : null;
                var _ = ownsDatabase ? filters : null) {
            connection.close();
        } catch (SQLException e) {
            throw translate(e);
        }
    }
}
