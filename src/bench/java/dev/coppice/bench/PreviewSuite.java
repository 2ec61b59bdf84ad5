package dev.coppice.bench;

import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times previews over HTTP, and what it costs a job to count the rows of each filter. */
@Command(name = "preview", description = "Previews of steps, cold and warm, beside the job that they stand for")
final class PreviewSuite extends Suite {
    private static final String FILTERS = """
            {"filter": "fare_amount > 5"}, {"filter": "pickup_longitude < 0"}""";
    private static final String ONE_FILTER = """
            {"filter": "fare_amount > 5 AND pickup_longitude < 0"}""";
    private static final String ROW_WISE = FILTERS + """
            , {"derive": {"hour": "hour(pickup_datetime AT TIME ZONE 'America/New_York')"}}""";
    private static final String WHOLE_TABLE = ROW_WISE + """
            , {"bucketize": {"columns": "trip_distance", "quantiles": 10}},
            {"groupBy": {"keys": ["hour", "trip_distance"], "aggregates": {"fare": "mean(fare_amount)"}}}, {"sort": "fare"}""";

    @Option(names = "rows", description = "Of the Parquet files. The CSV file has those of the first, up to 4,500,000")
    int rows = 50_000_000;

    @Option(names = "runs", description = "Of each job, of which the median counts")
    int runs = 3;

    @Override
    void run(Report report) {
        report.section("Previews: %,d trips".formatted(rows));
        try (TripFiles trips = new TripFiles(rows);
                ServiceProcess service = trips.serve(Map.of());
                ApiClient api = new ApiClient(service.base())) {
            Path first = trips.files().getFirst();
            Path text = first.resolveSibling("trips.csv");
            try (DuckDb db = trips.openDuckDb()) {
                db.execute("COPY (FROM read_parquet(%s)) TO %s"
                        .formatted(DuckDb.literal(first.toString()), DuckDb.literal(text.toString())));
            }
            register(api, "again", trips.files().reversed());
            register(api, "text", List.of(text));
            register(api, "first", List.of(first));

            report.figure("The first preview, which starts the process", "ms", preview(api, "taxi", ROW_WISE));
            report.figure("The first of other Parquet files", "ms", preview(api, "again", ROW_WISE));
            report.figure("The first of a CSV file", "ms", preview(api, "text", ROW_WISE));
            report.figure("Another, two filters and a derive", "ms", warm(api, ROW_WISE));
            report.time(
                    "Another, with quantiles, a groupBy and a sort",
                    "ms",
                    warm(api, WHOLE_TABLE),
                    "the job",
                    job(api, "taxi", WHOLE_TABLE));
            counting(report, api, "first", "Parquet");
            counting(report, api, "text", "CSV");
        }
    }

    private void counting(Report report, ApiClient api, String dataset, String format) {
        double[] apart = new double[runs];
        double[] together = new double[runs];
        for (int run = 0; run < runs; run++) {
            together[run] = job(api, dataset, ONE_FILTER);
            apart[run] = job(api, dataset, FILTERS);
        }
        report.time(
                "A transform that counts two filters, " + format,
                "ms",
                median(DoubleStream.of(apart)),
                "as one filter",
                median(DoubleStream.of(together)));
    }

    private static void register(ApiClient api, String name, List<Path> files) {
        api.send("PUT", "/api/v1/datasets/" + name, TaxiRecipe.dataset(files));
    }

    private static double warm(ApiClient api, String steps) {
        return median(DoubleStream.generate(() -> preview(api, "taxi", steps)).limit(9));
    }

    private static double preview(ApiClient api, String dataset, String steps) {
        return millis(
                () -> api.send("POST", "/api/v1/datasets/" + dataset + "/preview", "{\"steps\": [" + steps + "]}"));
    }

    private static double job(ApiClient api, String dataset, String steps) {
        String request = """
                {"type": "transform", "dataset": "%s", "output": {"dataset": "out"}, "steps": [%s]}""".formatted(dataset, steps);
        return millis(() -> api.run(request, _ -> {}));
    }

    private static double millis(Runnable call) {
        long start = System.nanoTime();
        call.run();
        return (System.nanoTime() - start) / 1e6;
    }

    private static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted[sorted.length / 2];
    }
}
