package dev.coppice.testing;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.TrustManagerFactory;

/** Makes gRPC calls of any bytes, on one connection. Messages are written and read by protobuf's own classes. */
public final class GrpcClient implements AutoCloseable {
    private static final Vertx VERTX =
            Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));

    /** How a call ended. {@code detail} is percent-encoded, as it was sent. */
    public record Result(int status, String code, String detail, List<UnknownFieldSet> messages) {}

    /** A call that is under way. */
    public record Call(HttpClientRequest request, Future<Result> result) {
        public Call send(byte[] bytes) {
            request.write(Buffer.buffer(bytes));
            return this;
        }

        /** Closes the client's side, and waits. */
        public Result end() {
            request.end();
            return await();
        }

        public Result await() {
            return join(result);
        }
    }

    private final HttpClient client;

    public GrpcClient(URI server) {
        client = VERTX.createHttpClient(options(server));
    }

    public GrpcClient(URI server, KeyStore trusted) throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        client = VERTX.createHttpClient(
                options(server).setSsl(true).setUseAlpn(true).setTrustOptions(TrustOptions.wrap(trust)));
    }

    private static HttpClientOptions options(URI server) {
        return new HttpClientOptions()
                .setDefaultHost(server.getHost())
                .setDefaultPort(server.getPort())
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false);
    }

    /** A path that does not start with a slash is a method of the Open Inference Protocol. */
    public Call open(String path, Map<String, String> metadata) {
        HttpClientRequest request = join(client.request(
                HttpMethod.POST, path.startsWith("/") ? path : "/inference.GRPCInferenceService/" + path));
        request.setChunked(true)
                .putHeader("content-type", "application/grpc")
                .headers()
                .addAll(metadata);
        return new Call(
                request,
                request.response()
                        .compose(response -> response.body()
                                .map(body -> result(
                                        response.headers().contains("grpc-status")
                                                ? response.headers()
                                                : response.trailers(),
                                        body))));
    }

    public Result call(String path, byte[] message) {
        return call(path, Map.of(), message);
    }

    public Result call(String path, Map<String, String> metadata, byte[] message) {
        return open(path, metadata).send(framed(message)).end();
    }

    public static byte[] framed(byte[] message) {
        return Buffer.buffer()
                .appendByte((byte) 0)
                .appendInt(message.length)
                .appendBytes(message)
                .getBytes();
    }

    /** Frames a message that has been compressed. */
    public static byte[] compressed(byte[] packed) {
        byte[] framed = framed(packed);
        framed[0] = 1;
        return framed;
    }

    /** A message of fields' numbers and values by turns. Integers and longs are varints, and floats are fixed. */
    public static byte[] message(Object... fields) {
        ByteString message = ByteString.EMPTY;
        for (int i = 0; i < fields.length; i += 2) {
            UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
            switch (fields[i + 1]) {
                case String text -> field.addLengthDelimited(ByteString.copyFromUtf8(text));
                case byte[] bytes -> field.addLengthDelimited(ByteString.copyFrom(bytes));
                case Float number -> field.addFixed32(Float.floatToIntBits(number));
                case Double number -> field.addFixed64(Double.doubleToLongBits(number));
                default -> field.addVarint(((Number) fields[i + 1]).longValue());
            }
            message = message.concat(UnknownFieldSet.newBuilder()
                    .addField((Integer) fields[i], field.build())
                    .build()
                    .toByteString());
        }
        return message.toByteArray();
    }

    /** A {@code ModelInferRequest} of rows of zeros, for a model with two features. */
    public static byte[] zeros(String model, int rows) {
        return message(1, model, 5, message(1, "input__0", 2, "FP64", 3, rows, 3, 2), 7, new byte[rows * 16]);
    }

    /** Each value of a field of text, bytes or a message. */
    public static List<ByteString> delimited(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList();
    }

    public static String text(UnknownFieldSet message, int field) {
        return ByteString.copyFrom(delimited(message, field)).toStringUtf8();
    }

    public static UnknownFieldSet parse(ByteString message) {
        try {
            return UnknownFieldSet.parseFrom(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Result result(MultiMap trailers, Buffer body) {
        List<UnknownFieldSet> messages = new ArrayList<>();
        for (int at = 0; at < body.length(); at += 5 + body.getInt(at + 1)) {
            messages.add(parse(ByteString.copyFrom(body.getBytes(at + 5, at + 5 + body.getInt(at + 1)))));
        }
        return new Result(
                Integer.parseInt(trailers.get("grpc-status")),
                trailers.get("coppice-code"),
                trailers.get("grpc-message"),
                messages);
    }

    private static <T> T join(Future<T> future) {
        return future.toCompletionStage()
                .toCompletableFuture()
                .orTimeout(1, TimeUnit.MINUTES)
                .join();
    }

    @Override
    public void close() {
        join(client.close());
    }
}
