package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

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
    private static final Duration REST = Duration.ofMillis(1500);

    @Option(names = "device", split = ",", description = "cpu, cuda or both; by default the GPU if there is one")
    @Nullable
    List<Processor> processors;

    @Option(names = "rows", description = "The rows of the long job; the default depends on the device")
    @Nullable
    Integer longRows;

    @Option(names = "small", description = "The rows of each other job")
    int smallRows = 100_000;

    @Option(names = "runs", description = "The runs of each line, of which the median is shown")
    int runs = 3;

    @Override
    void run(Report report) {
        List<String> devices = Processor.names(processors, Processor.fastest());
        int most = devices.stream().mapToInt(this::longRows).reduce(smallRows, Math::max);
        try (TripFiles trips = new TripFiles(most);
                ServiceProcess service = trips.serve(Map.of());
                ApiClient api = new ApiClient(service.base())) {
            registerFirst(smallRows, "small", trips, api);
            // They load the libraries, and get the JIT compilers done.
            for (int i = 0; i < 3; i++) {
                new Jobs(api, devices.getFirst()).together(SMALL_JOBS, SMALL_ROUNDS);
            }
            for (String device : devices) {
                if (longRows(device) < most) {
                    registerFirst(longRows(device), "long", trips, api);
                } else {
                    api.send("PUT", "/api/v1/datasets/long", TaxiRecipe.dataset(trips.files()));
                }
                report.section("Jobs on %s: small ones of %,d rows, and a long one of %,d"
                        .formatted(device, smallRows, longRows(device)));
                Jobs jobs = new Jobs(api, device);
                eightSmallJobs(jobs, report);
                besideALongJob(jobs, report);
            }
        }
    }

    private int longRows(String device) {
        return requireNonNullElse(
                longRows,
                device.equals("cuda")
                        ? 27_000_000
                        : 250_000 * Runtime.getRuntime().availableProcessors());
    }

    private void eightSmallJobs(Jobs jobs, Report report) {
        double atOnce = median(() -> jobs.together(SMALL_JOBS, SMALL_ROUNDS));
        double inARow = IntStream.range(0, SMALL_JOBS)
                .mapToDouble(_ -> jobs.together(1, SMALL_ROUNDS))
                .sum();
        report.time("Eight jobs of " + SMALL_ROUNDS + " rounds, submitted at once", "s", atOnce, "in a row", inARow);
    }

    private void besideALongJob(Jobs jobs, Report report) {
        int rounds = SMALL_ROUNDS;
        for (int i = 0; i < 2; i++) {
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

    private static void registerFirst(int rows, String dataset, TripFiles trips, ApiClient api) {
        Path first = trips.files().getFirst();
        Path file = first.resolveSibling(dataset + ".parquet");
        try (DuckDb db = trips.openDuckDb()) {
            db.execute("COPY (FROM %s LIMIT %d) TO %s"
                    .formatted(
                            DuckDb.literal(
                                    first.resolveSibling("trips-*.parquet").toString()),
                            rows,
                            DuckDb.literal(file.toString())));
        }
        api.send("PUT", "/api/v1/datasets/" + dataset, TaxiRecipe.dataset(List.of(file)));
    }

    private double median(DoubleSupplier seconds) {
        return DoubleStream.generate(seconds).limit(runs).sorted().toArray()[runs / 2];
    }

    /** Jobs that train the taxi model. */
    private static final class Jobs {
        private final ApiClient api;
        private final String device;
        private final Map<Integer, JsonNode> metricsByRounds = new HashMap<>();

        Jobs(ApiClient api, String device) {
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
            return submit("long", "long", 1_000_000);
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
                    .put("device", device);
            // With it, the trees of later rounds would be stumps.
            job.withObjectProperty("params").remove("gamma");
            return "/api/v1/jobs/"
                    + api.send("POST", "/api/v1/jobs", job.toString())
                            .path("id")
                            .asText();
        }
    }
}
