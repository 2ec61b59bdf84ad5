package dev.coppice.service.api.predictions.oip;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.service.api.predictions.Inference;
import dev.coppice.service.api.predictions.oip.OipResource.ServerMetadata;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.PredictionCall;
import dev.coppice.service.serving.ServedVersion;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/** What the protocol's calls do, in either form. None blocks. */
@Singleton
final class OipService {
    private final ModelDirectory directory;
    private final Inference inference;
    private final String release;

    OipService(
            ModelDirectory directory,
            Inference inference,
            @ConfigProperty(name = "quarkus.application.version") String release) {
        this.directory = directory;
        this.inference = inference;
        this.release = release;
    }

    ServerMetadata serverMetadata() {
        return new ServerMetadata("coppice", release, List.of("binary_tensor_data", "model_configuration"));
    }

    boolean serverReady() {
        return directory.ready();
    }

    /** The version, once it is warm. */
    CompletableFuture<ServedVersion> serve(String reference) {
        return CompletableFuture.completedFuture(reference)
                .thenApply(directory::resolve)
                .thenCompose(directory::serve);
    }

    CompletableFuture<ModelMetadata> modelMetadata(String reference) {
        return serve(reference).thenApply(this::metadata);
    }

    CompletableFuture<ModelConfig> modelConfig(String reference) {
        return serve(reference)
                .thenApply(served ->
                        ModelConfig.of(metadata(served), served.model().maxRows()));
    }

    private ModelMetadata metadata(ServedVersion served) {
        ModelVersion version = served.version();
        return ModelMetadata.of(served, directory.entry(version.model()));
    }

    /** Scores a request whose tensors lie in {@code body}. {@code encode} gets the outputs that it asks for, in order. */
    <T> CompletableFuture<T> infer(
            PredictionCall call, InferRequest request, byte[] body, Function<List<OutputTensor>, T> encode) {
        if (Inputs.areFeatures(request.inputs())) {
            call.skipPipeline();
        }
        Model model = call.served().model();
        InferRequest.expect(
                !request.outputs().containsKey(InferRequest.INTERVALS)
                        || (model.manifest().intervals() != null && request.kind() == Output.VALUE),
                "The output " + InferRequest.INTERVALS
                        + " is for the values of a model that was trained with 'intervals'.");
        PredictionCall.Rows rows = new TensorRows(request, body, call.loggedId());
        Matrix features = rows.features(call.served());
        Function<@Nullable Matrix, CompletableFuture<T>> predict = shap -> inference.predict(
                call,
                rows,
                features,
                request.kind(),
                predictions -> encode.apply(outputs(model, request, predictions, shap)));
        return request.outputs().containsKey(InferRequest.SHAP)
                ? inference.explain(call.served(), features).thenCompose(predict)
                : predict.apply(null);
    }

    private static List<OutputTensor> outputs(
            Model model, InferRequest request, Matrix predictions, @Nullable Matrix shap) {
        PredictionIntervals intervals = model.manifest().intervals();
        List<OutputTensor> outputs = new ArrayList<>();
        for (String name : request.outputs().keySet()) {
            Matrix values = switch (name) {
                case InferRequest.SHAP -> requireNonNull(shap);
                case InferRequest.INTERVALS -> requireNonNull(intervals).around(predictions);
                default -> predictions;
            };
            outputs.add(OutputTensor.of(model, name, values));
        }
        return outputs;
    }
}
