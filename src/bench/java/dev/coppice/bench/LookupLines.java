package dev.coppice.bench;

import static java.util.Objects.requireNonNull;

import com.sun.management.OperatingSystemMXBean;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.duckdb.DuckDbExecutor;
import dev.coppice.lib.frame.keyed.KeyedPass;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.AsOf;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** What a lookup adds to the time that a prediction takes to make one row's features, on one thread. */
final class LookupLines {
    /** So many different rows are asked about in turn, so that a large table is not found in the processor's cache. */
    private static final int ROWS = 1 << 18;

    private static final int ROWS_A_CALL = 1 << 10;
    private static final int CITIES = 50;

    /** It is warm after so many turns in a row in which the JIT, the collector and the kernel have run for less than so long. */
    private static final int QUIET_TURNS = 3;

    private static final long QUIET_NANOS = 100_000_000;
    private static final int MAX_WARM_TURNS = 30;

    private static final Schema KEYS =
            new Schema(List.of(new Column("customer", ColumnType.STRING), new Column("at", ColumnType.INTEGER)));
    private static final Schema VALUES = new Schema(List.of(
            new Column("score", ColumnType.DOUBLE),
            new Column("orders", ColumnType.INTEGER),
            new Column("city", ColumnType.STRING)));
    private static final List<Feature> FEATURES = List.of(
            new Feature("score", ColumnType.DOUBLE, null),
            new Feature("orders", ColumnType.INTEGER, null),
            new Feature(
                    "city",
                    ColumnType.STRING,
                    IntStream.range(0, CITIES).mapToObj(i -> "city-" + i).toList()));

    private final EtlBench bench;
    private final Path folder;
    private final Storage storage;
    private final FrameSettings settings;

    LookupLines(EtlBench bench) {
        this.bench = bench;
        folder = bench.fresh("-tables");
        storage = new Storage(new StorageSettings(
                folder + "/storage", List.of(requireNonNull(folder.getParent()).toString())));
        settings = new FrameSettings(2L << 30, Runtime.getRuntime().availableProcessors(), folder + "/scratch", 0.5);
    }

    void run(Report report) {
        report.section("One row's features, with a number, a count and a category looked up by a random string key");
        measure(report, 10_000, 1);
        measure(report, 1_000_000, 1);
        measure(report, 10_000, 10);
        measure(report, 100_000, 30);
    }

    /** With more than one row for a key, it is an as-of lookup. */
    private void measure(Report report, int keys, int rowsAKey) {
        FittedPipeline pipeline = read(keys, rowsAKey);
        VocabularyStore store = VocabularyStore.inMemory();
        pipeline.archives().forEach(archive -> store.load(storage, archive, _ -> true));
        FeatureEvaluator looking = new FeatureEvaluator(KEYS, pipeline.steps(), FEATURES, store);
        FeatureEvaluator sent = new FeatureEvaluator(VALUES, List.of(), FEATURES);
        Random random = new Random(0);
        List<Batch> asked = new ArrayList<>();
        List<Batch> answers = new ArrayList<>();
        float[] ours = new float[FEATURES.size()];
        float[] expected = new float[FEATURES.size()];
        for (int row = 0; row < ROWS; row++) {
            long found = random.nextInt(keys * rowsAKey);
            asked.add(row(looking.inputs(), "customer-" + found / rowsAKey, Long.toString(found + 1)));
            answers.add(
                    row(VALUES, Double.toString(found / 4.0), Long.toString(found % 100), "city-" + found % CITIES));
            looking.encode(asked.getLast(), ours);
            sent.encode(answers.getLast(), expected);
            if (!Arrays.equals(ours, expected)) {
                throw new CoppiceException(ErrorCode.INTERNAL, "The lookup did not find row " + found + ".");
            }
        }
        Runnable[] calls = {inTurn(looking, asked, ours), inTurn(sent, answers, ours)};
        // Until the JIT is done, and each page of a grown heap has been touched, both run several times slower.
        for (int turn = 0, quiet = 0; turn < MAX_WARM_TURNS && quiet < QUIET_TURNS; turn++) {
            long before = overheadNanos();
            var _ = Stopwatch.medians(calls);
            quiet = overheadNanos() - before < QUIET_NANOS ? quiet + 1 : 0;
        }
        double[] seconds = Stopwatch.medians(calls);
        String line = rowsAKey == 1
                ? "%,d keys".formatted(keys)
                : "as of a time: %,d keys of %d rows".formatted(keys, rowsAKey);
        report.time(
                line, "ns", 1e9 * seconds[0] / ROWS_A_CALL, "the three values sent", 1e9 * seconds[1] / ROWS_A_CALL);
        report.figure(line + ", memory", "MB", store.bytes() / 1e6);
    }

    private static long overheadNanos() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime()
                - ManagementFactory.getThreadMXBean().getCurrentThreadUserTime();
    }

    private static Batch row(Schema schema, String... cells) {
        List<Values> columns = IntStream.range(0, schema.size())
                .<Values>mapToObj(i -> switch (schema.columns().get(i).type()) {
                    case DOUBLE -> new Values.Doubles(new double[] {Double.parseDouble(cells[i])});
                    case INTEGER -> new Values.Longs(new long[] {Long.parseLong(cells[i])}, new boolean[1]);
                    default -> new Values.Strings(new String[] {cells[i]});
                })
                .toList();
        return new Batch(schema, columns, 1);
    }

    private static Runnable inTurn(FeatureEvaluator evaluator, List<Batch> rows, float[] out) {
        return PairedTiming.inTurn(rows.stream()
                .gather(Gatherers.windowFixed(ROWS_A_CALL))
                .<Runnable>map(some -> () -> some.forEach(row -> evaluator.encode(row, out)))
                .toList());
    }

    private FittedPipeline read(int keys, int rowsAKey) {
        Path file = bench.parquet("""
                SELECT 'customer-' || i // %d AS customer, i AS "at", i / 4 AS score, i %% 100 AS orders, 'city-' || i %% %d AS city
                FROM range(%d) rows(i)""".formatted(rowsAKey, CITIES, keys * rowsAKey));
        Snapshot table = new TripReading(storage, folder).register(file.toUri().toString(), null);
        Step lookup = new Step.Lookup(
                "table",
                Map.of("customer", "customer"),
                VALUES.names(),
                rowsAKey == 1 ? null : new AsOf("at", "at", false, null),
                "_right");
        FittedPipeline pipeline = FittedPipeline.EMPTY.then(LookupStep.bind(List.of(lookup), _ -> table.schema()));
        KeyedPass pass = KeyedPass.ofLookups(pipeline.steps(), Map.of("table", table))
                .getFirst()
                .withSplits(Splits.balance(table, 1).getFirst());
        try (FrameExecutor executor = new DuckDbExecutor(storage, settings, () -> {});
                ScratchFiles scratch = new ScratchFiles(settings)) {
            return pass.settle(pipeline, pass.runAlone(executor.fitter(), scratch, storage, Location.stored("tables")));
        }
    }
}
