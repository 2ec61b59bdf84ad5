package dev.coppice.service.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.JobEvent;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls that the command line, the demo and the benchmarks make on a running service. A problem is thrown as its exception. */
public final class ApiClient implements AutoCloseable {
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(30))
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final String base;
    private final @Nullable String key;

    public ApiClient(URI base) {
        this(base, null);
    }

    /** The URL may end in a path, as behind a proxy. */
    public ApiClient(URI base, @Nullable String key) {
        this.base = base.toString().replaceFirst("/+$", "");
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

    /** The whole answer to a request with the given names and values of headers. */
    public byte[] call(String method, String path, HttpRequest.BodyPublisher body, String... headers) {
        return readAll(open(method, path, body, headers));
    }

    /** The answer as it arrives. The caller closes its body, which fails if the answer breaks off. */
    public HttpResponse<InputStream> open(
            String method, String path, HttpRequest.BodyPublisher body, String... headers) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(base + path)).method(method, body);
        HttpResponse<InputStream> response = exchange(headers.length == 0 ? request : request.headers(headers));
        // Health says "not ready" by its status too, and is still an answer.
        if (response.statusCode() < 300 || path.startsWith("/q/health")) {
            return response;
        }
        String problem = new String(readAll(response), UTF_8);
        if (response.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json")) {
            throw Json.read(problem, Problem.class).toException();
        }
        throw new CoppiceException(
                ErrorCode.UNAVAILABLE,
                "Something other than Coppice answered at %s, with status %d.".formatted(base, response.statusCode()));
    }

    private static byte[] readAll(HttpResponse<InputStream> response) {
        try (InputStream body = response.body()) {
            return body.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Submits a job, passes on its events, and gives its result. */
    public JsonNode run(String request, Consumer<JobEvent> progress) {
        String path = "/api/v1/jobs/"
                + send("POST", "/api/v1/jobs", request).path("id").asText();
        try (BufferedReader events = new BufferedReader(new InputStreamReader(
                open("GET", path + "/events", HttpRequest.BodyPublishers.noBody())
                        .body(),
                UTF_8))) {
            events.lines()
                    .takeWhile(line -> !line.equals("event:end"))
                    .filter(line -> line.startsWith("data:"))
                    .forEach(line -> progress.accept(Json.read(line.substring("data:".length()), JobEvent.class)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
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

    private HttpResponse<InputStream> exchange(HttpRequest.Builder request) {
        if (key != null) {
            request.header("Authorization", "Bearer " + key);
        }
        try {
            return http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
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
