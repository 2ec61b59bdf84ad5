package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.lib.storage.Connection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cloud's stand-in on a loopback port. Listings come in small pages, so that every test of them turns some. */
public abstract class CloudServer implements AutoCloseable {
    static final int PAGE = 3;

    static {
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    public final Faults faults = new Faults();

    private final HttpServer server;
    private final ExecutorService threads =
            Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());

    CloudServer(HttpServer unbound) throws IOException {
        server = unbound;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
        server.setExecutor(threads);
        server.createContext("/", this::handle).getFilters().add(faults);
        server.start();
    }

    static HttpServer plain() throws IOException {
        return HttpServer.create();
    }

    abstract void handle(HttpExchange exchange) throws IOException;

    /** The URI of a new and empty bucket or container, which only {@link #connection} can use. */
    public abstract String newBucket();

    /** The same, but anyone can read it. */
    public abstract String newPublicBucket();

    /** One that may do anything, and tries a request three times. */
    public abstract Connection connection(String name);

    String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** A parameter with no value has an empty one. */
    static Map<String, String> query(HttpExchange exchange) {
        return Stream.of(String.valueOf(exchange.getRequestURI().getRawQuery()).split("&", -1))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(
                        pair -> pair[0],
                        pair -> pair.length == 2 ? URLDecoder.decode(pair[1], UTF_8) : "",
                        (first, _) -> first));
    }

    static void answer(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        if (body.length > 0) {
            exchange.getResponseBody().write(body);
        }
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
