package dev.coppice.bench;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.storage.Folders;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The steps that keep a table by key: what a lookup adds to a prediction, and target encoding as a job. */
@Command(name = "keyed", description = "Lookups at predict time, and target encoding beside DuckDB")
final class KeyedSuite extends Suite {
    enum Part {
        LOOKUP,
        ENCODE
    }

    private static final String ENCODE = """
            [{"targetEncode": {"columns": ["city", "merchant"], "label": "y"}}]""";

    @Option(names = "parts", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}")
    List<Part> parts = List.of(Part.values());

    @Option(names = "devices", split = ",", description = "Some of cpu and cuda; by default all that the machine has")
    @Nullable
    List<Processor> processors;

    @Option(names = "rows", description = "The rows that are encoded; the default depends on the device")
    @Nullable
    Integer rows;

    @Option(names = "runs", description = "How often each job is measured")
    int runs = 3;

    @Option(names = "folder", description = "Where the generated files go")
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));

    @Override
    void run(Report report) {
        try (EtlBench bench = new EtlBench(folder, runs)) {
            if (parts.contains(Part.LOOKUP)) {
                new LookupLines(bench).run(report);
            }
            if (parts.contains(Part.ENCODE)) {
                encode(
                        bench,
                        requireNonNullElse(rows, Gpu.whyUnavailable().isEmpty() ? 50_000_000 : 5_000_000),
                        report);
            }
        }
    }

    private void encode(EtlBench bench, int count, Report report) {
        report.section(
                "targetEncode of 1,000 cities and 100,000 merchants: %,d rows from Parquet to Parquet, median of %d"
                        .formatted(count, runs));
        try (EtlService service = bench.serve(Map.of())) {
            List<Path> files = List.of(bench.parquet("""
                    SELECT i AS id, 'city-' || CAST(floor(1000 * u(i, 0)) AS BIGINT) AS city,
                      CAST(floor(100000 * u(i, 1)) AS BIGINT) AS merchant, round(100 * u(i, 2), 2) AS y
                    FROM range(%d) rows(i)""".formatted(count)));
            String dataset = service.register(files);
            double byHand = bench.median(() -> byHand(bench, files, count), seconds -> seconds);
            for (String device : Processor.names(processors, Processor.fastest(), Processor.CPU)) {
                requireRows(service.transform(dataset, ENCODE, device).rows(), count);
                EtlService.Run run =
                        bench.median(() -> service.transform(dataset, ENCODE, device), EtlService.Run::seconds);
                report.time(device + ": fit and write", "s", run.seconds(), "DuckDB by hand", byHand);
                report.figure(
                        device + ": of which fitting",
                        "s",
                        run.result().at("/seconds/fit").asDouble());
            }
        }
    }

    /**
     * The same encodings, out of five folds with a smoothing of 20. The means go into tables first: as one query, DuckDB
     * chose joins that took a hundred times as long.
     */
    private static double byHand(EtlBench bench, List<Path> files, int count) {
        String rows = "(SELECT *, hash(id) % 5 AS fold FROM " + EtlBench.read(files) + ")";
        Path output = bench.fresh("-output");
        Folders.empty(output);
        try (DuckDb db = bench.openDuckDb()) {
            long start = System.nanoTime();
            db.update(means("city", rows));
            db.update(means("merchant", rows));
            requireRows(
                    db.update("""
                    COPY (SELECT id, c.mean AS city, m.mean AS merchant, y FROM %s AS r
                      LEFT JOIN by_city AS c ON c.city = r.city AND c.fold = r.fold
                      LEFT JOIN by_merchant AS m ON m.merchant = r.merchant AND m.fold = r.fold)
                    TO %s (FORMAT parquet)""".formatted(
                                    rows, DuckDb.literal(output.resolve("a").toString()))),
                    count);
            return EtlBench.since(start);
        } finally {
            EtlBench.delete(output);
        }
    }

    private static String means(String column, String rows) {
        return """
                CREATE TEMP TABLE by_%1$s AS
                SELECT %1$s, fold, (sum(s) OVER own - s + 20 * (sum(s) OVER () - sum(s) OVER part) / (sum(n) OVER () - sum(n) OVER part))
                  / (sum(n) OVER own - n + 20) AS mean
                FROM (SELECT %1$s, fold, sum(y) AS s, count(*) AS n FROM %2$s GROUP BY ALL)
                WINDOW own AS (PARTITION BY %1$s), part AS (PARTITION BY fold)""".formatted(column, rows);
    }

    private static void requireRows(long written, int count) {
        if (written != count) {
            throw new CoppiceException(ErrorCode.INTERNAL, "%d rows were written of %d.".formatted(written, count));
        }
    }
}
