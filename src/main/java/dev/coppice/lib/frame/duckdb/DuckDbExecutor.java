package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.ByteBudget;
import dev.coppice.lib.frame.Export;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.Fitter;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.PreparedRows;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.frame.TableOperator;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs pipelines on the CPU. For training, half of the memory budget is DuckDB's and half is for prepared rows; for
 * other work DuckDB has it all. For one thread.
 */
public final class DuckDbExecutor implements FrameExecutor {
    /**
     * The least memory for each thread. With less, a thread's pinned buffers leave DuckDB nothing that it could spill.
     */
    private static final long THREAD_BYTES = 96 << 20;

    private final Storage storage;
    private final FrameSettings settings;
    private final Runnable throwIfCancelled;
    private final ByteBudget forRows;
    private @Nullable Session half;
    private @Nullable Session whole;

    public DuckDbExecutor(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
        this.storage = storage;
        this.settings = settings;
        this.throwIfCancelled = throwIfCancelled;
        this.forRows = new ByteBudget(settings.memoryBytes() / 2);
    }

    private Session half() {
        if (half == null) {
            half = new Session(storage, settings.withHalfTheMemory(), throwIfCancelled);
        }
        return half;
    }

    private Session whole() {
        if (whole == null) {
            whole = withAllTheMemory(affordableThreads());
        }
        return whole;
    }

    private int affordableThreads() {
        return Math.clamp(settings.memoryBytes() / THREAD_BYTES, 1, settings.threads());
    }

    private Session withAllTheMemory(int threads) {
        return new Session(
                storage,
                new FrameSettings(settings.memoryBytes(), threads, settings.scratchDir(), settings.gpuMemoryShare()),
                throwIfCancelled);
    }

    @Override
    public Map<String, ValueCounts> count(Scan scan, List<String> columns, int limit) {
        return new ValueCounter(half(), scan, columns, limit).count();
    }

    @Override
    public PreparedRows prepare(Scan scan, List<Feature> features, Label label) {
        Plan plan = scan.compile();
        List<Expr> results = plan.example(features, label);
        String columns = IntStream.range(0, results.size() - 1)
                .mapToObj(i -> HostRows.asFloat(ProgramSql.result(i)) + ", ")
                .collect(Collectors.joining("", "", ProgramSql.result(results.size() - 1)));
        PlanRunner runner = new PlanRunner(half(), scan);
        HostRows prepared = new HostRows(
                features.size(), label.lanes(), scan.estimatedRows(), forRows, Path.of(settings.scratchDir()));
        try {
            for (List<Split> splits : runner.streams()) {
                runner.run(splits, results, plan.kept(), (run, rows) -> {
                    half().db().chunks("SELECT " + columns + " FROM " + rows, chunk -> {
                        prepared.add(chunk);
                        return true;
                    });
                    prepared.count(run.written(0));
                });
            }
            prepared.finish();
            return prepared;
        } catch (RuntimeException | Error e) {
            prepared.close();
            throw e;
        }
    }

    @Override
    public WrittenRows write(Scan scan, Export export, FileSink sink) {
        if (Exporter.scoredBatchBytes(scan, export) <= settings.memoryBytes() / affordableThreads() / 2) {
            return write(whole(), scan, export, sink);
        }
        // With one thread DuckDB has no order to restore, so it writes each row group as soon as that is full.
        try (Session serial = withAllTheMemory(1)) {
            return write(serial, scan, export, sink);
        }
    }

    private static WrittenRows write(Session session, Scan scan, Export export, FileSink sink) {
        return session.functions().unwrapping(() -> new Exporter(session, scan, export).write(sink));
    }

    @Override
    public void scoreHeldOut(Scan scan, Scorer scorer) {
        Plan plan = scan.compile();
        List<Expr> results = plan.heldOutExample(scorer.recipe());
        Session session = whole();
        PlanRunner runner = new PlanRunner(session, scan);
        String scores = new ScoreFunction(session.db(), session.functions(), scorer).call(0);
        for (List<Split> splits : runner.runs()) {
            try (OpenRun run = runner.open(session.db(), splits, results, plan.keptAndHeldOut(), SplitSql.Reads.ONCE)) {
                String query = "SELECT count(" + scores + ") FROM " + run.select(results, plan.keptAndHeldOut());
                var _ = session.functions().unwrapping(() -> session.db().longs(query, 1));
            }
        }
    }

    @Override
    public ReadReport compute(Scan scan, List<Expr> results, Expr condition, Consumer<Batch> consumer) {
        Session session = half();
        PlanRunner runner = new PlanRunner(session, scan);
        Schema schema = Program.schema(results);
        ReadReport report = ReadReport.NONE;
        for (List<Split> splits : runner.streams()) {
            try (OpenRun run = runner.open(session.db(), splits, results, condition, SplitSql.Reads.ONCE)) {
                session.db().batches("FROM " + run.select(results, condition), schema, batch -> {
                    consumer.accept(batch);
                    return true;
                });
                report = report.plus(run.written(0).report());
            }
        }
        return report;
    }

    @Override
    public Fitter fitter() {
        return new DuckDbFitter(whole());
    }

    @Override
    public TableOperator tables() {
        return new DuckDbTables(whole());
    }

    @Override
    public long writeHeldOut(Scan scan, Path parquetFile) {
        return HeldOutWriter.write(half().db(), new PlanRunner(half(), scan), scan, parquetFile);
    }

    @Override
    public void rows(Scan scan, Consumer<Batch> consumer) {
        Plan plan = scan.compile();
        new DuckDbTables(half()).peek(scan, plan.columns(), plan.kept(), batch -> {
            consumer.accept(new Batch(plan.output(), batch.columns(), batch.rows()));
            return true;
        });
    }

    @Override
    public void close() {
        try (var _ = half;
                var _ = whole) {
            half = null;
            whole = null;
        }
    }
}
