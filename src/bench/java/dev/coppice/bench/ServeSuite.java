package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.duckdb.binding.BatchBuffer;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.service.api.predictions.IdleResource;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures the taxi model over HTTP, beside a route of the same service that takes the same bytes and does nothing. */
@Command(name = "serve", description = "Predictions over HTTP and gRPC, beside a route that does nothing")
final class ServeSuite extends Suite {
    private static final int TRAINING_ROWS = 500_000;
    private static final int TENSOR_ROWS = 65_536;
    private static final int MAX_WARM_TURNS = 10;
    private static final int TURNS = 3;
    private static final int STALLED_CLIENTS = 1000;
    private static final String JSON = "Content-Type: application/json";

    enum Part {
        ROWS,
        STALLED,
        TENSORS,
        ARROW,
        GRPC,
        LOGGED,
        GROUPED,
        TRAINING
    }

    @Option(names = "part", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}")
    List<Part> parts = List.of(Part.values());

    @Option(names = "seconds", description = "The length of each measurement")
    int seconds = 4;

    @Override
    void run(Report report) {
        Duration time = Duration.ofSeconds(seconds);
        if (!Collections.disjoint(
                parts, List.of(Part.ROWS, Part.STALLED, Part.TENSORS, Part.ARROW, Part.GRPC, Part.LOGGED))) {
            taxi(time, report);
        }
        if (parts.contains(Part.GROUPED) || parts.contains(Part.TRAINING)) {
            try (WideModelServing wide = new WideModelServing(time, report)) {
                if (parts.contains(Part.GROUPED)) {
                    wide.grouped();
                }
                if (parts.contains(Part.TRAINING)) {
                    wide.besideTraining();
                }
            }
        }
    }

    private void taxi(Duration time, Report report) {
        try (TripFiles trips = new TripFiles(TRAINING_ROWS);
                ServiceProcess service = trips.serve(Map.of("coppice.serving.idle-route", "true"));
                ApiClient api = new ApiClient(service.base())) {
            api.run(TaxiRecipe.job().toString(), _ -> {});
            report.section("Serve: the taxi model on "
                    + api.get("/api/v1/models/fare").path("device").asText()
                    + ", with the client on the same cores; median of " + TURNS);
            if (parts.contains(Part.ROWS)) {
                rows(service.base(), time, report);
            }
            if (parts.contains(Part.STALLED)) {
                stalled(service.base(), time, report);
            }
            if (parts.contains(Part.TENSORS)) {
                tensors(service.base(), features(trips), time, report);
            }
            if (parts.contains(Part.ARROW)) {
                arrow(service.base(), trips, time, report);
            }
            if (parts.contains(Part.GRPC)) {
                new GrpcLines(service.base(), time, report).run(features(trips));
            }
            if (parts.contains(Part.LOGGED)) {
                new LoggingLines(service, api, time).run(report);
            }
        }
    }

    private static void rows(URI server, Duration time, Report report) {
        byte[] trip = TaxiRecipe.TRIP.getBytes(UTF_8);
        HttpLoad predict = new HttpLoad(server, HttpConnection.post("/api/v1/models/fare/predict", JSON, trip), time);
        HttpLoad idle = new HttpLoad(server, HttpConnection.post(IdleResource.PATH, JSON, trip), time);
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 4);
        double[] rates = byTurns(predict, idle, load -> load.closedLoop(threads, 32));
        report.rate("One raw JSON row through the pipeline", "req/s", rates[0], "idle route", rates[1]);

        double half = rates[0] / 2;
        predict.openLoop(half, threads, 64);
        double[] ours = predict.openLoop(half, threads, 64);
        double[] theirs = idle.openLoop(half, threads, 64);
        for (int percentile : new int[] {50, 99}) {
            report.time(
                    "Latency at half that load, open loop, p" + percentile,
                    "µs",
                    ours[(int) ((long) ours.length * percentile / 100)],
                    "idle route",
                    theirs[(int) ((long) theirs.length * percentile / 100)]);
        }
    }

    /** The two conditions take turns, and the latencies of each one's turns are pooled. */
    private static void stalled(URI server, Duration time, Report report) {
        HttpLoad predict = new HttpLoad(
                server,
                HttpConnection.post("/api/v1/models/fare/predict", JSON, TaxiRecipe.TRIP.getBytes(UTF_8)),
                time);
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 4);
        predict.closedLoop(threads, 32);
        double rate = predict.closedLoop(threads, 32) / 4;
        List<double[]> alone = new ArrayList<>();
        List<double[]> beside = new ArrayList<>();
        for (int turn = -2; turn < TURNS; turn++) {
            if (turn == 0) {
                alone.clear();
                beside.clear();
            }
            predict.openLoop(rate, threads, 64);
            alone.add(predict.openLoop(rate, threads, 64));
            try (StalledClients _ = new StalledClients(server)
                    .mixed(STALLED_CLIENTS, "fare")) { // Meanwhile the downloads fill their sockets, and stall.
                predict.openLoop(rate, threads, 64);
                beside.add(predict.openLoop(rate, threads, 64));
            }
        }
        for (int percentile : new int[] {50, 99}) {
            report.time(
                    "One row at %,.0f req/s beside %,d stalled clients, p%d"
                            .formatted(rate, STALLED_CLIENTS, percentile),
                    "µs",
                    percentile(beside, percentile),
                    "with none",
                    percentile(alone, percentile));
        }
    }

    static double percentile(List<double[]> turns, int percentile) {
        double[] all = turns.stream().flatMapToDouble(Arrays::stream).sorted().toArray();
        return all[(int) ((long) all.length * percentile / 100)];
    }

    private static void tensors(URI server, byte[] features, Duration time, Report report) {
        int connections = Math.max(2, Runtime.getRuntime().availableProcessors());
        double[] rates = byTurns(
                new HttpLoad(server, tensorRequest("/v2/models/fare/infer", TENSOR_ROWS, features), time),
                new HttpLoad(server, tensorRequest(IdleResource.PATH, TENSOR_ROWS, features), time),
                load -> load.closedLoop(connections, 1) * TENSOR_ROWS / 1e6);
        report.rate(
                "Binary tensors of %,d rows, %d connections".formatted(TENSOR_ROWS, connections),
                "M rows/s",
                rates[0],
                "idle route",
                rates[1]);
    }

    /** The Arrow rows are raw, and so also pass through the pipeline that the tensors' features skip. */
    private static void arrow(URI server, TripFiles trips, Duration time, Report report) {
        int connections = Math.max(2, Runtime.getRuntime().availableProcessors());
        String headers = "Content-Type: " + ArrowWriter.MEDIA_TYPE + "\r\nAccept: " + ArrowWriter.MEDIA_TYPE;
        double[] rates = byTurns(
                new HttpLoad(
                        server, HttpConnection.post("/api/v1/models/fare/predict", headers, arrowRows(trips)), time),
                new HttpLoad(server, tensorRequest("/v2/models/fare/infer", TENSOR_ROWS, features(trips)), time),
                load -> load.closedLoop(connections, 1) * TENSOR_ROWS / 1e6);
        report.rate(
                "Arrow, %,d raw rows in and out, %d connections".formatted(TENSOR_ROWS, connections),
                "M rows/s",
                rates[0],
                "binary tensors",
                rates[1]);
    }

    /** The model's nine inputs, in 64 bits each as pandas has them. */
    private static byte[] arrowRows(TripFiles trips) {
        Schema schema = new Schema(Json.read(TaxiRecipe.TRIP, JsonNode.class)
                .at("/rows/0")
                .propertyStream()
                .map(cell -> new Column(
                        cell.getKey(),
                        cell.getValue().isTextual()
                                ? ColumnType.TIMESTAMP
                                : cell.getValue().isInt() ? ColumnType.INTEGER : ColumnType.DOUBLE))
                .toList());
        String columns = schema.columns().stream()
                .map(column -> column.name() + "::" + (column.type() == ColumnType.INTEGER ? "BIGINT" : column.type()))
                .collect(Collectors.joining(", "));
        List<Batch> batches = new ArrayList<>();
        try (DuckDb db = trips.openDuckDb()) {
            String file = DuckDb.literal(trips.files().getFirst().toString());
            db.batches(
                    "SELECT %s FROM read_parquet(%s) LIMIT %d".formatted(columns, file, TENSOR_ROWS),
                    schema,
                    batches::add);
        }
        return ArrowWriter.toBytes(
                schema.columns().stream().map(ArrowField::of).toList(),
                ArrowColumn.of(BatchBuffer.concat(schema, batches)),
                Map.of());
    }

    /** The median of each load. They take turns once the JIT is warm, so that both meet the same noise. */
    static double[] byTurns(HttpLoad ours, HttpLoad theirs, ToDoubleFunction<HttpLoad> measure) {
        double[] first = new double[TURNS];
        double[] second = new double[TURNS];
        warm(ours, theirs, measure);
        for (int turn = 0; turn < TURNS; turn++) {
            first[turn] = measure.applyAsDouble(ours);
            second[turn] = measure.applyAsDouble(theirs);
        }
        Arrays.sort(first);
        Arrays.sort(second);
        return new double[] {first[TURNS / 2], second[TURNS / 2]};
    }

    /** Until two turns in a row have changed little. On two slow cores the JIT takes half a minute. */
    private static void warm(HttpLoad ours, HttpLoad theirs, ToDoubleFunction<HttpLoad> measure) {
        double last = 0;
        for (int turn = 0, steady = 0; turn < MAX_WARM_TURNS && steady < 2; turn++) {
            double now = measure.applyAsDouble(ours);
            var _ = measure.applyAsDouble(theirs);
            steady = Math.abs(now - last) < now / 10 ? steady + 1 : 0;
            last = now;
        }
    }

    /** Real features of distinct trips, so that the trees are walked as they would be in service. */
    private static byte[] features(TripFiles trips) {
        try (BareRows rows = new BareDuckDbRows(trips, TRAINING_ROWS);
                Block block = rows.train.open(0)) {
            return MemorySegment.ofAddress(block.features())
                    .reinterpret((long) TENSOR_ROWS * BareRows.FEATURES * Float.BYTES)
                    .toArray(ValueLayout.JAVA_BYTE);
        }
    }

    static ByteBuffer tensorRequest(String path, int rows, byte[] features) {
        byte[] json = tensorHeader(rows, features.length);
        byte[] body = ByteBuffer.allocate(json.length + features.length)
                .put(json)
                .put(features)
                .array();
        String headers = "Content-Type: application/octet-stream\r\nInference-Header-Content-Length: " + json.length;
        return HttpConnection.post(path, headers, body);
    }

    /** The JSON of a request that sends float32 features, and asks for its answer, in binary. */
    static byte[] tensorHeader(int rows, int bytes) {
        return ("{\"inputs\":[{\"name\":\"input__0\",\"shape\":[%d,%d],\"datatype\":\"FP32\",\"parameters\":"
                        + "{\"binary_data_size\":%d}}],\"parameters\":{\"binary_data_output\":true}}")
                .formatted(rows, bytes / Float.BYTES / rows, bytes)
                .getBytes(UTF_8);
    }
}
