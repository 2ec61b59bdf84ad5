package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that submits a job and follows it. */
abstract class SubmitCommand extends ClientCommand {
    @Option(names = "--device", order = 50, paramLabel = "DEVICE", description = "auto, cpu or cuda.")
    private @Nullable String device;

    @Option(names = "--workers", order = 51, paramLabel = "N", description = "How many workers share the rows.")
    private @Nullable Integer workers;

    @Option(
            names = "--priority",
            order = 52,
            paramLabel = "N",
            description = "From -100 to 100. A higher one starts first.")
    private @Nullable Integer priority;

    @Option(
            names = "--after",
            order = 53,
            split = ",",
            paramLabel = "ID",
            description = "Jobs that must succeed first.")
    private List<String> after = new ArrayList<>();

    @Option(names = "--tag", order = 54, paramLabel = "NAME=VALUE", description = "Shown with the job.")
    private List<String> tags = new ArrayList<>();

    @Option(
            names = "--set",
            order = 55,
            paramLabel = "FIELD=VALUE",
            description = "Any other field of the request, as JSON or plain text.")
    private List<String> others = new ArrayList<>();

    @Option(
            names = "--detach",
            order = 56,
            description = "Print the job's id, and do not wait. Without it, Ctrl-C cancels the job.")
    private boolean detach;

    @Option(
            names = "--dry-run",
            order = 57,
            description = "Check the request, and submit nothing. For a training, list its features.")
    private boolean dryRun;

    /** The fields that this command's own arguments give. */
    abstract JobFields request() throws IOException;

    /** Called once the job has succeeded, before its result is printed. */
    void finish(ApiClient api, JsonNode job, Output output) throws IOException {}

    final boolean detached() {
        return detach;
    }

    @Override
    final ExitStatus run(ApiClient api, Output output) throws IOException {
        JobFields request = request()
                .set("device", device)
                .set("workers", workers)
                .set("priority", priority)
                .set("after", after);
        ApiPaths.pairs("--tag", tags).forEach(tag -> request.set("tags", tag.getKey(), tag.getValue()));
        ApiPaths.pairs("--set", others)
                .forEach(field -> request.set(field.getKey(), JobFields.value(field.getValue())));
        if (dryRun) {
            JsonNode answer = api.send("POST", ApiPaths.JOBS + "/dry-run", request.json());
            output.warnings(answer.path("training"));
            output.result(answer, JobSummary.dryRun(answer));
            return ExitStatus.DONE;
        }
        if (detach) {
            JsonNode job = api.send("POST", ApiPaths.JOBS, request.json());
            output.result(job, List.of(job.path("id").asText()));
            return ExitStatus.DONE;
        }
        JobFollower follower = new JobFollower(api, output);
        JsonNode job = follower.submitAndFollow(request.json());
        if (job.hasNonNull("result")) {
            finish(api, job, output);
        }
        return follower.report(job);
    }
}
