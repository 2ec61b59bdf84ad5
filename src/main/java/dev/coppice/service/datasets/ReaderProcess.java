package dev.coppice.service.datasets;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Folders;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.HostSettings;
import dev.coppice.service.supervisor.DriverProcess;
import dev.coppice.service.supervisor.JobSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A driver that runs no jobs, so that a read which exhausts its memory or crashes costs no job anything. It starts with
 * the first request, and ends when it has been idle for a while. Thread-safe.
 */
public final class ReaderProcess {
    private static final Logger LOG = Logger.getLogger(ReaderProcess.class);
    private static final Duration IDLE_TIME = Duration.ofMinutes(10);
    private static final long MEMORY_BYTES = 1L << 30;

    private final String purpose;
    private final JobSettings settings;
    private final DriverSettings first;
    private @Nullable DriverProcess process;
    private long sent;
    private long answered;

    /** {@code purpose} is a plural noun, for messages and for the name of its scratch folder. */
    public ReaderProcess(String purpose, JobSettings settings, DriverSettings jobs) {
        this.purpose = purpose;
        this.settings = settings;
        HostSettings host = jobs.host();
        first = new DriverSettings(
                jobs.storage(),
                new HostSettings(
                        Path.of(host.scratchDir())
                                .resolveSibling("scratch-" + purpose)
                                .toString(),
                        Math.min(2, host.cores()),
                        MEMORY_BYTES,
                        host.gpuMemoryShare()),
                jobs.pool(),
                false);
    }

    public <R> CompletableFuture<R> send(DriverRequest<R> request) {
        DriverProcess target;
        long id;
        synchronized (this) {
            target = running();
            id = ++sent;
        }
        return target.send(DriverRequest.Envelope.of(id, request), _ -> {})
                .whenComplete((_, _) -> noteAnswer())
                .thenApply(answer -> Json.read(answer, request.answerType()));
    }

    private DriverProcess running() {
        if (process == null || process.death().isDone()) {
            try {
                Folders.empty(Path.of(first.host().scratchDir()));
                process = new DriverProcess(settings, first, LOG::debug);
            } catch (IOException e) {
                throw new CoppiceException(
                        ErrorCode.DRIVER_LOST,
                        "Cannot start the process that reads " + purpose + ": " + e.getMessage(),
                        e);
            }
        }
        return process;
    }

    private synchronized void noteAnswer() {
        long count = ++answered;
        CompletableFuture.delayedExecutor(IDLE_TIME.toSeconds(), TimeUnit.SECONDS)
                .execute(() -> stopIfIdleSince(count));
    }

    private synchronized void stopIfIdleSince(long count) {
        if (sent == count) {
            stop();
        }
    }

    public synchronized void stop() {
        if (process != null) {
            process.terminate();
            process.death().join();
            Folders.delete(Path.of(first.host().scratchDir()));
        }
    }
}
