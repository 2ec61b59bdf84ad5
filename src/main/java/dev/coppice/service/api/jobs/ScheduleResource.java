package dev.coppice.service.api.jobs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.json.Json;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.Paging;
import dev.coppice.service.api.Searching;
import dev.coppice.service.api.access.Callers;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.catalog.ListQuery;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.catalog.RequestNames;
import dev.coppice.service.catalog.Schedule;
import dev.coppice.service.catalog.ScheduleCatalog;
import dev.coppice.service.schedules.Schedules;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Jobs that are submitted again and again. */
@Path("/api/v1/schedules")
@Tag(name = "Schedules")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class ScheduleResource {
    private static final String EXAMPLE = """
            {"cron": "0 3 * * MON", "timeZone": "Europe/Paris",
             "job": {"type": "train", "dataset": "taxi", "model": "weekly-fare", "label": "fare_amount", "rounds": 20}}""";

    /** {@code job} is the body of a submission. {@code timeZone} is UTC by default. */
    public record ScheduleRequest(
            String cron,
            @Nullable String timeZone,
            @Schema(implementation = Object.class) JsonNode job) {
        public ScheduleRequest {
            Checks.that(cron != null, "'cron' is required, as in '0 3 * * MON'.");
            Checks.that(
                    job != null && job.isObject(), "'job' is required, as the object that POST /api/v1/jobs takes.");
        }
    }

    /** While it is {@code paused}, {@code nextRunAt} is when it would run if it were resumed. */
    public record ScheduleView(
            String name,
            String cron,
            String timeZone,
            @Schema(implementation = Object.class) JsonNode job,
            Instant nextRunAt,
            boolean paused,
            Schedule.@Nullable Run lastRun) {
        static ScheduleView of(Schedule schedule) {
            Schedule.Definition given = schedule.definition();
            return new ScheduleView(
                    schedule.name(),
                    given.cron(),
                    given.timeZone(),
                    Json.read(given.job(), JsonNode.class),
                    schedule.nextRunAt(),
                    schedule.paused(),
                    schedule.lastRun());
        }
    }

    private final Schedules schedules;
    private final ScheduleCatalog catalog;
    private final JsonBodies json;
    private final Callers callers;

    ScheduleResource(Schedules schedules, ScheduleCatalog catalog, JsonBodies json, Callers callers) {
        this.schedules = schedules;
        this.catalog = catalog;
        this.json = json;
        this.callers = callers;
    }

    @PUT
    @Path("{name}")
    @Operation(
            summary = "Schedule a job (201), or replace a schedule (200)",
            description = "Each run takes a new snapshot of the job's datasets that were registered by URIs.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ScheduleRequest.class),
                            example = EXAMPLE))
    @RunOnVirtualThread
    public RestResponse<ScheduleView> putSchedule(
            @RestPath @Parameter(example = "retrain") String name, @Context HttpServerRequest http) {
        ScheduleRequest request = json.read(http, ScheduleRequest.class);
        boolean created = schedules.put(
                name,
                new Schedule.Definition(
                        request.cron(),
                        requireNonNullElse(request.timeZone(), "UTC"),
                        Json.write(request.job()),
                        callers.of(http)));
        return RestResponse.status(
                created ? Response.Status.CREATED : Response.Status.OK, ScheduleView.of(catalog.get(name)));
    }

    @GET
    @Operation(summary = "List schedules by name")
    public Page<ScheduleView> listSchedules(
            @RestQuery @Parameter(description = "Only the one with exactly this name") @Nullable String name,
            @RestQuery @Parameter(description = "Any of these types of job, with commas between them") @Nullable
                    String type,
            @RestQuery @Parameter(description = "The name of a model that the job uses or makes") @Nullable
                    String model,
            @RestQuery @Parameter(description = "A dataset that it reads or writes") @Nullable String dataset,
            @RestQuery @Parameter(description = "Of its last run, any of `submitted`, `skipped` and `failed`") @Nullable
                    String outcome,
            @RestQuery @Parameter(description = "`name` or `nextRunAt`. A minus before it reverses the order") @Nullable
                    String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        ListQuery query = searching.query(paging, sort, "name", "nextRunAt").named(name);
        List<String> types = JobFilters.types(type);
        List<Schedule.RunOutcome> outcomes = Searching.choices(outcome, "outcome", Schedule.RunOutcome.values());
        Stream<Schedule> found = catalog.all().stream()
                .filter(schedule -> query.finds(schedule.name()) && query.covers(schedule.nextRunAt()))
                .filter(schedule -> outcomes.isEmpty()
                        || (schedule.lastRun() != null
                                && outcomes.contains(schedule.lastRun().outcome())))
                .filter(schedule ->
                        (types.isEmpty() && model == null && dataset == null) || runs(schedule, types, model, dataset));
        return query.pageByName(
                        found,
                        Schedule::name,
                        Map.of("nextRunAt", schedule -> schedule.nextRunAt().toEpochMilli()))
                .map(ScheduleView::of);
    }

    private static boolean runs(
            Schedule schedule, List<String> types, @Nullable String model, @Nullable String dataset) {
        RequestNames job = new RequestNames(schedule.definition().job());
        return (types.isEmpty() || types.contains(job.type()))
                && (model == null || job.models().contains(model))
                && (dataset == null || job.datasets().contains(dataset));
    }

    @GET
    @Path("{name}")
    @Operation(summary = "Describe a schedule, with its last run and its next")
    public ScheduleView describeSchedule(@RestPath @Parameter(example = "retrain") String name) {
        return ScheduleView.of(catalog.get(name));
    }

    @POST
    @Path("{name}/pause")
    @Operation(summary = "Let a schedule's times pass without a run", description = "A run that has begun goes on.")
    public ScheduleView pauseSchedule(@RestPath @Parameter(example = "retrain") String name) {
        catalog.pause(name);
        return describeSchedule(name);
    }

    @POST
    @Path("{name}/resume")
    @Operation(summary = "Resume a schedule", description = "The times that passed in its pause give no run.")
    public ScheduleView resumeSchedule(@RestPath @Parameter(example = "retrain") String name) {
        catalog.resume(name);
        return describeSchedule(name);
    }

    @DELETE
    @Path("{name}")
    @Operation(summary = "Remove a schedule", description = "A job that it has submitted goes on.")
    public void deleteSchedule(@RestPath @Parameter(example = "retrain") String name) {
        catalog.delete(name);
    }
}
