package dev.coppice.service.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "jobs",
        description = "List jobs, newest first, or act on one.",
        subcommands = {
            JobsCommand.Show.class,
            JobsCommand.Wait.class,
            JobsCommand.Logs.class,
            JobsCommand.Cancel.class,
            JobsCommand.Submit.class
        })
final class JobsCommand extends ClientCommand {
    private static final int PAGE = 1000;

    @Option(names = "--limit", paramLabel = "N", description = "How many to list; 20 by default.")
    private int limit = 20;

    @Override
    ExitStatus run(ApiClient api, Output output) {
        ObjectNode answer = JsonNodeFactory.instance.objectNode();
        ArrayNode jobs = answer.putArray("items");
        String cursor = "";
        do {
            JsonNode page = api.get(ApiPaths.JOBS + "?limit=" + Math.min(PAGE, limit - jobs.size()) + cursor);
            page.path("items").forEach(jobs::add);
            cursor = page.hasNonNull("next") ? "&cursor=" + page.path("next").asText() : "";
        } while (!cursor.isEmpty() && jobs.size() < limit);
        List<String> lines = new ArrayList<>(List.of(JobSummary.HEADER));
        jobs.forEach(job -> lines.add(JobSummary.row(job)));
        output.result(answer, lines);
        return ExitStatus.DONE;
    }

    abstract static class OneJob extends ClientCommand {
        @Parameters(paramLabel = "ID", description = "The job's id.")
        private String id = "";

        final String path() {
            return ApiPaths.job(id);
        }
    }

    @Command(name = "show", description = "Say where a job stands, and what it made.")
    static final class Show extends OneJob {
        @Override
        ExitStatus run(ApiClient api, Output output) {
            JsonNode job = api.get(path());
            List<String> lines = new ArrayList<>(List.of(JobSummary.state(job)));
            if (job.hasNonNull("result")) {
                lines.addAll(JobSummary.result(job));
            }
            output.warnings(job.path("result"));
            output.result(job, lines);
            return ExitStatus.DONE;
        }
    }

    @Command(name = "wait", description = "Follow a job to its end, and fail if it does. Ctrl-C leaves it running.")
    static final class Wait extends OneJob {
        @Override
        ExitStatus run(ApiClient api, Output output) {
            JobFollower follower = new JobFollower(api, output);
            return follower.report(follower.follow(api.get(path())));
        }
    }

    @Command(name = "logs", description = "Print a job's log.")
    static final class Logs extends OneJob {
        @Override
        ExitStatus run(ApiClient api, Output output) {
            String log = new String(api.download(path() + "/logs"), UTF_8);
            output.result(
                    JsonNodeFactory.instance.objectNode().put("log", log),
                    log.lines().toList());
            return ExitStatus.DONE;
        }
    }

    @Command(name = "cancel", description = "Stop a job. One that has ended stays as it is.")
    static final class Cancel extends OneJob {
        @Override
        ExitStatus run(ApiClient api, Output output) {
            JsonNode job = api.send("POST", path() + "/cancel", "");
            output.result(job, List.of(JobSummary.state(job)));
            return ExitStatus.DONE;
        }
    }

    @Command(name = "submit", description = "Run a job of any type from its JSON request.")
    static final class Submit extends SubmitCommand {
        @Parameters(paramLabel = "FILE", description = "The request, or - for standard input.")
        private String file = "";

        @Override
        JobFields request() throws IOException {
            return JobFields.read(file, shell());
        }
    }
}
