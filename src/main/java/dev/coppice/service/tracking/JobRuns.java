package dev.coppice.service.tracking;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.evaluate.EvaluateResult;
import dev.coppice.messages.scoring.ScoreResult;
import dev.coppice.messages.training.TrainResult;
import dev.coppice.messages.tuning.TuneResult;
import dev.coppice.service.catalog.Job;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Describes a job as a run. MLflow never lets a param change, so one that the job may settle waits for its end. */
final class JobRuns {
    private static final Set<String> TRACKED = Set.of("train", "tune", "score", "evaluate");

    private final Job job;
    private final String key;
    private final Map<String, String> params = new LinkedHashMap<>();
    private final Map<String, String> tags = new LinkedHashMap<>();
    private final List<Run.Metric> metrics = new ArrayList<>();
    private final List<Run> children = new ArrayList<>();

    private JobRuns(Job job, String key) {
        this.job = job;
        this.key = key;
    }

    /** Whether it makes or measures a model. */
    static boolean isTracked(Job job) {
        return TRACKED.contains(job.request().type());
    }

    static Run of(Job job, String key) {
        return new JobRuns(job, key).describe();
    }

    /** The learning curve. Events have no times, and with the job's own a point that is sent twice counts once. */
    static List<Run.Metric> curve(Job job, List<JobEvent> events) {
        List<Run.Metric> points = new ArrayList<>();
        for (JobEvent event : events) {
            if (event.round() != null && event.metrics() != null) {
                int round = event.round();
                event.metrics()
                        .forEach((name, value) -> points.add(new Run.Metric(
                                "curve." + name, value, start(job).toEpochMilli(), round)));
            }
        }
        return points;
    }

    private static Instant start(Job job) {
        return requireNonNullElse(job.startedAt(), job.createdAt());
    }

    private Run describe() {
        ObjectNode request = (ObjectNode) tree(job.request());
        String model = (request.has("train") ? request.path("train") : request)
                .path("model")
                .asText(job.request().dataset());
        JsonNode given = request.path("params");
        flatten("", request.remove(List.of("type", "tags", "params")), params);
        tags.put("coppice.job", Long.toString(job.id()));
        tags.put("coppice.type", job.request().type());
        tags.put("mlflow.source.name", "Coppice");
        tags.put("mlflow.source.type", "JOB");
        if (!job.scheduling().caller().isEmpty()) {
            tags.put("mlflow.user", job.scheduling().caller());
        }
        if (job.error() != null) {
            tags.put("coppice.error", job.error().code() + ": " + job.error().detail());
        }
        if (job.result() != null) {
            add(job.result());
        }
        if (job.state().ended()) {
            flatten("", given, params);
        }
        job.request().tags().forEach(tags::putIfAbsent);
        String status = switch (job.state()) {
            case QUEUED, RUNNING -> "RUNNING";
            case SUCCEEDED -> "FINISHED";
            case FAILED -> "FAILED";
            case CANCELLED -> "KILLED";
        };
        String name = "%s %s, job %d".formatted(job.request().type(), model, job.id());
        return new Run(key, name, status, start(job), job.finishedAt(), params, tags, metrics, children);
    }

    private void add(JobResult result) {
        switch (result) {
            case TrainResult trained -> addTraining(trained);
            case TuneResult tuned -> {
                addTraining(tuned.best());
                tuned.leaderboard().forEach(trial -> children.add(trial(trial)));
            }
            case ScoreResult scored -> {
                addVersion(scored.model(), scored.version());
                metrics.addAll(measured("", scored.metrics()));
                metrics.addAll(measured("rows.", scored.rows()));
            }
            case EvaluateResult evaluated -> {
                evaluated
                        .versions()
                        .forEach(each ->
                                metrics.addAll(measured(each.model() + ".v" + each.version() + ".", each.metrics())));
                metrics.addAll(measured("rows.", evaluated.rows()));
            }
            default -> throw new IllegalArgumentException("Untracked: " + result);
        }
    }

    private void addTraining(TrainResult trained) {
        addVersion(trained.model(), trained.version());
        flatten("", tree(trained.params()), params);
        tags.put("coppice.device", tree(trained.device()).asText());
        if (trained.promotion() != null && trained.promotion().moved()) {
            tags.put("coppice.promoted", trained.promotion().alias());
        }
        metrics.addAll(measured("", trained.metrics()));
        metrics.addAll(measured("", Map.of("rounds", trained.rounds())));
        metrics.addAll(measured("rows.", trained.rows()));
        metrics.addAll(measured("seconds.", trained.seconds()));
        if (trained.crossValidation() != null) {
            metrics.addAll(measured("folds.", trained.crossValidation().metrics()));
        }
        if (trained.threshold() != null) {
            metrics.addAll(measured("", Map.of("threshold", trained.threshold())));
        }
    }

    private void addVersion(String model, int version) {
        tags.put("coppice.model", model);
        tags.put("coppice.version", Integer.toString(version));
    }

    private Run trial(TuneResult.Trial trial) {
        Map<String, String> drawn = new LinkedHashMap<>();
        flatten("", tree(trial.params()), drawn);
        return new Run(
                key + "-" + trial.trial(),
                "trial " + trial.trial(),
                "FINISHED",
                start(job),
                start(job).plusMillis(Math.round(trial.seconds() * 1000)),
                drawn,
                Map.of(
                        "coppice.job",
                        Long.toString(job.id()),
                        "coppice.trial",
                        tree(trial.state()).asText()),
                Stream.concat(
                                measured("validation.", trial.metrics()).stream(),
                                measured("", Map.of("rounds", trial.rounds())).stream())
                        .toList(),
                List.of());
    }

    /** The numbers in a record or a map, by their paths. */
    private List<Run.Metric> measured(String prefix, Object numbers) {
        Map<String, String> flat = new LinkedHashMap<>();
        flatten(prefix, tree(numbers), flat);
        long time = requireNonNullElse(job.finishedAt(), start(job)).toEpochMilli();
        return flat.entrySet().stream()
                .map(entry -> new Run.Metric(entry.getKey(), Double.parseDouble(entry.getValue()), time, 0))
                .toList();
    }

    /** Objects give names with dots, and a list stays JSON. A name that is taken keeps its value. */
    private static void flatten(String prefix, JsonNode object, Map<String, String> flat) {
        object.forEachEntry((name, value) -> {
            if (value.isObject()) {
                flatten(prefix + name + ".", value, flat);
            } else if (!value.isNull()) {
                flat.putIfAbsent(prefix + name, value.isArray() ? value.toString() : value.asText());
            }
        });
    }

    private static JsonNode tree(Object value) {
        return Json.read(Json.write(value), JsonNode.class);
    }
}
