package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Jobs in a few lines, for a person to read. */
final class JobSummary {
    private static final String ROW = "%6s  %-9s  %-9s  %4s  %-20s  %s";
    static final String HEADER = ROW.formatted("ID", "TYPE", "STATE", "DONE", "CREATED", "OF");

    private JobSummary() {}

    /** A line under {@link #HEADER}. */
    static String row(JsonNode job) {
        JsonNode request = job.at("/request/train").isObject() ? job.at("/request/train") : job.path("request");
        return ROW.formatted(
                        job.path("id").asText(),
                        job.path("type").asText(),
                        job.path("state").asText(),
                        (int) (100 * job.path("progress").asDouble()) + "%",
                        job.path("createdAt").asText().replaceFirst("\\.\\d+", ""),
                        request.path("model").asText(request.path("dataset").asText()))
                .stripTrailing();
    }

    /** A sentence on where the job stands, with the cause if it waits or has failed. */
    static String state(JsonNode job) {
        String state = job.path("state").asText();
        String start = "Job " + job.path("id").asText();
        return switch (state) {
            case "queued" ->
                start + " is queued. " + job.at("/waitingFor/detail").asText();
            case "running" ->
                "%s is running: %s, %d%%.".formatted(start, job.path("phase").asText("starting"), (int)
                        (100 * job.path("progress").asDouble()));
            case "failed" -> start + " failed. " + job.at("/error/detail").asText();
            case "cancelled" ->
                (start + " was cancelled. " + job.at("/error/detail").asText()).strip();
            default -> start + " " + state + ".";
        };
    }

    /** What a job that succeeded has made. The first line starts with the name of that. */
    static List<String> result(JsonNode job) {
        JsonNode result = job.path("result");
        List<String> lines = new ArrayList<>();
        String took = "on %s in %.1f s"
                .formatted(
                        result.path("device").asText(),
                        result.at("/seconds/total").asDouble());
        if (result.has("dataset") && result.at("/rows/written").isNumber()) {
            lines.add("%s: %,d rows written %s"
                    .formatted(
                            result.path("dataset").asText(),
                            result.at("/rows/written").asLong(),
                            took));
            addMetrics(lines, "metrics", result.path("metrics"));
        } else if (job.path("type").asText().equals("train")) {
            lines.add("%s@%d: trained on %,d rows, %s"
                    .formatted(
                            result.path("model").asText(),
                            result.path("version").asInt(),
                            result.at("/rows/train").asLong(),
                            took));
            result.path("metrics").forEachEntry((rows, metrics) -> addMetrics(lines, rows, metrics));
            JsonNode promotion = result.path("promotion");
            if (promotion.isObject()) {
                lines.add("  alias %s %s. %s"
                        .formatted(
                                promotion.path("alias").asText(),
                                promotion.path("moved").asBoolean() ? "moved" : "stays",
                                promotion.path("reason").asText()));
            }
        } else {
            lines.add(result.toPrettyString());
        }
        return lines;
    }

    /** What a dry run found. A request that would be refused gives an error instead. */
    static List<String> dryRun(JsonNode answer) {
        if (!answer.path("checked").asBoolean()) {
            return List.of("The job would be queued, and checked once the jobs that it comes after have succeeded.");
        }
        List<String> lines = new ArrayList<>(List.of("The job would be accepted."));
        JsonNode training = answer.path("training");
        if (training.isObject()) {
            lines.add(training.path("features")
                    .valueStream()
                    .map(feature -> feature.path("name").asText()
                            + (feature.path("categorical").asBoolean() ? " (categorical)" : ""))
                    .collect(Collectors.joining(", ", "  features: ", "")));
            for (JsonNode column : training.path("leftOut")) {
                lines.add("  without %s: %s"
                        .formatted(
                                column.path("name").asText(),
                                column.path("reason").asText()));
            }
            if (!training.path("exact").asBoolean()) {
                lines.add("  Categories were counted on a sample, so the job may judge otherwise what is an id.");
            }
        }
        return lines;
    }

    private static void addMetrics(List<String> lines, String title, JsonNode metrics) {
        String values = metrics.propertyStream()
                .filter(metric -> metric.getValue().isNumber())
                .map(metric -> metric.getKey() + " " + rounded(metric.getValue().decimalValue()))
                .collect(Collectors.joining(", "));
        if (!values.isEmpty()) {
            lines.add("  " + title + ": " + values);
        }
    }

    private static String rounded(BigDecimal value) {
        return value.round(new MathContext(4)).stripTrailingZeros().toPlainString();
    }
}
