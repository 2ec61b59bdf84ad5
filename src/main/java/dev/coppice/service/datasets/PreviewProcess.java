package dev.coppice.service.datasets;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Futures;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Folders;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.HostSettings;
import dev.coppice.service.supervisor.DriverProcess;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.JobSettings;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Reads previews in a process of their own, so that one which exhausts its memory or crashes costs no job anything. The
 * process starts with the first preview, and ends when it has been idle for a while.
 */
@Singleton
final class PreviewProcess {
    private static final Logger LOG = Logger.getLogger(PreviewProcess.class);
    private static final Duration IDLE_TIME = Duration.ofMinutes(10);
    private static final long MEMORY_BYTES = 1L << 30;

    private final JobSettings settings;
    private final DriverSettings first;
    private final DriverSupervisor driver;

    /** Previews take turns, which bounds their memory here and there. */
    private final ReentrantLock turn = new ReentrantLock(true);

    private volatile @Nullable DriverProcess process;
    private long previews;

    PreviewProcess(JobSettings settings, DriverSettings jobs, DriverSupervisor driver) {
        this.settings = settings;
        this.driver = driver;
        HostSettings host = jobs.host();
        first = new DriverSettings(
                jobs.storage(),
                new HostSettings(
                        Path.of(host.scratchDir())
                                .resolveSibling("scratch-previews")
                                .toString(),
                        Math.min(2, host.cores()),
                        MEMORY_BYTES,
                        host.gpuMemoryShare()),
                jobs.pool(),
                false);
    }

    /** {@code render} runs within the preview's turn. */
    <T> T read(DriverRequest.Preview preview, Function<DriverRequest.TextRows, T> render) {
        driver.checkReadsFiles();
        turn.lock();
        try {
            long id = ++previews;
            CompletableFuture.delayedExecutor(IDLE_TIME.toSeconds(), TimeUnit.SECONDS)
                    .execute(() -> stopIfLast(id));
            String answer = Futures.await(running().send(DriverRequest.Envelope.of(id, preview), _ -> {}));
            return render.apply(Json.read(answer, DriverRequest.TextRows.class));
        } finally {
            turn.unlock();
        }
    }

    private DriverProcess running() {
        DriverProcess present = process;
        if (present != null && !present.death().isDone()) {
            return present;
        }
        try {
            Folders.empty(Path.of(first.host().scratchDir()));
            DriverProcess started = new DriverProcess(settings, first, LOG::debug);
            process = started;
            return started;
        } catch (IOException e) {
            throw new CoppiceException(
                    ErrorCode.DRIVER_LOST, "Cannot start the process that reads previews: " + e.getMessage(), e);
        }
    }

    private void stopIfLast(long id) {
        if (turn.tryLock()) {
            try {
                if (previews == id) {
                    stop();
                }
            } finally {
                turn.unlock();
            }
        }
    }

    @PreDestroy
    void stop() {
        DriverProcess present = process;
        if (present != null) {
            present.terminate();
            present.death().join();
            Folders.delete(Path.of(first.host().scratchDir()));
        }
    }
}
