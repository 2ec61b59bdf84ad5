package dev.coppice.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.CudaException;
import ai.rapids.cudf.Table;
import dev.coppice.cuda.Gpu;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.FrameExecutor;
import dev.coppice.frame.FrameSettings;
import dev.coppice.frame.PreparedRows;
import dev.coppice.frame.Scan;
import dev.coppice.frame.Tally;
import dev.coppice.frame.ValueCounts;
import dev.coppice.pipeline.Expr;
import dev.coppice.pipeline.Feature;
import dev.coppice.pipeline.Label;
import dev.coppice.pipeline.Plan;
import dev.coppice.pipeline.Program;
import dev.coppice.spec.BadRows;
import dev.coppice.storage.Storage;
import dev.coppice.table.Batch;
import dev.coppice.table.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Runs pipelines on the GPU, where Parquet rows stay from decode to training. For one thread. */
public final class CudfExecutor implements FrameExecutor {
    private static final int HOST_BATCH_ROWS = 65_536;

    private final FrameSettings settings;
    private final Runnable throwIfCancelled;
    private final DeviceBudget budget;
    private final HostDecoder host;
    private boolean closed;

    public CudfExecutor(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
        whyUnavailable().ifPresent(reason -> {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE, "Cannot run on the GPU: " + reason + ". Use the device cpu.");
        });

        this.settings = settings;
        this.throwIfCancelled = throwIfCancelled;
        budget = new DeviceBudget((long) (Gpu.get().totalBytes() * settings.gpuMemoryShare()));
        host = new HostDecoder(storage, settings, budget, throwIfCancelled);
        CudfRuntime.acquire(budget);
    }

    /** The first call where there is a card loads cuDF's libraries, which takes seconds. */
    public static Optional<String> whyUnavailable() {
        return CudfRuntime.whyUnavailable();
    }

    @Override
    public Map<String, ValueCounts> count(Scan scan, List<String> columns, int limit) {
        Plan plan = scan.compile();
        Tally tally = new Tally(columns, limit);
        List<String> names = tally.open();
        List<Expr> keys = names.stream().map(plan::groupKey).toList();
        if (!names.isEmpty()) {
            select(scan, with(keys, plan.heldOut()), plan.kept(), rows -> {
                for (int i = 0; i < names.size(); i++) {
                    DeviceCounter.count(tally, names.get(i), keys.get(i).type(), rows.get(i), rows.getLast(), limit);
                }
                return !tally.open().isEmpty();
            });
        }
        return tally.result();
    }

    @Override
    public PreparedRows prepare(Scan scan, List<Feature> features, Label label) {
        Plan plan = scan.compile();
        List<Expr> results = with(plan.example(features, label), plan.kept());
        DeviceRows prepared = new DeviceRows(features.size(), scan.estimatedRows(), settings, budget);
        try {
            prepared.finish(compute(scan, results, table -> {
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
            select(scan, columns, plan.keptAndHeldOut(), rows -> {
                output.write(rows);
                return true;
            });
            return output.finish();
        }
    }

    @Override
    public void rows(Scan scan, Consumer<Batch> consumer) {
        Plan plan = scan.compile();
        List<Expr> columns = plan.columns();
        select(scan, columns, plan.kept(), rows -> {
            try (Table all = Columns.table(rows)) {
                for (int from = 0; from < all.getRowCount(); from += HOST_BATCH_ROWS) {
                    try (Table some = Columns.slice(all, from, HOST_BATCH_ROWS)) {
                        List<Values> values = IntStream.range(0, columns.size())
                                .mapToObj(i -> Columns.download(
                                        some.getColumn(i), columns.get(i).type()))
                                .toList();
                        consumer.accept(new Batch(plan.output(), values, (int) some.getRowCount()));
                    }
                }
            }
            return true;
        });
    }

    /** The rows that DuckDB has decoded for this executor. */
    long rowsDecodedOnHost() {
        return host.rowsDecoded();
    }

    /** Lends {@code more} the results, never empty, in the rows where the condition is true, until it says false. */
    private void select(Scan scan, List<Expr> results, Expr condition, Predicate<List<ColumnVector>> more) {
        var _ = compute(scan, with(results, condition), table -> {
            try (Table all = Columns.table(Columns.of(table).subList(0, results.size()));
                    Table chosen = all.filter(table.getColumn(results.size()))) {
                return chosen.getRowCount() == 0 || more.test(Columns.of(chosen));
            }
        });
    }

    /** Lends {@code more} the results for every row, a table at a time, until it says false. */
    private BadRows compute(Scan scan, List<Expr> results, Predicate<Table> more) {
        throwIfCancelled.run();
        try (DeviceProgram program = new DeviceProgram(results);
                DeviceScan pass = new DeviceScan(
                        host, budget, scan, program.inputs(), (rows, file) -> compute(program, rows, file, more))) {
            return pass.run();
        } catch (OutOfMemoryError e) {
            throw new CoppiceException(
                    ErrorCode.OUT_OF_MEMORY,
                    "Cannot prepare the rows within the job's share of the GPU (%d MiB): %s. Raise the share, or use the device cpu."
                            .formatted(budget.shareBytes() >> 20, e.getMessage()),
                    e);
        } catch (CudaException e) {
            throw new CoppiceException(ErrorCode.DEVICE_FAULT, "The GPU failed: " + e.getMessage(), e);
        }
    }

    private boolean compute(DeviceProgram program, Table rows, int file, Predicate<Table> more) {
        int most = budget.rowsAtOnce(program.peakColumns());
        for (long from = 0; from < rows.getRowCount(); from += most) {
            throwIfCancelled.run();
            try (Table some = Columns.slice(rows, (int) from, most);
                    Table computed = program.run(some, file)) {
                if (!more.test(computed)) {
                    return false;
                }
            }
        }
        return true;
    }

    private static List<Expr> with(List<Expr> nodes, Expr last) {
        List<Expr> all = new ArrayList<>(nodes);
        all.add(last);
        return all;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            CudfRuntime.release();
            host.close();
        }
    }
}
