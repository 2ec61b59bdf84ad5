package dev.coppice.service.api.jobs;

import dev.coppice.messages.JobSubmission;
import dev.coppice.messages.training.NestedTrainRequest;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.jobs.JobQueue;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.jobs.training.FeaturePreviews;
import dev.coppice.service.jobs.training.PlannedFeatures;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** What would become of a job's request, without a job. */
@Path("/api/v1/jobs")
@Tag(name = "Jobs")
@Produces(MediaType.APPLICATION_JSON)
public class DryRunResource {
    /**
     * A request that would be accepted.
     *
     * @param checked false if it names what a job in its {@code after} is still to write, and so is checked only then
     * @param training for a checked {@code train}, {@code tune} or {@code sweep} job
     */
    public record DryRunView(boolean checked, @Nullable PlannedFeatures training) {}

    private final JsonBodies json;
    private final JobQueue queue;
    private final FeaturePreviews features;

    DryRunResource(JsonBodies json, JobQueue queue, FeaturePreviews features) {
        this.json = json;
        this.queue = queue;
        this.features = features;
    }

    @POST
    @Path("dry-run")
    @Operation(
            summary = "Check a job's request, and see which columns it would learn from",
            description = "It refuses what a submission would. Nothing is queued or stored.")
    @RequestBody(
            description = "As for submitting a job",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(type = SchemaType.OBJECT),
                            example = Examples.TRAIN))
    @RunOnVirtualThread
    public DryRunView dryRunJob(@Context HttpServerRequest http) {
        JobSubmission submission = json.read(http, JobSubmission.class);
        Optional<PinnedInputs> inputs = queue.dryRun(submission);
        TrainRequest train = switch (submission.request()) {
            case TrainRequest own -> own;
            case NestedTrainRequest nested -> nested.train();
            default -> null;
        };
        return new DryRunView(
                inputs.isPresent(), train == null || inputs.isEmpty() ? null : features.of(train, inputs.get()));
    }
}
