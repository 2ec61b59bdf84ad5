package dev.coppice.testing;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stands before a cloud's stand-in, notes its requests, and makes chosen ones fail. */
public final class Faults extends Filter {
    public enum Fault {
        THROTTLED(429),
        DENIED(403),
        SERVER_ERROR(500),
        BAD_GATEWAY(502),
        BUSY(503),
        /** The connection closes before the request is served. */
        DROPPED(0),
        /** The connection closes in the middle of the answer's body. */
        CUT_SHORT(0);

        private final int status;

        Fault(int status) {
            this.status = status;
        }
    }

    /** {@code bytes} is the length of its range, or 0 if it has none. */
    public record Request(String method, String uri, long offset, long bytes, String authorization) {}

    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final Queue<Fault> planned = new ConcurrentLinkedQueue<>();
    private volatile Predicate<Request> target = _ -> true;
    private volatile Consumer<Request> hook = _ -> {};

    /** The next requests that match meet these faults, one each. */
    public void inject(Predicate<Request> which, Fault... faults) {
        target = which;
        planned.addAll(List.of(faults));
    }

    /** Runs before each request is served, and may hold it up. */
    public void before(Consumer<Request> hook) {
        this.hook = hook;
    }

    public boolean allInjected() {
        return planned.isEmpty();
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    public long bytesRead() {
        return requests.stream().mapToLong(Request::bytes).sum();
    }

    public void reset() {
        requests.clear();
        planned.clear();
        hook = _ -> {};
    }

    @Override
    public void doFilter(HttpExchange exchange, Chain chain) throws IOException {
        Request request = describe(exchange);
        requests.add(request);
        hook.accept(request);
        Fault fault = target.test(request) ? planned.poll() : null;
        switch (fault) {
            case null -> chain.doFilter(exchange);
            case DROPPED -> throw new IOException("dropped");
            case CUT_SHORT -> {
                exchange.setStreams(null, new FilterOutputStream(exchange.getResponseBody()) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        out.write(bytes, offset, length / 2);
                        out.flush();
                        throw new IOException("cut short");
                    }
                });
                chain.doFilter(exchange);
            }
            default -> {
                exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
                exchange.sendResponseHeaders(fault.status, -1);
                exchange.close();
            }
        }
    }

    static Request describe(HttpExchange exchange) {
        var headers = exchange.getRequestHeaders();
        Matcher range = Pattern.compile("bytes=(\\d+)-(\\d+)")
                .matcher(headers.getFirst("Range") + " " + headers.getFirst("x-ms-range"));
        long offset = range.find() ? Long.parseLong(range.group(1)) : -1;
        return new Request(
                exchange.getRequestMethod(),
                exchange.getRequestURI().toString(),
                Math.max(offset, 0),
                offset < 0 ? 0 : Long.parseLong(range.group(2)) + 1 - offset,
                String.valueOf(headers.getFirst("Authorization")));
    }

    @Override
    public String description() {
        return "faults";
    }
}
