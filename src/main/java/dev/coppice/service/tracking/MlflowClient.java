package dev.coppice.service.tracking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import dev.coppice.lib.json.Json;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Puts runs on a tracking server, through MLflow's REST API. Sending a run again makes no second one. */
final class MlflowClient {
    private static final String KEY_TAG = "coppice.run";
    private static final int MAX_ANSWER_BYTES = 16 << 20;
    private static final int MAX_METRICS = 1000;

    /** Of params or tags in one call. So many of the longest stay within its megabyte. */
    private static final int MAX_PAIRS = 25;

    /** A call that did not succeed. */
    static final class Failure extends Exception {
        private static final long serialVersionUID = 1L;

        /** MLflow's own name for what is wrong with the call; empty if the server is away, or lets nobody in. */
        final String refusal;

        Failure(String message, String refusal) {
            super(message);
            this.refusal = refusal;
        }
    }

    private final MlflowAccess access;
    private final String experiment;
    private final Duration timeout;

    MlflowClient(MlflowAccess access, String experiment, Duration timeout) {
        this.access = access;
        this.experiment = experiment;
        this.timeout = timeout;
    }

    /** The id of the run with this key, which is created if there is none. Empty if someone has deleted it. */
    Optional<String> open(Run run) throws Failure {
        String experimentId = experimentId();
        JsonNode found = post(
                        "runs/search",
                        Map.of(
                                "experiment_ids",
                                List.of(experimentId),
                                "filter",
                                "tags.`%s` = '%s'".formatted(KEY_TAG, run.key()),
                                "run_view_type",
                                "ALL",
                                "max_results",
                                1))
                .at("/runs/0/info");
        if (found.path("lifecycle_stage").asText().equals("deleted")) {
            return Optional.empty();
        }
        JsonNode info = found.isObject()
                ? found
                : post(
                                "runs/create",
                                Map.of(
                                        "experiment_id", experimentId,
                                        "run_name", run.name(),
                                        "start_time", run.start().toEpochMilli(),
                                        "tags", pairs(Map.of(KEY_TAG, run.key()))))
                        .at("/run/info");
        return Optional.of(id(info.path("run_id")));
    }

    /** Adds the run's values, and if it has ended, its children and its end. */
    void log(String id, Run run) throws Failure {
        Map<String, String> tags = new HashMap<>(run.tags());
        tags.remove(KEY_TAG);
        logAll(id, "tags", pairs(tags), MAX_PAIRS);
        logAll(id, "params", pairs(run.params()), MAX_PAIRS);
        logMetrics(id, run.metrics());
        for (Run child : run.children()) {
            Optional<String> childId = open(child);
            if (childId.isPresent()) {
                logAll(childId.get(), "tags", pairs(Map.of("mlflow.parentRunId", id)), 1);
                log(childId.get(), child);
            }
        }
        if (run.end() != null) {
            post(
                    "runs/update",
                    Map.of(
                            "run_id",
                            id,
                            "status",
                            run.status(),
                            "end_time",
                            run.end().toEpochMilli()));
        }
    }

    void logMetrics(String id, List<Run.Metric> metrics) throws Failure {
        logAll(id, "metrics", metrics, MAX_METRICS);
    }

    private void logAll(String id, String kind, List<?> values, int most) throws Failure {
        for (List<?> some : Lists.partition(values, most)) {
            post("runs/log-batch", Map.of("run_id", id, kind, some));
        }
    }

    private String experimentId() throws Failure {
        String query = "experiments/get-by-name?experiment_name=" + URLEncoder.encode(experiment, UTF_8);
        try {
            JsonNode found = send(access.request(query).build()).path("experiment");
            if (found.path("lifecycle_stage").asText().equals("deleted")) {
                throw new Failure("Its experiment '" + experiment + "' is deleted. Restore it, or name another.", "");
            }
            return id(found.path("experiment_id"));
        } catch (Failure e) {
            if (!e.refusal.equals("RESOURCE_DOES_NOT_EXIST")) {
                throw e;
            }
            return id(post("experiments/create", Map.of("name", experiment)).path("experiment_id"));
        }
    }

    private static String id(JsonNode field) throws Failure {
        if (!field.isTextual()) {
            throw new Failure("Its answer is not MLflow's.", "");
        }
        return field.asText();
    }

    private static List<Map<String, String>> pairs(Map<String, String> values) {
        return values.entrySet().stream()
                .map(entry -> Map.of("key", entry.getKey(), "value", entry.getValue()))
                .toList();
    }

    private JsonNode post(String call, Map<String, ?> body) throws Failure {
        return send(access.request(call)
                .POST(HttpRequest.BodyPublishers.ofString(Json.write(body), UTF_8))
                .build());
    }

    /** The time limit covers the answer's body too, which a request's own would not. */
    private JsonNode send(HttpRequest request) throws Failure {
        CompletableFuture<HttpResponse<String>> call =
                access.http().sendAsync(request, BodyHandlers.limiting(BodyHandlers.ofString(UTF_8), MAX_ANSWER_BYTES));
        try {
            return read(call.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            throw new Failure("It did not answer within " + timeout.toSeconds() + " s.", "");
        } catch (ExecutionException e) {
            String cause =
                    Objects.requireNonNullElse(e.getCause(), e).getClass().getSimpleName();
            throw new Failure("It cannot be reached (" + cause + ").", "");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("The service was stopping.", "");
        } finally {
            call.cancel(true);
        }
    }

    private static JsonNode read(HttpResponse<String> answer) throws Failure {
        JsonNode body;
        try {
            body = Json.read(answer.body(), JsonNode.class);
        } catch (UncheckedIOException e) {
            body = MissingNode.getInstance();
        }
        int status = answer.statusCode();
        if (status == 200 && body.isObject()) {
            return body;
        }
        String message = Ascii.truncate(body.path("message").asText().replaceAll("\\p{Cntrl}", " "), 300, "...");
        throw new Failure(
                status == 200 ? "Its answer is not MLflow's." : ("It answered " + status + ". " + message).strip(),
                status == 400 || status == 404 ? body.path("error_code").asText() : "");
    }
}
