package dev.coppice.service.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.DriverMessage;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.JobEvent;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One life of the driver: a child JVM, and the requests that it has yet to answer. */
public final class DriverProcess {
    private static final String MAIN = "dev.coppice.driver.DriverMain";
    private static final int LAST_LINES = 5;

    /** The status that {@code ExitOnOutOfMemoryError} gives. */
    private static final int HEAP_EXHAUSTED = 3;

    /** Spark reaches into these packages of the JDK. */
    private static final List<String> OPENED = List.of(
            "java.lang",
            "java.lang.invoke",
            "java.lang.reflect",
            "java.io",
            "java.net",
            "java.nio",
            "java.util",
            "java.util.concurrent",
            "java.util.concurrent.atomic",
            "jdk.internal.ref",
            "sun.nio.ch",
            "sun.nio.cs",
            "sun.util.calendar");

    private record Pending(CompletableFuture<String> answer, Consumer<JobEvent> progress, boolean job) {}

    private final Process process;
    private final Writer input;
    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
    private final Deque<String> lastLines = new ArrayDeque<>();
    private final CompletableFuture<CoppiceException> death = new CompletableFuture<>();
    private volatile boolean warm;
    private volatile boolean terminated;

    public DriverProcess(JobSettings settings, DriverSettings first, Consumer<String> log) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + settings.heap().asLongValue(),
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:ErrorFile=" + Path.of(first.host().scratchDir()).resolveSibling("driver-crash.log"),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                // A killed JVM leaves its unpacked native libraries behind; here the next start removes them.
                "-Djava.io.tmpdir=" + first.host().scratchDir(),
                "-Dio.netty.tryReflectionSetAccessible=true",
                "-Dlog4j2.configurationFile=driver-log4j2.properties"));
        command.addAll(Limit.flags());
        OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(List.of("-cp", settings.classpath(), MAIN));
        ProcessBuilder builder = new ProcessBuilder(command);
        // A pool on this host starts its executors from there.
        builder.environment()
                .put("SPARK_HOME", Path.of(first.host().scratchDir(), "spark").toString());
        process = builder.start();
        input = process.outputWriter(UTF_8);
        write(Json.write(first));
        Consumer<String> logged = line -> {
            remember(line);
            log.accept(line);
        };
        Thread errors =
                Thread.ofPlatform().name("driver-log").daemon().start(() -> read(process.errorReader(UTF_8), logged));
        Thread.ofPlatform().name("driver-output").daemon().start(() -> {
            read(process.inputReader(UTF_8), line -> receive(line, logged));
            reap(errors);
        });
    }

    long pid() {
        return process.pid();
    }

    boolean warm() {
        return warm;
    }

    /** Completes, once the process is gone, with the error that its unanswered requests get. */
    public CompletableFuture<CoppiceException> death() {
        return death;
    }

    /** The answer's JSON, or a {@link CoppiceException}. */
    public CompletableFuture<String> send(DriverRequest.Envelope request, Consumer<JobEvent> progress) {
        CompletableFuture<String> answer = new CompletableFuture<>();
        pending.put(request.id(), new Pending(answer, progress, request.placement() != null));
        write(Json.write(request));
        if (death.isDone()) {
            answer.completeExceptionally(death.resultNow());
        }
        return answer;
    }

    void cancel(long id) {
        write(Json.write(DriverRequest.Envelope.of(id, null)));
    }

    /** Ends it at the service's own wish, whatever it has in hand. */
    public void terminate() {
        terminated = true;
        kill();
    }

    boolean terminated() {
        return terminated;
    }

    /** Whether a job was unanswered at its death, and so may have been the cause. */
    boolean diedWithJobs() {
        return pending.values().stream().anyMatch(Pending::job);
    }

    private void kill() {
        process.toHandle().destroyForcibly();
    }

    private synchronized void write(String line) {
        try {
            input.write(line + "\n");
            input.flush();
        } catch (IOException e) {
            // The pipe is broken; the reader then fails every pending request.
            kill();
        }
    }

    private void read(BufferedReader lines, Consumer<String> each) {
        try (lines) {
            lines.lines().forEach(each);
        } catch (IOException | UncheckedIOException e) {
            remember(e.toString());
        }
    }

    private void receive(String line, Consumer<String> log) {
        int mark = line.indexOf(DriverMessage.MARK);
        if (mark < 0) {
            log.accept(line);
            return;
        }
        switch (Json.read(line.substring(mark + 1), DriverMessage.class)) {
            case DriverMessage.Warm _ -> warm = true;
            case DriverMessage.Progress(long id, JobEvent event) ->
                Optional.ofNullable(pending.get(id))
                        .ifPresent(call -> call.progress().accept(event));
            case DriverMessage.Answer(long id, String json) ->
                Optional.ofNullable(pending.remove(id))
                        .ifPresent(call -> call.answer().complete(json));
            case DriverMessage.Failure(long id, Problem problem, boolean last) ->
                Optional.ofNullable(pending.remove(id)).ifPresent(call -> fail(call, problem, last));
        }
    }

    /** The last failure is told once the process is gone, so that the next request gets a new one. */
    private void fail(Pending call, Problem problem, boolean last) {
        if (last) {
            var _ = death.thenRun(() -> call.answer().completeExceptionally(problem.toException()));
            terminate();
        } else {
            call.answer().completeExceptionally(problem.toException());
        }
    }

    private void remember(String line) {
        synchronized (lastLines) {
            if (lastLines.size() == LAST_LINES) {
                lastLines.removeFirst();
            }
            lastLines.add(line);
        }
    }

    private void reap(Thread errors) {
        kill();
        int status = process.onExit().join().exitValue();
        try {
            errors.join(Duration.ofSeconds(1));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        CoppiceException loss = loss(status);
        death.complete(loss);
        pending.values().forEach(call -> call.answer().completeExceptionally(loss));
    }

    private CoppiceException loss(int status) {
        if (terminated) {
            return new CoppiceException(ErrorCode.DRIVER_LOST, "The service stopped or replaced its driver.");
        }
        if (status == HEAP_EXHAUSTED) {
            return new CoppiceException(
                    ErrorCode.OUT_OF_MEMORY, "The driver ran out of Java heap. Raise COPPICE_DRIVER_HEAP.");
        }
        String cause;
        synchronized (lastLines) {
            cause = status == 137
                    ? "It was killed, perhaps for lack of memory: lower COPPICE_WORKER_MEMORY, or sample the rows."
                    : "The end of its log: " + String.join(" | ", lastLines);
        }
        return new CoppiceException(ErrorCode.DRIVER_LOST, "The driver ended with status " + status + ". " + cause);
    }
}
