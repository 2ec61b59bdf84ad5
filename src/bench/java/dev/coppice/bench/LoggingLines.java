package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What logging every request costs: one-row predictions on an alias with a log, beside the same on one without. */
final class LoggingLines {
    private static final int TURNS = 3;
    private static final Duration WARM_UP = Duration.ofSeconds(8);

    /** So many that Parquet cannot encode them away. */
    private static final int DISTINCT_REQUESTS = 100_000;

    private static final String LOGGED = "/api/v1/models/fare/aliases/logged";

    /** One turn. {@code rate} is in requests a second, and the CPU times are for each request. */
    private record Turn(double rate, double cpuMicros, double serviceMicros) {}

    private final ServiceProcess service;
    private final ApiClient api;
    private final Duration time;

    LoggingLines(ServiceProcess service, ApiClient api, Duration time) {
        this.service = service;
        this.api = api;
        this.time = time;
    }

    void run(Report report) {
        api.send("PUT", LOGGED, "{\"version\": 1}");
        api.send("PUT", LOGGED + "/log", "{\"percent\": 100, \"id\": \"trip\"}");
        HttpLoad.Connector logged = requests("logged");
        HttpLoad.Connector plain = requests("default");
        List<Turn> ours = new ArrayList<>();
        List<Turn> theirs = new ArrayList<>();
        for (int turn = -2; turn < TURNS; turn++) {
            if (turn == 0) {
                ours.clear();
                theirs.clear();
            }
            Duration length = turn < 0 ? Collections.min(List.of(time, WARM_UP)) : time;
            ours.add(turn(new HttpLoad(logged, length)));
            theirs.add(turn(new HttpLoad(plain, length)));
        }
        report.rate(
                "One row with an id, every request logged",
                "req/s",
                median(ours, Turn::rate),
                "no log",
                median(theirs, Turn::rate));
        report.time(
                "CPU a request, of the service and its drivers",
                "µs",
                median(ours, Turn::cpuMicros),
                "no log",
                median(theirs, Turn::cpuMicros));
        report.time(
                "Of that, the service alone",
                "µs",
                median(ours, Turn::serviceMicros),
                "no log",
                median(theirs, Turn::serviceMicros));
        JsonNode log = api.get(LOGGED + "/log");
        JsonNode dataset = api.get("/api/v1/datasets/" + log.path("dataset").asText());
        report.figure("Rows in the log", "rows", log.path("rows").asDouble());
        report.figure("Rows dropped", "rows", log.path("droppedRows").asDouble());
        report.figure("Its Parquet", "files", dataset.path("files").asDouble());
        report.figure(
                "Stored for a row",
                "bytes",
                dataset.path("bytes").asDouble() / log.path("rows").asDouble());
        relabel(report);
    }

    /** Each turn is charged the compaction of its own rows, as time that all the cores would have spent on it. */
    private Turn turn(HttpLoad load) {
        int cores = Runtime.getRuntime().availableProcessors();
        long seconds = load.time().toSeconds();
        double own = cpuSeconds(Stream.of(process()));
        double start = cpuSeconds();
        double requests = load.closedLoop(Math.max(1, cores / 4), 32) * seconds;
        double served = cpuSeconds();
        api.send("POST", LOGGED + "/log/flush", "");
        double end = cpuSeconds();
        return new Turn(
                requests / (seconds + (end - served) / cores),
                (end - start) / requests * 1e6,
                (cpuSeconds(Stream.of(process())) - own) / requests * 1e6);
    }

    /** The ids repeat, so these labels reach every row of every file. */
    private void relabel(Report report) {
        String labels = IntStream.range(0, DISTINCT_REQUESTS)
                .mapToObj(i -> "[\"trip-" + i + "\"," + i % 40 + "]")
                .collect(Collectors.joining(",", "{\"columns\": [\"trip\", \"label\"], \"data\": [", "]}"));
        long start = System.nanoTime();
        api.send("POST", LOGGED + "/labels", labels);
        double rows =
                api.send("POST", LOGGED + "/log/flush", "").path("labelledRows").asDouble();
        report.figure(
                "Labelling, rewriting and measuring all of them", "M rows/s", rows * 1e3 / (System.nanoTime() - start));
    }

    private HttpLoad.Connector requests(String alias) {
        SplittableRandom random = new SplittableRandom(1);
        List<ByteBuffer> requests = IntStream.range(0, DISTINCT_REQUESTS)
                .mapToObj(i -> TaxiRecipe.TRIP
                        .replace("[{", "[{\"trip\":\"trip-" + i + "\",")
                        .replace("20:43", random.nextInt(10, 30) + ":" + random.nextInt(10, 60))
                        .replace("2.6", random.nextInt(12) + "." + random.nextInt(100))
                        .replace("9774", Integer.toString(random.nextInt(9000, 10_000)))
                        .replace("7533", Integer.toString(random.nextInt(7000, 8000)))
                        .replace("7295", Integer.toString(random.nextInt(7000, 8000))))
                .map(trip -> HttpConnection.post(
                        "/api/v1/models/fare@" + alias + "/predict",
                        "Content-Type: application/json",
                        trip.getBytes(UTF_8)))
                .toList();
        AtomicInteger sent = new AtomicInteger();
        return _ -> new HttpConnection(
                service.base(),
                () -> requests.get(Math.floorMod(sent.getAndIncrement(), requests.size()))
                        .duplicate());
    }

    private ProcessHandle process() {
        return ProcessHandle.of(service.pid()).orElseThrow();
    }

    private double cpuSeconds() {
        return cpuSeconds(Stream.concat(Stream.of(process()), process().descendants()));
    }

    private static double cpuSeconds(Stream<ProcessHandle> processes) {
        return processes
                .mapToDouble(each ->
                        each.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9)
                .sum();
    }

    private static double median(List<Turn> turns, ToDoubleFunction<Turn> figure) {
        return turns.stream().mapToDouble(figure).sorted().toArray()[turns.size() / 2];
    }
}
