package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.api.grpc.IdleMethod;
import dev.coppice.service.api.grpc.ProtoWriter;
import dev.coppice.service.api.predictions.oip.OipGrpc;
import dev.coppice.service.cli.TaxiRecipe;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** One-row calls of the taxi model over gRPC, beside a method of the same service that takes the same bytes and does nothing. */
record GrpcLines(URI server, Duration time, Report report) {
    /** {@code features} starts with a row of float32. */
    void run(byte[] features) {
        ProtoWriter columns = new ProtoWriter().string(1, "fare");
        Json.read(TaxiRecipe.TRIP, JsonNode.class).at("/rows/0").forEachEntry((name, value) -> {
            input(columns, name, value.isNumber() ? "FP64" : "BYTES", 1, element(value));
        });
        line("gRPC: one row of raw columns through the pipeline", columns);

        ProtoWriter tensor = new ProtoWriter().string(1, "fare");
        input(tensor, "input__0", "FP32", BareRows.FEATURES, Arrays.copyOf(features, BareRows.FEATURES * Float.BYTES));
        line("gRPC: one row of features", tensor);
    }

    private static void input(ProtoWriter request, String name, String datatype, int width, byte[] raw) {
        request.message(5, new ProtoWriter().string(1, name).string(2, datatype).integers(3, List.of(1, width)))
                .bytes(7, raw);
    }

    private static byte[] element(JsonNode value) {
        byte[] text = value.asText().getBytes(UTF_8);
        byte[] bytes = new byte[value.isNumber() ? Double.BYTES : Integer.BYTES + text.length];
        ByteBuffer out = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        var _ = value.isNumber()
                ? out.putDouble(value.asDouble())
                : out.putInt(text.length).put(text);
        return bytes;
    }

    private void line(String name, ProtoWriter request) {
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 4);
        double[] rates = ServeSuite.byTurns(
                load(OipGrpc.SERVICE + "ModelInfer", request),
                load(IdleMethod.PATH, request),
                load -> load.closedLoop(threads, 32));
        report.rate(name, "calls/s", rates[0], "empty method", rates[1]);
    }

    private HttpLoad load(String path, ProtoWriter request) {
        ByteBuffer message = ByteBuffer.wrap(request.buffer().getBytes());
        return new HttpLoad(_ -> new GrpcConnection(server, path, message), time);
    }
}
