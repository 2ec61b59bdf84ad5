package dev.coppice.service.api.datasets;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.preview.PreviewRequest;
import dev.coppice.service.api.Problems;
import dev.coppice.service.api.RequestParser;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.datasets.DatasetPages;
import dev.coppice.service.jobs.transform.PreviewPlanner;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** What steps would make of a dataset, without a job. */
@Path("/api/v1/datasets")
@Tag(name = "Datasets")
public class PreviewResource {
    private static final String EXAMPLE = """
            {"steps": [{"filter": "trip_distance < 10"}, {"derive": {"hour": "hour(pickup_datetime)"}}], "limit": 5}""";

    private final Bodies bodies;
    private final PreviewPlanner planner;
    private final DatasetPages pages;

    PreviewResource(Bodies bodies, PreviewPlanner planner, DatasetPages pages) {
        this.bodies = bodies;
        this.planner = planner;
        this.pages = pages;
    }

    @POST
    @Path("{name}/preview")
    @Operation(
            summary = "Try steps on a sample of a dataset",
            description =
                    "Gives the first rows after the steps, their types, and the rows that each step leaves. Nothing is stored.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = PreviewRequest.class),
                            example = EXAMPLE))
    @APIResponse(
            responseCode = "200",
            description = "OK",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = PreviewView.class)))
    @APIResponse(
            responseCode = "400",
            description = "A fault in the request. One in a step has `step` and `pointer`",
            content = @Content(mediaType = Problems.MEDIA_TYPE, schema = @Schema(implementation = StepProblem.class)))
    @RunOnVirtualThread
    public Response previewSteps(@RestPath @Parameter(example = "taxi") String name, @Context HttpServerRequest http) {
        return bodies.read(http, Limit.JSON_SIZE, body -> {
            try {
                DriverRequest.PreviewSteps request =
                        planner.plan(name, RequestParser.parse(body, PreviewRequest.class));
                String answer = pages.inTurn(request, run -> Json.write(PreviewView.of(request, run)));
                return Response.ok(answer, MediaType.APPLICATION_JSON).build();
            } catch (CoppiceException e) {
                StepProblem problem = StepProblem.of(Problem.of(e), RequestParser.parse(body, JsonNode.class))
                        .orElseThrow(() -> e);
                return Response.status(problem.status())
                        .type(Problems.MEDIA_TYPE)
                        .entity(Json.write(problem))
                        .build();
            }
        });
    }
}
