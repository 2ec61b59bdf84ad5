package dev.coppice.bench;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Folders;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** One window step of six functions, from Parquet to Parquet, for three distributions of the key. */
final class WindowLines {
    private static final int FILES = 10;
    private static final String WEEK = "RANGE BETWEEN INTERVAL '7 days' PRECEDING AND CURRENT ROW EXCLUDE GROUP";
    private static final Map<String, String> COLUMNS = Map.of(
            "previous", "lag(amount)",
            "place", "rank()",
            "total", "sum(amount)",
            "week_spent", "sum(amount) OVER (" + WEEK + ")",
            "week_orders", "count(*) OVER (" + WEEK + ")",
            "recent_most", "max(amount) OVER (ROWS 9 PRECEDING)");

    /** The checksum of what every way must agree on, and that of the sums' last bits. */
    private record Checksums(long values, long bits) {}

    enum Key {
        CUSTOMER,
        SHOP,
        NONE;

        List<String> columns() {
            return this == NONE ? List.of() : List.of(name().toLowerCase(Locale.ROOT));
        }

        String title() {
            return switch (this) {
                case CUSTOMER -> "50 rows to a key";
                case SHOP -> "keys by Zipf's law";
                case NONE -> "no key";
            };
        }
    }

    private final EtlBench bench;
    private final EtlService service;
    private final int rows;

    WindowLines(EtlBench bench, EtlService service, int rows) {
        this.bench = bench;
        this.service = service;
        this.rows = rows;
    }

    void run(List<Key> keys, List<String> devices, boolean withSql, Report report) {
        report.section("Windows: six functions over %,d orders of a year, median of %d".formatted(rows, bench.runs()));
        List<Path> files = IntStream.range(0, FILES)
                .parallel()
                .mapToObj(file -> orders((long) rows * file / FILES, rows * (file + 1L) / FILES))
                .toList();
        String dataset = service.register(files);
        String few = service.register(List.of(orders(0, 10_000)));
        for (Key key : keys) {
            String steps = Json.write(
                    List.of(Map.of("window", Map.of("keys", key.columns(), "orderBy", "placed", "columns", COLUMNS))));
            Set<Checksums> ofJobs = new HashSet<>();
            Set<Checksums> ofSql = new HashSet<>();
            String sql = sql(files, key.columns());
            double byHand = withSql ? bench.median(() -> byHand(sql, ofSql), Double::doubleValue) : Double.NaN;
            for (String device : devices) {
                service.transform(few, steps, device);
                EtlService.Run run = bench.median(
                        () -> service.transform(dataset, steps, device, output -> ofJobs.add(checksums(output))),
                        EtlService.Run::seconds);
                if (withSql) {
                    report.time(device + ": " + key.title(), "s", run.seconds(), "DuckDB by hand", byHand);
                } else {
                    report.figure(device + ": " + key.title(), "s", run.seconds());
                }
                run.result().path("warnings").forEach(warning -> report.note(warning.asText()));
            }
            if (ofJobs.size() != 1
                    || ofSql.stream()
                            .anyMatch(sums -> sums.values != ofJobs.iterator().next().values)) {
                throw new CoppiceException(
                        ErrorCode.INTERNAL,
                        "With %s, the jobs gave %s, and SQL %s.".formatted(key.title(), ofJobs, ofSql));
            }
        }
    }

    /** It sorts once. Its sums depend on the order of addition. */
    private static String sql(List<Path> files, List<String> keys) {
        return """
            SELECT *, lag(amount) OVER by_row AS previous, rank() OVER by_time AS place, sum(amount) OVER by_time AS total,
                   sum(amount) OVER week AS week_spent, count(*) OVER week AS week_orders,
                   max(amount) OVER (by_row ROWS 9 PRECEDING) AS recent_most
            FROM %1$s WINDOW by_time AS (%2$s ORDER BY placed), by_row AS (%2$s ORDER BY placed, id),
                 week AS (%2$s ORDER BY placed RANGE BETWEEN INTERVAL '7 days' PRECEDING AND CURRENT ROW EXCLUDE GROUP)""".formatted(EtlBench.read(files), keys.isEmpty() ? "" : "PARTITION BY " + keys.getFirst());
    }

    private Path orders(long from, long to) {
        return bench.parquet("""
                SELECT i AS id, CAST(floor(u(i, 0) * %1$d) AS BIGINT) AS customer, CAST(floor(pow(%1$d, u(i, 1))) AS BIGINT) AS shop,
                       make_timestamp((1704067200 + CAST(u(i, 2) * 31536000 AS BIGINT)) * 1000000) AS placed,
                       round(100 * u(i, 3), 2) AS amount FROM range(%2$d, %3$d) rows(i)""".formatted(Math.ceilDiv(rows, 50), from, to));
    }

    private double byHand(String sql, Set<Checksums> checksums) {
        Path output = bench.fresh("-output");
        Folders.empty(output);
        try (DuckDb db = bench.openDuckDb()) {
            db.execute("SET preserve_insertion_order = false");
            long start = System.nanoTime();
            db.execute("COPY (%s) TO %s (FORMAT parquet)"
                    .formatted(sql, DuckDb.literal(output.resolve("a.parquet").toString())));
            double seconds = EtlBench.since(start);
            checksums.add(checksums(output));
            return seconds;
        } finally {
            EtlBench.delete(output);
        }
    }

    private Checksums checksums(Path output) {
        try (DuckDb db = bench.openDuckDb()) {
            long[] sums = db.longs("""
                    SELECT (bit_xor(hash(id, previous, place, round(total * 100), round(week_spent * 100), week_orders, recent_most)) >> 1)::BIGINT,
                           (bit_xor(hash(id, total, week_spent)) >> 1)::BIGINT FROM\s""" + EtlBench.read(List.of(output)), 2);
            return new Checksums(sums[0], sums[1]);
        }
    }
}
