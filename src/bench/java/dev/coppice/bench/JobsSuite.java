package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times jobs side by side, beside the same jobs alone on the same warm service. It fails if their results differ. */
@Command(name = "jobs", description = "Jobs side by side, beside the same jobs one at a time")
final class JobsSuite extends Suite {
    private static final int SMALL_JOBS = 8;
    private static final int SMALL_ROUNDS = 100;

    /** For how long the long job has the worker to itself before a short one comes. */
    private static final Duration REST = Duration.ofMillis(2500);

    @Option(names = "device", description = "cpu or cuda; by default the GPU if there is one")
    @Nullable
    Processor processor;

    @Option(names = "rows", description = "The rows of the long job; the default depends on the device")
    @Nullable
    Integer longRows;

    @Option(names = "small", description = "The rows of each other job")
    int smallRows = 100_000;

    @Option(names = "runs", description = "The runs of each line, of which the median is shown")
    int runs = 5;

    @Override
    void run(Report report) {
        Processor device = requireNonNullElseGet(processor, Processor::fastest);
        int rows = requireNonNullElse(
                longRows,
                device == Processor.CUDA
                        ? 54_000_000
                        : 500_000 * Runtime.getRuntime().availableProcessors());
        try (TripFiles trips = new TripFiles(Math.max(rows, smallRows));
                ServiceProcess service = trips.serve(Map.of());
                ApiClient api = new ApiClient(service.base())) {
            api.send("PUT", "/api/v1/datasets/small", TaxiRecipe.dataset(List.of(firstRows(trips))));
            Jobs jobs = new Jobs(api, device);
            // They load the libraries, and get the JIT compilers done.
            for (int i = 0; i < 3; i++) {
                jobs.together(SMALL_JOBS, SMALL_ROUNDS);
            }
            report.section(
                    "Jobs on %s: small ones of %,d rows, and a long one of %,d".formatted(device, smallRows, rows));
            report.time(
                    "Eight jobs of " + SMALL_ROUNDS + " rounds, submitted at once",
                    "s",
                    median(() -> jobs.together(SMALL_JOBS, SMALL_ROUNDS)),
                    "in a row",
                    median(() -> IntStream.range(0, SMALL_JOBS)
                            .mapToDouble(_ -> jobs.together(1, SMALL_ROUNDS))
                            .sum()));
            besideALongJob(jobs, report);
        }
    }

    private void besideALongJob(Jobs jobs, Report report) {
        int rounds = SMALL_ROUNDS;
        for (int i = 0; i < 3; i++) {
            rounds = (int) Math.ceil(rounds / jobs.together(1, rounds));
        }
        int aSecond = rounds;
        double alone = median(() -> jobs.together(1, aSecond));
        String longJob = jobs.startLong();
        jobs.awaitRounds(longJob, 3);
        double beside = median(() -> {
            LockSupport.parkNanos(REST.toNanos());
            return jobs.together(1, aSecond);
        });
        // These use up the time for which a long job pauses.
        for (int i = 0; i < 2; i++) {
            jobs.together(1, aSecond);
        }
        double backToBack = median(() -> jobs.together(1, aSecond));
        jobs.awaitRounds(longJob, 1);
        jobs.api.send("POST", longJob + "/cancel", "");
        report.time("A job of " + rounds + " rounds, beside the long one", "s", beside, "alone", alone);
        report.time("The same, in an unbroken stream of such jobs", "s", backToBack, "alone", alone);
    }

    private Path firstRows(TripFiles trips) {
        Path first = trips.files().getFirst();
        Path small = first.resolveSibling("small.parquet");
        try (DuckDb db = trips.openDuckDb()) {
            db.execute("COPY (FROM %s LIMIT %d) TO %s"
                    .formatted(DuckDb.literal(first.toString()), smallRows, DuckDb.literal(small.toString())));
        }
        return small;
    }

    private double median(DoubleSupplier seconds) {
        return DoubleStream.generate(seconds).limit(runs).sorted().toArray()[runs / 2];
    }

    /** Jobs that train the taxi model. */
    private static final class Jobs {
        private final ApiClient api;
        private final Processor device;
        private final Map<Integer, JsonNode> metricsByRounds = new HashMap<>();

        Jobs(ApiClient api, Processor device) {
            this.api = api;
            this.device = device;
        }

        /** The seconds from the first submission until all have ended. */
        double together(int count, int rounds) {
            long start = System.nanoTime();
            List<String> paths = IntStream.range(0, count)
                    .mapToObj(model -> submit("small", "small-" + model, rounds))
                    .toList();
            for (String path : paths) {
                JsonNode job = api.get(path + "?wait=86400");
                JsonNode metrics = job.at("/result/metrics");
                if (metrics.isEmpty()
                        || !metricsByRounds
                                .computeIfAbsent(rounds, _ -> metrics)
                                .equals(metrics)) {
                    throw new CoppiceException(ErrorCode.INTERNAL, "A job failed, or differs from its twin: " + job);
                }
            }
            return (System.nanoTime() - start) / 1e9;
        }

        String startLong() {
            return submit("taxi", "long", 1_000_000);
        }

        /** Waits until a job, which must not end, has boosted so many more rounds. */
        void awaitRounds(String job, int more) {
            for (long first = rounds(job); rounds(job) < first + more; ) {
                JsonNode now = api.get(job);
                if (now.hasNonNull("finishedAt")) {
                    throw new CoppiceException(ErrorCode.INTERNAL, "The long job has ended: " + now);
                }
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }

        private long rounds(String job) {
            return new String(api.download(job + "/logs"), UTF_8)
                    .lines()
                    .filter(line -> line.contains(" round "))
                    .count();
        }

        private String submit(String dataset, String model, int rounds) {
            ObjectNode job = TaxiRecipe.job()
                    .put("dataset", dataset)
                    .put("model", model)
                    .put("rounds", rounds)
                    .put("device", device.toString());
            // With it, the trees of later rounds would be stumps.
            job.withObjectProperty("params").remove("gamma");
            return "/api/v1/jobs/"
                    + api.send("POST", "/api/v1/jobs", job.toString())
                            .path("id")
                            .asText();
        }
    }
}
