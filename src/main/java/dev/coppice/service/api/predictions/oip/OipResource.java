package dev.coppice.service.api.predictions.oip;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.predictions.Inference;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.PredictionCall;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** The protocol's routes. A model's name may be any reference, and a version may be an alias. */
@Path("/v2")
@Tag(name = "Open Inference Protocol")
@NonBlocking
public class OipResource {
    /** What the protocol tells of the server. */
    public record ServerMetadata(String name, String version, List<String> extensions) {}

    private final ModelDirectory directory;
    private final Inference inference;
    private final String release;

    OipResource(
            ModelDirectory directory,
            Inference inference,
            @ConfigProperty(name = "quarkus.application.version") String release) {
        this.directory = directory;
        this.inference = inference;
        this.release = release;
    }

    @GET
    @Operation(summary = "Describe the server")
    public ServerMetadata serverMetadata() {
        return new ServerMetadata("coppice", release, List.of("binary_tensor_data"));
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
        boolean ready = directory.ready();
        return Response.status(ready ? 200 : 503)
                .entity(Map.of("ready", ready))
                .type(MediaType.APPLICATION_JSON_TYPE)
                .build();
    }

    @GET
    @Path("models/{name}")
    @Operation(summary = "Describe a model")
    public CompletionStage<ModelMetadata> modelMetadata(@RestPath @Parameter(example = "fare") String name) {
        ModelVersion version = directory.resolve(name);
        return directory.serve(version).thenApply(served -> ModelMetadata.of(served, directory.entry(version.model())));
    }

    @GET
    @Path("models/{name}/versions/{version}")
    @Operation(summary = "Describe a version")
    public CompletionStage<ModelMetadata> versionMetadata(
            @RestPath @Parameter(example = "fare") String name, @RestPath @Parameter(example = "1") String version) {
        return modelMetadata(name + "@" + version);
    }

    @GET
    @Path("models/{name}/ready")
    @Operation(summary = "200 once a model is warm")
    public CompletionStage<Map<String, Object>> modelReady(@RestPath @Parameter(example = "fare") String name) {
        return directory
                .serve(directory.resolve(name))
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
            if (Inputs.areFeatures(request.inputs())) {
                call.skipPipeline();
            }
            PredictionCall.Rows rows = served -> Inputs.features(served.model(), request.inputs(), body);
            Matrix features = rows.features(call.served());
            return request.outputs().containsKey(InferRequest.SHAP)
                    ? inference
                            .explain(call.served(), features)
                            .thenCompose(shap -> answer(call, request, rows, features, Map.of(InferRequest.SHAP, shap)))
                    : answer(call, request, rows, features, Map.of());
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

    private CompletableFuture<Response> answer(
            PredictionCall call,
            InferRequest request,
            PredictionCall.Rows rows,
            Matrix features,
            Map<String, Matrix> earlier) {
        PredictionIntervals intervals = call.served().model().manifest().intervals();
        boolean wantsIntervals = request.outputs().containsKey(InferRequest.INTERVALS);
        InferRequest.expect(
                !wantsIntervals || (intervals != null && request.kind() == Output.VALUE),
                "The output " + InferRequest.INTERVALS
                        + " is for the values of a model that was trained with 'intervals'.");
        return inference.predict(call, rows, features, request.kind(), predictions -> {
            Map<String, Matrix> results = new HashMap<>(earlier);
            results.put(InferRequest.PREDICTIONS, predictions);
            if (wantsIntervals) {
                results.put(InferRequest.INTERVALS, requireNonNull(intervals).around(predictions));
            }
            return InferResponse.of(call.served(), request, results);
        });
    }
}
