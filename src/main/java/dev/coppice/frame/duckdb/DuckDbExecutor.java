package dev.coppice.frame.duckdb;

import dev.coppice.frame.Export;
import dev.coppice.frame.FileSink;
import dev.coppice.frame.FrameExecutor;
import dev.coppice.frame.FrameSettings;
import dev.coppice.frame.PreparedRows;
import dev.coppice.frame.Scan;
import dev.coppice.frame.ValueCounts;
import dev.coppice.frame.Written;
import dev.coppice.pipeline.Expr;
import dev.coppice.pipeline.Feature;
import dev.coppice.pipeline.Label;
import dev.coppice.pipeline.Plan;
import dev.coppice.spec.Split;
import dev.coppice.storage.Storage;
import dev.coppice.table.Batch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs pipelines on the CPU. Half of the memory budget is DuckDB's, and half is for prepared rows. For one thread. */
public final class DuckDbExecutor implements FrameExecutor {
    private final Storage storage;
    private final FrameSettings settings;
    private final DuckDb db;
    private final JavaFunctions functions = new JavaFunctions();

    public DuckDbExecutor(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
        this.storage = storage;
        this.settings = settings;
        db = DuckDb.open(settings.withHalfTheMemory(), throwIfCancelled);
    }

    @Override
    public Map<String, ValueCounts> count(Scan scan, List<String> columns, int limit) {
        return new ValueCounter(db, storage, scan, columns, limit).count();
    }

    @Override
    public PreparedRows prepare(Scan scan, List<Feature> features, Label label) {
        Plan plan = scan.compile();
        List<Expr> results = plan.example(features, label);
        String columns = IntStream.rangeClosed(0, features.size())
                .mapToObj(i -> HostRows.asFloat(ProgramSql.result(i)) + ", ")
                .collect(Collectors.joining("", "", ProgramSql.result(features.size() + 1)));
        PlanRunner runner = new PlanRunner(db, storage, scan);
        HostRows prepared = new HostRows(features.size(), scan.estimatedRows(), settings);
        try {
            for (Split split : scan.splits()) {
                runner.run(split, results, plan.kept(), (in, rows) -> {
                    prepared.opened(in);
                    db.chunks("SELECT " + columns + " FROM " + rows, chunk -> {
                        prepared.add(chunk);
                        return true;
                    });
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
    public Written write(Scan scan, Export export, FileSink sink) {
        return functions.unwrapping(
                () -> new Exporter(db, functions, new PlanRunner(db, storage, scan), scan, export).write(sink));
    }

    @Override
    public long writeHeldOut(Scan scan, Path parquetFile) {
        return HeldOutWriter.write(db, new PlanRunner(db, storage, scan), scan, parquetFile);
    }

    @Override
    public void rows(Scan scan, Consumer<Batch> consumer) {
        Plan plan = scan.compile();
        PlanRunner runner = new PlanRunner(db, storage, scan);
        for (Split split : scan.splits()) {
            runner.run(
                    split,
                    plan.columns(),
                    plan.kept(),
                    (_, rows) -> db.batches("FROM " + rows, plan.output(), batch -> {
                        consumer.accept(batch);
                        return true;
                    }));
        }
    }

    @Override
    public void close() {
        try (functions) {
            db.close();
        }
    }
}
