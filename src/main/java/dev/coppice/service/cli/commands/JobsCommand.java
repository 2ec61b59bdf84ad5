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
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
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
            JobsCommand.Priority.class,
            JobsCommand.Cancel.class,
            JobsCommand.Submit.class
        })
final class JobsCommand extends ClientCommand {
    private static final int PAGE = 1000;

    @Option(names = "--limit", paramLabel = "N", description = "How many to list; 20 by default.")
    private int limit = 20;

    @Option(names = "--state", paramLabel = "STATES", description = "Any of these, as in queued,running.")
    private @Nullable String state;

    @Option(names = "--type", paramLabel = "TYPES", description = "Any of these, as in train,tune.")
    private @Nullable String type;

    @Option(names = "--model", paramLabel = "MODEL", description = "A model that they use or make, as fare or fare@3.")
    private @Nullable String model;

    @Option(names = "--dataset", paramLabel = "NAME", description = "A dataset that they read or write.")
    private @Nullable String dataset;

    @Option(names = "--pipeline", paramLabel = "NAME", description = "A pipeline that they apply or save.")
    private @Nullable String pipeline;

    @Option(names = "--tag", paramLabel = "NAME[=VALUE]", description = "A tag that they have. It can be repeated.")
    private List<String> tags = new ArrayList<>();

    @Option(names = "--caller", paramLabel = "CALLER", description = "Who submitted them, as in 'key ci'.")
    private @Nullable String caller;

    @Option(names = "--search", paramLabel = "WORDS", description = "Words in their names and tags.")
    private @Nullable String search;

    @Option(names = "--since", paramLabel = "TIME", description = "Submitted from this date or time on.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Submitted before this date or time.")
    private @Nullable String until;

    @Option(
            names = "--sort",
            paramLabel = "FIELD",
            description = "createdAt, finishedAt or duration; --sort=-duration reverses it.")
    private @Nullable String sort;

    @Override
    ExitStatus run(ApiClient api, Output output) {
        ObjectNode answer = JsonNodeFactory.instance.objectNode();
        ArrayNode jobs = answer.putArray("items");
        String cursor = null;
        do {
            JsonNode page = api.get(ApiPaths.JOBS + query(Math.min(PAGE, limit - jobs.size()), cursor));
            page.path("items").forEach(jobs::add);
            cursor = page.path("next").textValue();
        } while (cursor != null && jobs.size() < limit);
        List<String> lines = new ArrayList<>(List.of(JobSummary.HEADER));
        jobs.forEach(job -> lines.add(JobSummary.row(job)));
        output.result(answer, lines);
        return ExitStatus.DONE;
    }

    private String query(int count, @Nullable String cursor) {
        List<Map.Entry<String, String>> parameters = new ArrayList<>();
        BiConsumer<String, @Nullable String> add = (name, value) -> {
            if (value != null) {
                parameters.add(Map.entry(name, value));
            }
        };
        add.accept("limit", Integer.toString(count));
        add.accept("cursor", cursor);
        add.accept("state", state);
        add.accept("type", type);
        add.accept("model", model);
        add.accept("dataset", dataset);
        add.accept("pipeline", pipeline);
        tags.forEach(tag -> add.accept("tag", tag));
        add.accept("caller", caller);
        add.accept("q", search);
        add.accept("since", since);
        add.accept("until", until);
        add.accept("sort", sort);
        return ApiPaths.query(parameters);
    }

    abstract static class OneJob extends ClientCommand {
        @Parameters(index = "0", paramLabel = "ID", description = "The job's id.")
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

    @Command(name = "priority", description = "Move a job forward or back in the queue. It stops no running job.")
    static final class Priority extends OneJob {
        @Parameters(index = "1", paramLabel = "N", description = "From -100 to 100. A higher one starts first.")
        private int priority;

        @Override
        ExitStatus run(ApiClient api, Output output) {
            JsonNode job = api.send(
                    "PUT",
                    path() + "/priority",
                    new JobFields().set("priority", priority).json());
            output.result(
                    job,
                    List.of(
                            JobSummary.state(job),
                            "  priority: " + job.path("priority").asInt()));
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
