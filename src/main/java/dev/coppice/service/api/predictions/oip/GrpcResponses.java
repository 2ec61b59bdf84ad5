package dev.coppice.service.api.predictions.oip;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.service.api.grpc.ProtoWriter;
import dev.coppice.service.api.predictions.oip.ModelConfig.TensorConfig;
import dev.coppice.service.api.predictions.oip.OipResource.ServerMetadata;
import dev.coppice.service.catalog.ModelVersion;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** Writes the protocol's gRPC responses. */
final class GrpcResponses {
    private GrpcResponses() {}

    /** The answer to each question of health. */
    static ProtoWriter flag(boolean value) {
        return new ProtoWriter().bool(1, value);
    }

    static ProtoWriter serverMetadata(ServerMetadata server) {
        ProtoWriter response = new ProtoWriter().string(1, server.name()).string(2, server.version());
        server.extensions().forEach(extension -> response.string(3, extension));
        return response;
    }

    static ProtoWriter modelMetadata(ModelMetadata model) {
        ProtoWriter response = new ProtoWriter().string(1, model.name());
        model.versions().forEach(version -> response.string(2, version));
        response.string(3, model.platform());
        model.inputs().forEach(input -> response.message(4, tensor(input.name(), input.datatype(), input.shape())));
        model.outputs()
                .forEach(output -> response.message(5, tensor(output.name(), output.datatype(), output.shape())));
        return response;
    }

    static ProtoWriter modelConfig(ModelConfig model) {
        ProtoWriter config = new ProtoWriter()
                .string(1, model.name())
                .string(2, model.platform())
                .integer(4, model.maxBatchSize());
        model.input().forEach(input -> config.message(5, tensorConfig(input).integers(4, input.dims())));
        model.output().forEach(output -> config.message(6, tensorConfig(output).integers(3, output.dims())));
        return new ProtoWriter().message(1, config.string(17, model.backend()));
    }

    /** Its outputs are always raw, as Triton's are. */
    static ProtoWriter infer(ModelVersion version, InferRequest request, List<OutputTensor> outputs) {
        ProtoWriter response =
                new ProtoWriter().string(1, version.model()).string(2, Integer.toString(version.version()));
        if (request.id() != null) {
            response.string(3, request.id());
        }
        for (OutputTensor output : outputs) {
            response.message(5, tensor(output.name(), output.datatype().name(), output.shape()));
        }
        for (OutputTensor output : outputs) {
            Matrix values = output.values();
            response.bytes(6, values.data().asSlice(0, values.bytes()).toArray(ValueLayout.JAVA_BYTE));
        }
        return response;
    }

    /** A {@code ModelStreamInferResponse}. Triton's clients look for the mark of a request's last response. */
    static ProtoWriter streamed(ProtoWriter response) {
        ProtoWriter last =
                new ProtoWriter().string(1, "triton_final_response").message(2, new ProtoWriter().bool(1, true));
        return new ProtoWriter().message(2, response.message(4, last));
    }

    static ProtoWriter streamedError(String id, String message) {
        return streamed(new ProtoWriter().string(3, id)).string(1, message);
    }

    private static ProtoWriter tensor(String name, String datatype, List<Integer> shape) {
        return new ProtoWriter().string(1, name).string(2, datatype).integers(3, shape);
    }

    private static ProtoWriter tensorConfig(TensorConfig tensor) {
        return new ProtoWriter().string(1, tensor.name()).integer(2, Datatype.configNumber(tensor.dataType()));
    }
}
