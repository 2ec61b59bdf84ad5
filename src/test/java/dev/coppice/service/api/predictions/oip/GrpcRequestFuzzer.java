package dev.coppice.service.api.predictions.oip;

import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelImport;
import dev.coppice.testing.Fuzzing;
import dev.coppice.testing.Tables;
import java.util.List;
import java.util.stream.Stream;

/** Any message is refused, or read as an inference request. */
public final class GrpcRequestFuzzer {
    private static final Model MODEL = new Model(ModelImport.bundle(Tables.stump(1), Manifest.RoundsServed.ALL));

    private GrpcRequestFuzzer() {}

    public static void fuzzerTestOneInput(byte[] message) {
        Fuzzing.accepts(() -> InferBodies.grpcFeatures(MODEL, message));
    }

    public static List<byte[]> seeds() {
        return Stream.concat(GrpcRequestsTest.readable().stream(), GrpcRequestsTest.refused().stream())
                .map(example -> (byte[]) example.get()[0])
                .toList();
    }
}
