package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.ByteBudget;
import dev.coppice.lib.frame.CountingExecutor;
import dev.coppice.lib.frame.Export;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.Fitter;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.HostBlocks;
import dev.coppice.lib.frame.PreparedRows;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.frame.TableOperator;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.frame.ValueTally;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.DuckDbExecutor;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Runs pipelines on the GPU, where rows stay from decode to training or to the output's pages. For one thread. */
public final class CudfExecutor implements FrameExecutor, CountingExecutor {
    private final Storage storage;
    private final FrameSettings settings;
    private final Runnable throwIfCancelled;
    private final ProgramRunner passes;
    private final ByteBudget rowsOnDevice;
    private final ByteBudget rowsOnHost;

    /** Runs on the CPU whatever cannot be cut to fit on the device. */
    private @Nullable DuckDbExecutor host;

    private boolean closed;

    public CudfExecutor(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
        whyUnavailable().ifPresent(reason -> {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE, "Cannot run on the GPU: " + reason + ". Use the device cpu.");
        });

        this.storage = storage;
        this.settings = settings;
        this.throwIfCancelled = throwIfCancelled;
        DeviceBudget budget = new DeviceBudget((long) (Gpu.get().totalBytes() * settings.gpuMemoryShare()));
        passes = new ProgramRunner(storage, settings, budget, throwIfCancelled);
        rowsOnDevice = new ByteBudget(budget.blocks());
        rowsOnHost = new ByteBudget(settings.memoryBytes() / 2);
        CudfRuntime.acquire(budget);
    }

    /** The first call where there is a GPU loads cuDF's libraries, which takes seconds. */
    public static Optional<String> whyUnavailable() {
        return CudfRuntime.whyUnavailable();
    }

    @Override
    public Map<String, ValueCounts> count(Scan scan, List<String> columns, int limit) {
        Plan plan = scan.compile();
        ValueTally tally = new ValueTally(columns, limit);
        List<String> names = tally.open();
        List<Expr> keys = names.stream().map(plan::groupKey).toList();
        if (!names.isEmpty()) {
            var _ = passes.select(scan, ProgramRunner.with(keys, plan.heldOut()), plan.kept(), rows -> {
                ColumnVector heldOut = rows.getColumn(names.size());
                for (int i = 0; i < names.size(); i++) {
                    DeviceCounter.count(tally, names.get(i), keys.get(i).type(), rows.getColumn(i), heldOut, limit);
                }
                return !tally.open().isEmpty();
            });
        }
        return tally.result();
    }

    @Override
    public WrittenRows countValues(Scan scan, List<String> columns, Sink sink, LongConsumer progress) {
        Plan plan = scan.compile();
        List<Expr> results = columns.stream().map(plan::column).toList();
        AtomicLong counted = new AtomicLong();
        try (DeviceValueCounts counts =
                new DeviceValueCounts(results.stream().map(Expr::type).toList(), settings, sink, throwIfCancelled)) {
            // A table needs a column, even if none is counted.
            WrittenRows written =
                    passes.forEach(scan, results.isEmpty() ? List.of(plan.kept()) : results, plan.kept(), rows -> {
                        counts.add(rows);
                        progress.accept(counted.addAndGet(rows.getRowCount()));
                    });
            counts.finish();
            return written;
        }
    }

    @Override
    public PreparedRows prepare(Scan scan, List<Feature> features, Label label) {
        Plan plan = scan.compile();
        List<Expr> results = plan.example(features, label);
        int width = features.size();
        Path scratch = Path.of(settings.scratchDir());
        DeviceRows prepared = new DeviceRows(
                width,
                () -> new DeviceBlocks(
                        width,
                        label.lanes(),
                        rowsOnDevice,
                        new HostBlocks(width, label.lanes(), scan.estimatedRows(), rowsOnHost, scratch)));
        try {
            prepared.finish(passes.computeWith(scan, results, plan.kept(), table -> {
                prepared.add(table);
                return true;
            }));
            return prepared;
        } catch (RuntimeException | Error e) {
            prepared.close();
            throw e;
        }
    }

    @Override
    public long writeHeldOut(Scan scan, Path parquetFile) {
        Plan plan = scan.compile();
        List<Expr> columns = plan.rawColumns();
        try (ParquetOutput output = new ParquetOutput(Program.of(columns).inputs(), parquetFile)) {
            var _ = passes.forEach(scan, columns, plan.keptAndHeldOut(), rows -> output.write(Columns.of(rows)));
            return output.finish();
        }
    }

    @Override
    public WrittenRows write(Scan scan, Export export, FileSink sink) {
        return passes.guarded(() -> DeviceExport.write(passes, settings, scan, export, sink));
    }

    @Override
    public void scoreHeldOut(Scan scan, Scorer scorer) {
        Plan plan = scan.compile();
        var _ = passes.forEach(
                scan,
                plan.heldOutExample(scorer.recipe()),
                plan.keptAndHeldOut(),
                rows -> DeviceExport.score(scorer, Columns.of(rows), (int) rows.getRowCount())
                        .close());
    }

    @Override
    public void rows(Scan scan, Consumer<Batch> consumer) {
        Plan plan = scan.compile();
        tables().peek(scan, plan.columns(), plan.kept(), batch -> {
            consumer.accept(new Batch(plan.output(), batch.columns(), batch.rows()));
            return true;
        });
    }

    @Override
    public ReadReport compute(Scan scan, List<Expr> results, Expr condition, Consumer<Batch> consumer) {
        return deviceTables()
                .download(scan, results, condition, batch -> {
                    consumer.accept(batch);
                    return true;
                })
                .report();
    }

    /** Decodes every column and runs the steps, but keeps no row. */
    public WrittenRows check(Scan scan) {
        Plan plan = scan.compile();
        return passes.forEach(scan, plan.columns(), plan.kept(), _ -> {});
    }

    @Override
    public Fitter fitter() {
        return new DeviceFitter(passes, settings, () -> host().fitter());
    }

    @Override
    public TableOperator tables() {
        return deviceTables();
    }

    private DeviceTables deviceTables() {
        return new DeviceTables(passes, settings, () -> host().tables());
    }

    private DuckDbExecutor host() {
        if (host == null) {
            host = new DuckDbExecutor(storage, settings, throwIfCancelled);
        }
        return host;
    }

    /** The rows that DuckDB has decoded for this executor. */
    long rowsDecodedOnHost() {
        return passes.rowsDecodedOnHost();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            CudfRuntime.release();
            try (var _ = host) {
                passes.close();
            }
        }
    }
}
