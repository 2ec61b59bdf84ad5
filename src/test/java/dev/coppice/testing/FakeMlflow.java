package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;

/** As much of an MLflow tracking server as Coppice calls, on loopback, with the rules that the real one holds it to. */
public final class FakeMlflow implements AutoCloseable {
    public static final class StoredRun {
        public final Map<String, String> tags = new ConcurrentHashMap<>();
        public final Map<String, String> params = new ConcurrentHashMap<>();
        public final Set<JsonNode> metrics = new CopyOnWriteArraySet<>();
        public volatile String status = "RUNNING";
        public volatile String stage = "active";

        /** A metric's values, in the order in which they came. */
        public List<Double> history(String key) {
            return metrics.stream()
                    .filter(metric -> metric.path("key").asText().equals(key))
                    .map(metric -> metric.path("value").asDouble())
                    .toList();
        }
    }

    /** A run's id is its place here. */
    public final List<StoredRun> runs = new CopyOnWriteArrayList<>();

    /** Calls that are taken and never answered, as by a server that hangs. */
    public final Set<String> unanswered = ConcurrentHashMap.newKeySet();

    private final HttpServer server;
    private final String authorization;
    private volatile boolean hasExperiment;

    public FakeMlflow(String authorization) throws IOException {
        this.authorization = authorization;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 16);
        server.createContext("/api/2.0/mlflow/", this::handle);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public StoredRun awaitRun(String job, String status) {
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> find("coppice.job", job).filter(run -> run.status.equals(status)), Optional::isPresent)
                .orElseThrow();
    }

    private Optional<StoredRun> find(String tag, String value) {
        return runs.stream().filter(run -> value.equals(run.tags.get(tag))).findFirst();
    }

    private void handle(HttpExchange exchange) throws IOException {
        String call = exchange.getRequestURI().getPath().substring("/api/2.0/mlflow/".length());
        String text = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        if (!authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            CloudServer.answer(exchange, 401, "<html>No</html>".getBytes(UTF_8));
            return;
        }
        Map<String, ?> answer;
        int status = 200;
        try {
            answer = answer(call, Json.read(text.isEmpty() ? "{}" : text, JsonNode.class));
        } catch (IllegalArgumentException e) {
            answer = Map.of("error_code", e.getMessage());
            status = 400;
        }
        if (!unanswered.contains(call)) {
            CloudServer.answer(exchange, status, Json.write(answer).getBytes(UTF_8));
        }
    }

    private Map<String, ?> answer(String call, JsonNode body) {
        switch (call) {
            case "experiments/get-by-name" -> {
                require(hasExperiment, "RESOURCE_DOES_NOT_EXIST");
                return Map.of("experiment", Map.of("experiment_id", "1"));
            }
            case "experiments/create" -> {
                hasExperiment = true;
                return Map.of("experiment_id", "1");
            }
            case "runs/search" -> {
                String[] filter = body.path("filter").asText().split("[`']", -1);
                return Map.of(
                        "runs",
                        find(filter[1], filter[3]).map(this::view).stream().toList());
            }
            case "runs/create" -> {
                runs.add(new StoredRun());
                log(runs.getLast(), body);
                return Map.of("run", view(runs.getLast()));
            }
            case "runs/log-batch" -> log(runs.get(body.path("run_id").asInt()), body);
            case "runs/update" ->
                runs.get(body.path("run_id").asInt()).status =
                        body.path("status").asText();
            default -> require(false, "ENDPOINT_NOT_FOUND");
        }
        return Map.of();
    }

    private Map<String, ?> view(StoredRun run) {
        return Map.of("info", Map.of("run_id", Integer.toString(runs.indexOf(run)), "lifecycle_stage", run.stage));
    }

    private static void log(StoredRun run, JsonNode body) {
        require(
                body.path("metrics").size() <= 1000
                        && body.path("params").size() <= 100
                        && body.findValuesAsText("key").stream()
                                .allMatch(key -> key.matches("(?U)\\w[\\w.\\- ]{0,249}")),
                "INVALID_PARAMETER_VALUE");
        for (JsonNode param : body.path("params")) {
            String value = param.path("value").asText();
            String before = run.params.putIfAbsent(param.path("key").asText(), value);
            require(value.length() <= 6000 && (before == null || before.equals(value)), "INVALID_PARAMETER_VALUE");
        }
        body.path("tags")
                .forEach(tag ->
                        run.tags.put(tag.path("key").asText(), tag.path("value").asText()));
        body.path("metrics").forEach(run.metrics::add);
    }

    private static void require(boolean holds, String code) {
        if (!holds) {
            throw new IllegalArgumentException(code);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
