package dev.coppice.service.api.predictions.oip;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Model;

/** Reads an inference request as its route does, for tests in other packages. */
public final class InferBodies {
    private InferBodies() {}

    public static Matrix features(Model model, byte[] body, String headerLength) {
        return Inputs.features(model, InferRequest.parse(body, headerLength).inputs(), body);
    }

    static Matrix grpcFeatures(Model model, byte[] message) {
        return Inputs.features(
                model,
                GrpcRequests.infer(GrpcRequests.Head.of(message), message).inputs(),
                message);
    }
}
