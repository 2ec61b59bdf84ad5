package dev.coppice.service.api.predictions.oip;

import dev.coppice.service.api.Examples;
import dev.coppice.service.api.predictions.Inference;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** The protocol's HTTP routes. A model's name may be any reference, and a version may be an alias. */
@Path("/v2")
@Tag(name = "Open Inference Protocol")
@NonBlocking
public class OipResource {
    /** What the protocol tells of the server. */
    public record ServerMetadata(String name, String version, List<String> extensions) {}

    private final OipService service;
    private final Inference inference;

    OipResource(OipService service, Inference inference) {
        this.service = service;
        this.inference = inference;
    }

    @GET
    @Operation(summary = "Describe the server")
    public ServerMetadata serverMetadata() {
        return service.serverMetadata();
    }

    @GET
    @Path("health/live")
    @Operation(summary = "200 while the server runs")
    public Response serverLive() {
        return Response.ok(Map.of("live", true), MediaType.APPLICATION_JSON_TYPE)
                .build();
    }

    @GET
    @Path("health/ready")
    @Operation(summary = "200 once the live models are warm")
    public Response serverReady() {
        boolean ready = service.serverReady();
        return Response.status(ready ? 200 : 503)
                .entity(Map.of("ready", ready))
                .type(MediaType.APPLICATION_JSON_TYPE)
                .build();
    }

    @GET
    @Path("models/{name}")
    @Operation(summary = "Describe a model")
    public CompletionStage<ModelMetadata> modelMetadata(@RestPath @Parameter(example = "fare") String name) {
        return service.modelMetadata(name);
    }

    @GET
    @Path("models/{name}/versions/{version}")
    @Operation(summary = "Describe a version")
    public CompletionStage<ModelMetadata> versionMetadata(
            @RestPath @Parameter(example = "fare") String name, @RestPath @Parameter(example = "1") String version) {
        return modelMetadata(name + "@" + version);
    }

    @GET
    @Path("models/{name}/config")
    @Operation(summary = "Describe a model as Triton's model configuration does")
    public CompletionStage<ModelConfig> modelConfig(@RestPath @Parameter(example = "fare") String name) {
        return service.modelConfig(name);
    }

    @GET
    @Path("models/{name}/versions/{version}/config")
    @Operation(summary = "Describe a version as Triton's model configuration does")
    public CompletionStage<ModelConfig> versionConfig(
            @RestPath @Parameter(example = "fare") String name, @RestPath @Parameter(example = "1") String version) {
        return modelConfig(name + "@" + version);
    }

    @GET
    @Path("models/{name}/ready")
    @Operation(summary = "200 once a model is warm")
    public CompletionStage<Map<String, Object>> modelReady(@RestPath @Parameter(example = "fare") String name) {
        return service.serve(name)
                .thenApply(served -> Map.of("name", served.version().model(), "ready", true));
    }

    @GET
    @Path("models/{name}/versions/{version}/ready")
    @Operation(summary = "200 once a version is warm")
    public CompletionStage<Map<String, Object>> versionReady(
            @RestPath @Parameter(example = "fare") String name, @RestPath @Parameter(example = "1") String version) {
        return modelReady(name + "@" + version);
    }

    @POST
    @Path("models/{name}/infer")
    @Operation(summary = "Infer from `input__0`, or from a tensor for each raw column")
    @RequestBody(content = @Content(mediaType = MediaType.APPLICATION_JSON, example = Examples.INFER))
    public CompletionStage<Response> infer(
            @RestPath @Parameter(example = "fare") String name, @Context HttpServerRequest http) {
        String headerLength = http.getHeader(InferRequest.HEADER_LENGTH);
        return inference.run(http, name, (call, body) -> {
            InferRequest request = InferRequest.parse(body, headerLength);
            return service.infer(call, request, body, outputs -> InferResponse.of(call.served(), request, outputs));
        });
    }

    @POST
    @Path("models/{name}/versions/{version}/infer")
    @Operation(summary = "Infer with one version")
    @RequestBody(content = @Content(mediaType = MediaType.APPLICATION_JSON, example = Examples.INFER))
    public CompletionStage<Response> inferVersion(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "1") String version,
            @Context HttpServerRequest http) {
        return infer(name + "@" + version, http);
    }
}
