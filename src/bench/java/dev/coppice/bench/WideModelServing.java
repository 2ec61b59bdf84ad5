package dev.coppice.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.lang.foreign.ValueLayout;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Serves a model of 1,000 trees on 100 features, for which scoring a row costs more than its HTTP does. */
final class WideModelServing implements AutoCloseable {
    private static final GridCell CELL = GridCell.DEPLOYED.get(1);
    private static final int TRAINING_ROWS = 9_000_000;
    private static final int CONNECTIONS = 128;
    private static final int REQUESTS_A_SECOND = 2000;
    private static final int TURNS = 2;

    private final Duration time;
    private final Report report;
    private final byte[] model = GridModel.json(CELL);
    private final TripFiles trips = new TripFiles(TRAINING_ROWS);
    private final ServiceProcess service = serve(trips, Map.of());

    WideModelServing(Duration time, Report report) {
        this.time = time;
        this.report = report;
        report.section("Serve: " + CELL.label() + ", as binary tensors, with the client on the same cores");
    }

    private ServiceProcess serve(TripFiles files, Map<String, String> settings) {
        ServiceProcess started = files.serve(settings);
        try (ApiClient api = new ApiClient(started.base())) {
            api.send("POST", "/api/v1/models/wide/versions", HttpRequest.BodyPublishers.ofByteArray(model));
        }
        return started;
    }

    void grouped() {
        try (TripFiles few = new TripFiles(1000);
                ServiceProcess apart = serve(few, Map.of("coppice.serving.group-requests", "false"))) {
            int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 3);
            for (int each : new int[] {1, CONNECTIONS}) {
                double[] rates =
                        ServeSuite.byTurns(load(service, 1), load(apart, 1), load -> load.closedLoop(threads, each));
                report.rate(
                        "One-row requests from %d connections".formatted(threads * each),
                        "req/s",
                        rates[0],
                        "each scored alone",
                        rates[1]);
            }
        }
    }

    /** The two conditions take turns, and the latencies of each one's turns are pooled. */
    void besideTraining() {
        List<Integer> sizes = List.of(1, 16);
        Map<Integer, List<double[]>> alone = new HashMap<>();
        Map<Integer, List<double[]>> beside = new HashMap<>();
        sizes.forEach(rows -> load(service, rows).closedLoop(1, 4));
        try (ApiClient api = new ApiClient(service.base())) {
            for (int turn = 0; turn < TURNS; turn++) {
                sizes.forEach(rows -> measure(rows, alone));
                String job = "/api/v1/jobs/"
                        + api.send(
                                        "POST",
                                        "/api/v1/jobs",
                                        TaxiRecipe.job().put("rounds", 50_000).toString())
                                .path("id")
                                .asText();
                await(api, job, view -> view.path("phase").asText().equals("training"));
                sizes.forEach(rows -> measure(rows, beside));
                await(api, job, view -> view.path("state").asText().equals("running"));
                api.send("POST", job + "/cancel", "");
                await(api, job, view -> view.path("state").asText().equals("cancelled"));
            }
        }
        for (int rows : sizes) {
            for (int percentile : new int[] {50, 99}) {
                report.time(
                        "%d-row requests beside a training job, p%d".formatted(rows, percentile),
                        "µs",
                        ServeSuite.percentile(beside.getOrDefault(rows, List.of()), percentile),
                        "with none",
                        ServeSuite.percentile(alone.getOrDefault(rows, List.of()), percentile));
            }
        }
    }

    private void measure(int rows, Map<Integer, List<double[]>> latencies) {
        latencies
                .computeIfAbsent(rows, _ -> new ArrayList<>())
                .add(load(service, rows).openLoop(REQUESTS_A_SECOND, 1, 64));
    }

    private static void await(ApiClient api, String job, Predicate<JsonNode> condition) {
        for (JsonNode view = api.get(job); !condition.test(view); view = api.get(job)) {
            if (!List.of("queued", "running").contains(view.path("state").asText())) {
                throw new IllegalStateException("The job ended too soon: " + view);
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    /** Each connection has rows of its own. */
    private HttpLoad load(ServiceProcess server, int rows) {
        Matrix all = CELL.batch(CONNECTIONS * rows);
        return new HttpLoad(
                server.base(),
                IntStream.range(0, CONNECTIONS)
                        .mapToObj(i -> ServeSuite.tensorRequest(
                                "/v2/models/wide/infer",
                                rows,
                                all.slice(i * rows, rows).data().toArray(ValueLayout.JAVA_BYTE)))
                        .toList(),
                time);
    }

    @Override
    public void close() {
        service.close();
        trips.close();
    }
}
