package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Futures;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged service in a process of its own, on a free loopback port. Closing it stops it in good order. */
public final class ServiceProcess implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("Listening on: (https?://[\\w.:]+)");
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final Process process;
    private final Queue<String> log = new ConcurrentLinkedQueue<>();
    private final URI base;

    /** {@code settings} are {@code -XX:} flags, system properties or, where a name has no dot, environment variables. */
    public ServiceProcess(Path dataDir, Map<String, String> settings) {
        try {
            process = command(dataDir, settings).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(process.toHandle()::destroy));
        CompletableFuture<URI> listening = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> follow(listening));
        base = Futures.await(listening.orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS));
    }

    /** Without {@code arguments} it serves. */
    public static ProcessBuilder command(Path dataDir, Map<String, String> settings, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dquarkus.http.port=0",
                "-Dcoppice.data-dir=" + dataDir,
                "-Dcoppice.driver.classpath=" + System.getProperty("coppice.driver.classpath")));
        Map<String, String> environment = new HashMap<>();
        settings.forEach((name, value) -> {
            if (name.startsWith("-XX:")) {
                command.add(name + "=" + value);
            } else if (name.contains(".")) {
                command.add("-D" + name + "=" + value);
            } else {
                environment.put(name, value);
            }
        });
        command.addAll(List.of("-jar", System.getProperty("coppice.service.jar")));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        return builder;
    }

    private void follow(CompletableFuture<URI> listening) {
        process.inputReader(UTF_8).lines().forEach(line -> {
            log.add(line);
            Matcher address = LISTENING.matcher(line);
            if (address.find()) {
                listening.complete(URI.create(address.group(1)));
            }
        });
        listening.completeExceptionally(
                new CoppiceException(ErrorCode.INTERNAL, "The service did not start:\n" + log()));
    }

    public URI base() {
        return base;
    }

    public long pid() {
        return process.pid();
    }

    public String log() {
        return String.join("\n", log);
    }

    /** Waits until neither a job nor a model would wait for a start-up. */
    public void awaitWarm() {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        try (ApiClient api = new ApiClient(base)) {
            while (true) {
                JsonNode health = api.get("/q/health/ready");
                List<String> states = health.findValuesAsText("state");
                if (health.path("status").asText().equals("UP")
                        && states.contains("warm")
                        && !states.contains("starting")) {
                    return;
                }
                if (System.nanoTime() > deadline || states.contains("stopped")) {
                    throw new CoppiceException(ErrorCode.TIMED_OUT, "The service did not become warm:\n" + log());
                }
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
    }

    /** Ends it with SIGKILL. */
    public void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    @Override
    public void close() {
        process.toHandle().destroy();
        process.onExit().join();
    }
}
