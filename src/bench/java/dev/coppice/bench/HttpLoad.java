package dev.coppice.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Sends requests to a loopback server for a set time. Each connection repeats one of them. */
record HttpLoad(Connector connector, Duration time) {
    /** Opens a thread's connection of that number. */
    interface Connector {
        LoadConnection open(int number) throws IOException;
    }

    HttpLoad(URI server, List<ByteBuffer> requests, Duration time) {
        this(number -> new HttpConnection(server, requests.get(number % requests.size())), time);
    }

    HttpLoad(URI server, ByteBuffer request, Duration time) {
        this(server, List.of(request), time);
    }

    /** Requests a second, when each connection sends again as soon as it has its answer. */
    double closedLoop(int threads, int connectionsEach) {
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            List<CompletableFuture<Double>> rates = IntStream.range(0, threads)
                    .mapToObj(
                            _ -> CompletableFuture.supplyAsync(() -> connected(connectionsEach, this::saturate), pool))
                    .toList();
            return rates.stream().mapToDouble(CompletableFuture::join).sum();
        }
    }

    /**
     * Sorted latencies in microseconds, when requests fall due at random times whatever the server does. Each counts
     * from when it was due, so a stall shows in every request that it delayed.
     */
    double[] openLoop(double rate, int threads, int connectionsEach) {
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            List<CompletableFuture<double[]>> parts = IntStream.range(0, threads)
                    .mapToObj(seed -> CompletableFuture.supplyAsync(
                            () -> connected(
                                    connectionsEach, (selector, idle) -> pace(selector, idle, rate / threads, seed)),
                            pool))
                    .toList();
            return parts.stream()
                    .flatMapToDouble(part -> Arrays.stream(part.join()))
                    .sorted()
                    .toArray();
        }
    }

    private interface Loop<T> {
        T run(Selector selector, Deque<LoadConnection> idle) throws IOException;
    }

    private <T> T connected(int count, Loop<T> loop) {
        List<LoadConnection> connections = new ArrayList<>();
        try (Selector selector = Selector.open()) {
            for (int i = 0; i < count; i++) {
                LoadConnection connection = connector.open(i);
                connections.add(connection);
                // One connection alone blocks, so that a large request is written without spinning.
                if (count > 1) {
                    connection.channel().configureBlocking(false).register(selector, SelectionKey.OP_READ, connection);
                }
            }
            T result = loop.run(selector, new ArrayDeque<>(connections));
            for (LoadConnection connection : connections) {
                connection.close();
            }
            return result;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private double saturate(Selector selector, Deque<LoadConnection> idle) throws IOException {
        int connections = idle.size();
        long start = System.nanoTime();
        long answers = 0;
        for (boolean sending = true; sending || idle.size() < connections; ) {
            sending = System.nanoTime() - start < time.toNanos();
            LoadConnection last = null;
            while (sending && !idle.isEmpty()) {
                last = idle.remove();
                last.send();
                answers++;
            }
            if (connections == 1 && last != null) {
                while (!last.receive()) {}
                idle.add(last);
            } else if (idle.size() < connections) {
                selector.select();
                idle.addAll(answered(selector));
            }
        }
        return answers / ((System.nanoTime() - start) / 1e9);
    }

    @SuppressWarnings("ThreadPriorityCheck") // Sleeping is too coarse, and spinning would starve the server.
    private double[] pace(Selector selector, Deque<LoadConnection> idle, double rate, long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        double[] latencies = new double[(int) (rate * time.toSeconds())];
        long due = System.nanoTime();
        for (int sent = 0, done = 0; done < latencies.length; ) {
            while (sent < latencies.length && due <= System.nanoTime() && !idle.isEmpty()) {
                LoadConnection connection = idle.removeLast();
                connection.due = due;
                connection.send();
                sent++;
                due += (long) (random.nextExponential() * 1e9 / rate);
            }
            if (selector.selectNow() == 0) {
                Thread.yield();
            }
            for (LoadConnection connection : answered(selector)) {
                latencies[done++] = (System.nanoTime() - connection.due) / 1e3;
                idle.add(connection);
            }
        }
        return latencies;
    }

    private static List<LoadConnection> answered(Selector selector) throws IOException {
        List<LoadConnection> whole = new ArrayList<>();
        for (SelectionKey key : selector.selectedKeys()) {
            LoadConnection connection = (LoadConnection) key.attachment();
            if (connection.receive()) {
                whole.add(connection);
            }
        }
        selector.selectedKeys().clear();
        return whole;
    }
}
