package dev.coppice.executor.profile;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.frame.CountingExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitReader;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.evaluator.Evaluator;
import dev.coppice.lib.pipeline.expression.FilterChain;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.storage.ConcurrentRequests;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.profile.ColumnProfile;
import dev.coppice.messages.profile.ProfileRequest;
import dev.coppice.messages.profile.ProfileResult;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Summarises some columns: on a worker from its rows, and on the driver from the workers' parts. For one thread. */
public final class Profiler {

    private final List<Column> columns;
    private final List<ColumnSummary> summaries;
    private long read;
    private long kept;
    private ReadReport report = ReadReport.NONE;

    /** No column may be of an unsupported type. */
    public Profiler(List<Column> columns, SketchSize size) {
        this.columns = columns;
        this.summaries =
                columns.stream().map(column -> ColumnSummary.of(column, size)).toList();
    }

    /**
     * Reads a share of the rows on the CPU, where the in-JVM evaluator runs the steps.
     *
     * @param progress is told about what share of the rows is done
     */
    public void read(
            Storage storage, FrameSettings settings, Scan scan, Runnable throwIfCancelled, DoubleConsumer progress) {
        Plan plan = scan.compile();
        Optional<FilterChain> chain = FilterChain.in(plan.kept());
        Program program = Program.of(Stream.of(
                        columns.stream().map(column -> plan.column(column.name())),
                        chain.map(FilterChain::passed).stream(),
                        Stream.of(plan.kept()))
                .flatMap(nodes -> nodes)
                .toList());
        long[] byPassed = new long[chain.map(FilterChain::filters).orElse(0) + 1];
        Evaluator evaluator = new Evaluator(program);
        SplitFiles files = new SplitFiles(storage, scan, throwIfCancelled);
        try (DuckDb db = DuckDb.open(settings, throwIfCancelled)) {
            report = report.plus(new SplitReader(db)
                    .read(files, scan.splits(), program.inputs().names(), split -> (batch, numbers) -> {
                        List<Values> values = evaluator.run(batch, split.file(), row -> numbers[row]);
                        add(values, batch.rows(), settings.threads());
                        for (int row = 0; chain.isPresent() && row < batch.rows(); row++) {
                            byPassed[(int) ((Values.Longs) values.get(columns.size())).values()[row]]++;
                        }
                        progress.accept(Math.min(1, (double) read / Math.max(1, scan.estimatedRows())));
                        return true;
                    })
                    .withDropped(Arrays.stream(byPassed, 0, byPassed.length - 1)
                            .boxed()
                            .toList()));
        }
    }

    /** Reads a share of the rows through an executor that counts their values. */
    public void read(CountingExecutor counter, Scan scan, DoubleConsumer progress) {
        WrittenRows written = counter.countValues(
                scan,
                columns.stream().map(Column::name).toList(),
                (column, values, counts) -> summaries.get(column).addCounted(values, counts),
                rows -> progress.accept(Math.min(1, (double) rows / Math.max(1, scan.estimatedRows()))));
        read += written.read();
        kept += written.rows();
        report = report.plus(written.report());
    }

    /** The columns' values come first, and last whether each row is kept. */
    private void add(List<Values> values, int batchRows, int threads) {
        Values.Longs keep = (Values.Longs) values.getLast();
        int[] rows = IntStream.range(0, batchRows)
                .filter(row -> !keep.isMissing(row) && keep.values()[row] == 1)
                .toArray();
        read += batchRows;
        kept += rows.length;
        ConcurrentRequests.map(
                IntStream.range(0, summaries.size()).boxed().toList(),
                threads,
                i -> {
                    summaries.get(i).add(values.get(i), rows);
                    return i;
                },
                () -> {});
    }

    public ProfilePart part() {
        return new ProfilePart(
                read,
                kept,
                report,
                summaries.parallelStream().map(ColumnSummary::state).toList());
    }

    public void merge(ProfilePart part) {
        read += part.read();
        kept += part.kept();
        report = report.plus(part.report());
        IntStream.range(0, summaries.size())
                .parallel()
                .forEach(i -> summaries.get(i).merge(part.columns().get(i)));
    }

    public ProfileResult.Rows rows() {
        return new ProfileResult.Rows(read, kept);
    }

    public ReadReport report() {
        return report;
    }

    public List<ColumnProfile> profiles(ProfileRequest request) {
        return summaries.parallelStream()
                .map(summary -> summary.profile(kept, request))
                .toList();
    }
}
