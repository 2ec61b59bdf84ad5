package dev.coppice.service.api.models;

import dev.coppice.lib.model.Measurable;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.canary.CanaryRules;
import dev.coppice.service.catalog.LogFiles;
import dev.coppice.service.catalog.PredictionLog;
import dev.coppice.service.predictionlog.LiveGauges;
import dev.coppice.service.predictionlog.PredictionLogs;
import dev.coppice.service.predictionlog.PredictionLogs.LogRequest;
import dev.coppice.service.serving.ModelDirectory;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** The prediction log of an alias. */
@Path("/api/v1/models")
@Tag(name = "Prediction logs")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class LogResource {
    private final PredictionLogs logs;
    private final LogFiles files;
    private final ModelDirectory directory;
    private final CanaryRules rules;
    private final LiveGauges gauges;
    private final JsonBodies json;

    LogResource(
            PredictionLogs logs,
            LogFiles files,
            ModelDirectory directory,
            CanaryRules rules,
            LiveGauges gauges,
            JsonBodies json) {
        this.logs = logs;
        this.files = files;
        this.directory = directory;
        this.rules = rules;
        this.gauges = gauges;
        this.json = json;
    }

    @PUT
    @Path("{name}/aliases/{alias}/log")
    @Operation(
            summary = "Start logging an alias's predictions to a dataset, or change how",
            description = "A field that is left out keeps its value. A `percent` of 0 pauses the log.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = LogRequest.class),
                            example = """
                            {"percent": 100, "retentionDays": 30, "id": "trip", "label": "fare_amount"}"""))
    @RunOnVirtualThread
    public LogView putLog(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias,
            @Context HttpServerRequest http) {
        PredictionLog log = logs.put(name, alias, json.read(http, LogRequest.class));
        List<String> warnings = Measurable.obstacle(
                        directory.readAfresh(name + "@" + alias).model())
                .stream()
                .map(obstacle -> "Labels will give the main version no metrics: " + obstacle)
                .toList();
        return LogView.of(log, files.list(log.id()), warnings);
    }

    @GET
    @Path("{name}/aliases/{alias}/log")
    @Operation(summary = "Describe an alias's log: its settings, and how many rows it has, awaits and has dropped")
    public LogView describeLog(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias) {
        return view(logs.get(name, alias));
    }

    @POST
    @Path("{name}/aliases/{alias}/log/flush")
    @Operation(summary = "Bring a log's dataset and metrics up to date now, and apply the rule of any canary")
    @RunOnVirtualThread
    public LogView flushLog(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias) {
        PredictionLog log = logs.flush(name, alias);
        gauges.refresh();
        directory.find(name).ifPresent(entry -> rules.apply(name, alias, entry.move(alias)));
        return view(log);
    }

    @DELETE
    @Path("{name}/aliases/{alias}/log")
    @Operation(summary = "Stop logging, and delete the log's rows, labels and metrics")
    public void deleteLog(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias) {
        logs.delete(name, alias);
        gauges.refresh();
    }

    private LogView view(PredictionLog log) {
        return LogView.of(log, files.list(log.id()), List.of());
    }
}
