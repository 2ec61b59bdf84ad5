package dev.coppice.service.api.jobs;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobSubmission;
import dev.coppice.messages.allreduce.AllReduceRequest;
import dev.coppice.messages.baseline.BaselineRequest;
import dev.coppice.messages.evaluate.EvaluateRequest;
import dev.coppice.messages.profile.ProfileRequest;
import dev.coppice.messages.scoring.ScoreRequest;
import dev.coppice.messages.sweep.SweepRequest;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.messages.tuning.TuneRequest;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.Paging;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.Searching;
import dev.coppice.service.api.access.Callers;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.jobs.JobQueue;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.sse.OutboundSseEvent;
import jakarta.ws.rs.sse.Sse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.ExampleObject;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Jobs. A request that waits holds no thread. */
@Path("/api/v1/jobs")
@Tag(name = "Jobs")
@Produces(MediaType.APPLICATION_JSON)
@Blocking
@RecordsCaller
public class JobResource {
    /** Of the queued jobs, one with a higher priority starts first. */
    public record PriorityRequest(Integer priority) {
        public PriorityRequest {
            int most = JobSubmission.MAX_PRIORITY;
            Checks.that(
                    priority != null && priority >= -most && priority <= most,
                    "'priority' must be from -%d to %d.".formatted(most, most));
        }
    }

    private final JobQueue queue;
    private final JobCatalog catalog;
    private final JsonBodies json;
    private final Callers callers;

    JobResource(JobQueue queue, JobCatalog catalog, JsonBodies json, Callers callers) {
        this.callers = callers;
        this.json = json;
        this.queue = queue;
        this.catalog = catalog;
    }

    @POST
    @Operation(summary = "Submit a job")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema =
                                    @Schema(
                                            oneOf = {
                                                TrainRequest.class,
                                                ScoreRequest.class,
                                                TransformRequest.class,
                                                ProfileRequest.class,
                                                TuneRequest.class,
                                                SweepRequest.class,
                                                EvaluateRequest.class,
                                                BaselineRequest.class,
                                                AllReduceRequest.class
                                            }),
                            examples = {
                                @ExampleObject(name = "train", value = Examples.TRAIN),
                                @ExampleObject(name = "score", value = Examples.SCORE),
                                @ExampleObject(name = "transform", value = Examples.TRANSFORM),
                                @ExampleObject(name = "profile", value = Examples.PROFILE),
                                @ExampleObject(name = "tune", value = Examples.TUNE),
                                @ExampleObject(name = "sweep", value = Examples.SWEEP),
                                @ExampleObject(name = "evaluate", value = Examples.EVALUATE),
                                @ExampleObject(name = "baseline", value = Examples.BASELINE),
                                @ExampleObject(name = "allReduce", value = Examples.ALL_REDUCE)
                            }))
    @APIResponse(
            responseCode = "202",
            description = "Queued",
            content = @Content(schema = @Schema(implementation = JobView.class)))
    @RunOnVirtualThread
    public Uni<RestResponse<JobView>> submitJob(
            @RestHeader("Idempotency-Key")
                    @Parameter(description = "A repeated key gives the job that it first made")
                    @Nullable
                    String key,
            @RestQuery @Parameter(description = "Seconds to wait for the job's end", example = "60") @Nullable
                    String wait,
            @Context HttpServerRequest http) {
        Duration timeout = timeout(wait);
        long id = queue.submit(json.read(http, JobSubmission.class), callers.of(http), key)
                .id();
        return after(id, timeout)
                .map(job -> RestResponse.ResponseBuilder.create(Response.Status.ACCEPTED, job)
                        .header(HttpHeaders.LOCATION, "/api/v1/jobs/" + id)
                        .build());
    }

    @GET
    @Operation(
            summary = "List jobs, newest first",
            description = "`q` searches their ids, types, callers, tags and the names that they use.")
    public Page<JobView> listJobs(
            @BeanParam JobFilters filters,
            @RestQuery
                    @Parameter(
                            description =
                                    "`createdAt`, `finishedAt` or `duration`. A minus before it reverses the order")
                    @Nullable
                    String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        return catalog.list(filters.filter(), searching.query(paging, sort, "-createdAt", "finishedAt", "duration"))
                .map(this::view);
    }

    @GET
    @Path("{id}")
    @Operation(summary = "Describe a job, now or when it ends")
    public Uni<JobView> describeJob(
            @RestPath @Parameter(example = "1") String id,
            @RestQuery @Parameter(description = "Seconds to wait for the job's end", example = "60") @Nullable
                    String wait) {
        return after(number(id), timeout(wait));
    }

    @GET
    @Path("{id}/events")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @Operation(
            summary = "Follow a job from its start",
            description = "`phase` and `round` events, then one `end` event that holds the job.")
    @APIResponse(
            responseCode = "200",
            description = "OK",
            content = @Content(schema = @Schema(implementation = JobEvent.class)))
    public Multi<OutboundSseEvent> followJob(@RestPath @Parameter(example = "1") String id, @Context Sse sse) {
        long job = number(id);
        Supplier<CompletableFuture<List<JobEvent>>> next = queue.follow(job);
        Multi<OutboundSseEvent> progress = Multi.createBy()
                .repeating()
                .completionStage(next)
                .until(List::isEmpty)
                .onItem()
                .transformToIterable(events -> events)
                .map(event -> sse.newEvent(event.round() == null ? "phase" : "round", Json.write(event)));
        Uni<OutboundSseEvent> end = Uni.createFrom()
                .item(() -> sse.newEventBuilder()
                        .name("end")
                        .mediaType(MediaType.APPLICATION_JSON_TYPE)
                        .data(view(queue.get(job)))
                        .build())
                .runSubscriptionOn(Infrastructure.getDefaultWorkerPool());
        return progress.onCompletion().switchTo(end.toMulti());
    }

    @GET
    @Path("{id}/logs")
    @Produces(MediaType.TEXT_PLAIN)
    @Operation(summary = "Read a job's log")
    public String readJobLog(@RestPath @Parameter(example = "1") String id) {
        return queue.log(number(id));
    }

    @POST
    @Path("{id}/cancel")
    @Operation(summary = "Cancel a job", description = "Answers once the job has stopped. An ended job stays as it is.")
    public Uni<JobView> cancelJob(@RestPath @Parameter(example = "1") String id) {
        queue.cancel(number(id));

        return after(number(id), Duration.ofSeconds(30));
    }

    @PUT
    @Path("{id}/priority")
    @Operation(
            summary = "Move a job forward or back in the queue",
            description = "It stops no running job. An ended job stays as it is.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = PriorityRequest.class),
                            example = "{\"priority\": 10}"))
    @RunOnVirtualThread
    public JobView setJobPriority(@RestPath @Parameter(example = "1") String id, @Context HttpServerRequest http) {
        queue.setPriority(number(id), json.read(http, PriorityRequest.class).priority());
        return view(queue.get(number(id)));
    }

    @DELETE
    @Path("{id}")
    @Operation(summary = "Delete the record of an ended job")
    public void deleteJob(@RestPath @Parameter(example = "2") String id) {
        catalog.delete(number(id));
    }

    private Uni<JobView> after(long id, Duration timeout) {
        return Uni.createFrom()
                .completionStage(queue.endOrTimeout(id, timeout))
                .emitOn(Infrastructure.getDefaultWorkerPool())
                .replaceWith(() -> view(queue.get(id)));
    }

    private JobView view(Job job) {
        return JobView.of(job, queue.lastEvent(job.id()));
    }

    private static Duration timeout(@Nullable String wait) {
        return Duration.ofSeconds(
                QueryParameters.number(wait, "wait", 0, Duration.ofDays(1).toSeconds(), 0));
    }

    public static long number(String id) {
        if (!id.matches("\\d{1,18}")) {
            throw JobCatalog.unknown(id);
        }
        return Long.parseLong(id);
    }
}
