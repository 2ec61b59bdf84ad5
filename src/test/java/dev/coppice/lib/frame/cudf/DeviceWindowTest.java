package dev.coppice.lib.frame.cudf;

import static dev.coppice.lib.pipeline.Tables.steps;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Rmm;
import ai.rapids.cudf.Table;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.TestFiles;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.TablePlan;
import dev.coppice.testing.GpuTestBase;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partitions are planned by an estimate of a window's memory. One that is too low would send them to the CPU. */
class DeviceWindowTest extends GpuTestBase {
    private static final int ROWS = 500_000;
    private static final String WIDE =
            ", i a, i b, i c, i d, i e, i f, i g, i h, i j, i l, i m, i n, i o, i p, i q, i r";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            i % 1000 k, i / 7 x      | 'y': 'row_number()'
            i k, i / 7 x             | 'a': 'rank()', 'b': 'ntile(4)', 'c': 'mean(x) OVER (RANGE BETWEEN 99 PRECEDING AND 9 FOLLOWING)'
            i k, NULLIF(i % 9, 0) / 7 x | 'a': 'dense_rank()', 'b': 'sum(x) OVER (GROUPS BETWEEN 9 PRECEDING AND 9 FOLLOWING)'
            i % 3 k, i / 7 x         | 'a': 'max(x) OVER (ROWS 999 PRECEDING)', 'b': 'first(x)', 'c': 'lag(x)', 'd': 'sum(x)'
            i % 1000 k, i / 7 x WIDE | 'y': 'lag(x)'
            md5(i::TEXT) k, i / 7 x  | 'y': 'sum(x)'
            i % 3 k, repeat(md5(i::TEXT), 4) x | 'y': 'max(x) OVER (ROWS 9 PRECEDING)'
            i % 3 k, repeat(md5(i::TEXT), 4) x | 'a': 'lag(x)', 'b': 'lead(x)', 'c': 'last(x)'
            i % 3 k, (i % 10)::TEXT x | 'y': 'min(x)'
            """)
    void theEstimateCoversThePeakAndIsUnderTwiceIt(String columns, String functions, @TempDir Path folder) {
        DeviceBudget budget = new DeviceBudget(8L << 30);
        try (TestFiles files = new TestFiles(folder);
                var _ = new CudfExecutor(files.storage(), files.settings(), () -> {});
                ProgramRunner passes = new ProgramRunner(files.storage(), files.settings(), budget, () -> {})) {
            Snapshot table = files.register(files.parquet(
                    "a.parquet",
                    "SELECT i * 7919 %% %d t, %s FROM range(%1$d) rows(i)"
                            .formatted(ROWS, columns.replace("WIDE", WIDE))));
            TableOperation.Window operation = operation(table, functions);
            TableOperation.Side side = operation.sides().getFirst();
            Scan scan = new Scan(table, Splits.balance(table, 1).getFirst(), List.of(), new Holdout.None());
            AtomicLong bytes = new AtomicLong();
            AtomicLong textBytes = new AtomicLong();
            try (DeviceWindow window = new DeviceWindow(operation, budget, () -> {})) {
                var _ = passes.forEach(scan, side.columns(), side.kept(), rows -> {
                    window.add(rows);
                    bytes.addAndGet(rows.getDeviceMemorySize());
                    textBytes.addAndGet(textBytes(rows));
                });
                Rmm.resetScopedMaximumBytesAllocated(Rmm.getTotalBytesAllocated());
                window.compute().close();
            }

            double peak = (double) Rmm.getScopedMaximumBytesAllocated() / ROWS;
            assertThat(DeviceWindow.peakBytes(operation, bytes.doubleValue() / ROWS, textBytes.doubleValue() / ROWS))
                    .isBetween(peak, 2 * peak);
        }
    }

    private static TableOperation.Window operation(Snapshot table, String functions) {
        Segment segment = Segment.of(steps("{'window': {'keys': 'k', 'orderBy': 't', 'columns': {" + functions + "}}}"))
                .getFirst();
        return (TableOperation.Window)
                new TablePlan(table.schema(), segment.steps(), requireNonNull(segment.last()), table.schema(), 0)
                        .operation();
    }

    private static long textBytes(Table rows) {
        return Columns.of(rows).stream()
                .filter(column -> column.getType().equals(DType.STRING))
                .mapToLong(ColumnVector::getDeviceMemorySize)
                .sum();
    }
}
