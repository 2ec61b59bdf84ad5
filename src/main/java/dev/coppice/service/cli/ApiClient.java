package dev.coppice.service.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.JobEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls that the demo and the benchmarks make on a running service. A problem is thrown as its exception. */
public final class ApiClient implements AutoCloseable {
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final URI base;

    private final @Nullable String key;

    public ApiClient(URI base) {
        this(base, null);
    }

    ApiClient(URI base, @Nullable String key) {
        this.base = base;
        this.key = key;
    }

    public JsonNode get(String path) {
        return send("GET", path, HttpRequest.BodyPublishers.noBody());
    }

    public JsonNode send(String method, String path, String json) {
        return send(method, path, HttpRequest.BodyPublishers.ofString(json));
    }

    public JsonNode send(String method, String path, String contentType, String body) {
        return parse(call(method, path, HttpRequest.BodyPublishers.ofString(body), "Content-Type", contentType));
    }

    public JsonNode send(String method, String path, HttpRequest.BodyPublisher body) {
        return parse(call(method, path, body));
    }

    private static JsonNode parse(byte[] answer) {
        return Json.read(answer.length == 0 ? "{}" : new String(answer, UTF_8), JsonNode.class);
    }

    public byte[] download(String path) {
        return call("GET", path, HttpRequest.BodyPublishers.noBody());
    }

    private byte[] call(String method, String path, HttpRequest.BodyPublisher body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(base.resolve(path)).method(method, body);
        HttpResponse<byte[]> response = exchange(
                headers.length == 0 ? request : request.headers(headers), HttpResponse.BodyHandlers.ofByteArray());
        // Health says "not ready" by its status too, and is still an answer.
        if (response.statusCode() >= 400 && !path.startsWith("/q/health")) {
            throw Json.read(new String(response.body(), UTF_8), Problem.class).toException();
        }
        return response.body();
    }

    /** Submits a job, passes on its events, and gives its result. */
    public JsonNode run(String request, Consumer<JobEvent> progress) {
        String path = "/api/v1/jobs/"
                + send("POST", "/api/v1/jobs", request).path("id").asText();
        try (Stream<String> lines = exchange(
                        HttpRequest.newBuilder(base.resolve(path + "/events")), HttpResponse.BodyHandlers.ofLines())
                .body()) {
            lines.takeWhile(line -> !line.equals("event:end"))
                    .filter(line -> line.startsWith("data:"))
                    .forEach(line -> progress.accept(Json.read(line.substring("data:".length()), JobEvent.class)));
        }
        JsonNode job = get(path);
        if (job.hasNonNull("error")) {
            throw Json.read(job.path("error").toString(), Problem.class).toException();
        }
        if (!job.hasNonNull("result")) {
            throw new CoppiceException(
                    ErrorCode.CANCELLED, "The job is " + job.path("state").asText() + ".");
        }
        return job.path("result");
    }

    private <T> HttpResponse<T> exchange(HttpRequest.Builder request, HttpResponse.BodyHandler<T> handler) {
        if (key != null) {
            request.header("Authorization", "Bearer " + key);
        }
        try {
            return http.send(request.build(), handler);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CoppiceException.from(e);
        }
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
