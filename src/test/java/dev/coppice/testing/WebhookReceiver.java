package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Takes webhooks on loopback, at any path. It answers 401 to a wrong signature, which it works out by itself. */
public final class WebhookReceiver implements AutoCloseable {
    private static final byte[] KEY = "a made-up key of thirty-two bytes".getBytes(UTF_8);
    public static final String SECRET = "whsec_" + Base64.getEncoder().encodeToString(KEY);

    public record Received(String path, String id, JsonNode body, int status) {}

    public final List<Received> received = new CopyOnWriteArrayList<>();

    /** By path, where it is not 204. */
    public final Map<String, Integer> statuses = new ConcurrentHashMap<>();

    public final Map<String, String> answerHeaders = new ConcurrentHashMap<>();
    private final HttpServer server;

    public WebhookReceiver() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 16);
        server.createContext("/", this::handle);
        server.start();
    }

    public String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    /** The {@code data} of the events of one type that a path has taken. */
    public List<JsonNode> taken(String path, String type) {
        return received.stream()
                .filter(event -> event.path().equals(path) && event.status() == 204)
                .filter(event -> event.body().path("type").asText().equals(type))
                .map(event -> event.body().path("data"))
                .toList();
    }

    /** The first such event that has this value in that field. */
    public JsonNode awaitEvent(String path, String type, String field, String value) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> taken(path, type).stream()
                                .filter(data -> data.path(field).asText().equals(value))
                                .findFirst(),
                        found -> found.isPresent())
                .orElseThrow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String id = exchange.getRequestHeaders().getFirst("webhook-id");
        String signed = id + "." + exchange.getRequestHeaders().getFirst("webhook-timestamp") + "." + body;
        boolean right = List.of(exchange.getRequestHeaders()
                        .getFirst("webhook-signature")
                        .split(" "))
                .contains("v1," + sign(signed));
        String path = exchange.getRequestURI().getPath();
        int status = right ? statuses.getOrDefault(path, 204) : 401;
        received.add(new Received(path, id, Json.read(body, JsonNode.class), status));
        answerHeaders.forEach(exchange.getResponseHeaders()::set);
        CloudServer.answer(exchange, status, new byte[0]);
    }

    private static String sign(String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
            return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
