package dev.coppice.service.supervisor;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Futures;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Folders;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.Placement;
import dev.coppice.service.catalog.DataSettings;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Keeps a driver process running, and passes requests to it. A request made while it restarts waits for it. */
@Singleton
public final class DriverSupervisor {
    private static final Logger LOG = Logger.getLogger(DriverSupervisor.class);
    private static final Duration RESTART_PAUSE = Duration.ofSeconds(1);

    /** A request under way. */
    public final class Call<R> {
        private final DriverProcess process;
        private final long id;
        private final CompletableFuture<R> answer;

        private Call(DriverRequest.Envelope envelope, Class<R> answerType, Consumer<JobEvent> progress) {
            process = running();
            id = envelope.id();
            answer = process.send(envelope, progress).thenApply(json -> Json.read(json, answerType));
        }

        public R join() {
            return Futures.await(answer);
        }

        public boolean done() {
            return answer.isDone();
        }

        public boolean failed() {
            return answer.isCompletedExceptionally();
        }

        public void whenDone(Runnable action) {
            var _ = answer.whenComplete((_, _) -> action.run());
        }

        /** Whether the driver that had the request is gone. */
        public boolean lostDriver() {
            return process.death().isDone();
        }

        /** Whether the request failed only because the service ended that driver. */
        public boolean replacedDriver() {
            return process.terminated()
                    && failed()
                    && CoppiceException.from(answer.exceptionNow()).code() == ErrorCode.DRIVER_LOST;
        }

        /** Tells the driver that nobody wants the answer. */
        public void abandon() {
            if (!done()) {
                process.cancel(id);
            }
        }

        /** Native code cannot be interrupted, so a job that outlasts its grace ends with its process. */
        public void cancel() {
            wantedJobs.remove(this);
            abandon();
            // A pool gets the time to replace the job's own workers first.
            terminateAfterGrace(System.nanoTime()
                    + Placement.SHARED_GRACE.plus(settings.cancelGrace()).toNanos());
        }

        private void terminateAfterGrace(long deadline) {
            CompletableFuture.delayedExecutor(settings.cancelGrace().toMillis(), TimeUnit.MILLISECONDS)
                    .execute(() -> {
                        if (done()) {
                            return;
                        }
                        if (wantedJobs.isEmpty() || System.nanoTime() > deadline) {
                            process.terminate();
                        } else {
                            terminateAfterGrace(deadline);
                        }
                    });
        }
    }

    /**
     * A running driver.
     *
     * @param warm whether a job would start without waiting for Spark */
    public record Status(long pid, boolean warm) {}

    private final JobSettings settings;
    private final DriverSettings first;
    private final AtomicLong ids = new AtomicLong();

    /** The jobs under way that have not been cancelled. */
    private final Set<Call<?>> wantedJobs = ConcurrentHashMap.newKeySet();

    private volatile Consumer<String> logListener = line -> {};
    private @Nullable DriverProcess process;
    private final boolean serveOnly;
    private volatile boolean stopped;
    private boolean runsJobs;

    DriverSupervisor(JobSettings settings, DriverSettings first, DataSettings data) {
        this.serveOnly = data.serveOnly();
        this.settings = settings;
        this.first = first;
    }

    public synchronized Optional<Status> status() {
        return Optional.ofNullable(process)
                .filter(running -> !running.death().isDone())
                .map(running -> new Status(running.pid(), running.warm()));
    }

    /**
     * Sends a request that is safe to repeat, and waits for its answer. If the service replaces the driver meanwhile,
     * as for a cancelled job or a change of the lease, or if a job may have crashed it, the new one gets the request.
     */
    public <R> R ask(DriverRequest<R> request) {
        Call<R> call = call(request);
        try {
            return call.join();
        } catch (CoppiceException e) {
            if (!call.replacedDriver() && !(call.lostDriver() && call.process.diedWithJobs())) {
                throw e;
            }
            return call(request).join();
        }
    }

    public <R> Call<R> call(DriverRequest<R> request) {
        return new Call<>(DriverRequest.Envelope.of(ids.incrementAndGet(), request), request.answerType(), _ -> {});
    }

    /** {@code attempt} is counted from 1. */
    public <R> Call<R> callForJob(
            DriverRequest<R> request, int attempt, Placement placement, Consumer<JobEvent> progress) {
        Call<R> call = new Call<>(
                new DriverRequest.Envelope(ids.incrementAndGet(), attempt, placement, request),
                request.answerType(),
                progress);
        wantedJobs.add(call);
        call.whenDone(() -> wantedJobs.remove(call));
        return call;
    }

    public boolean stopped() {
        return stopped;
    }

    /** The one listener that gets the driver's log from now on. */
    public void sendLogTo(Consumer<String> listener) {
        logListener = listener;
    }

    /** Starts a driver that does or does not run jobs, in place of one of the other kind. */
    public synchronized void start(boolean withJobs) {
        if (process != null && withJobs == runsJobs) {
            return;
        }
        runsJobs = withJobs;
        if (process != null) {
            process.terminate();
            process.death().join();
        }
        restart();
    }

    private synchronized void restart() {
        if (!stopped) {
            running();
        }
    }

    public synchronized void stop() {
        stopped = true;
        if (process != null) {
            process.terminate();
            process.death().join();
            Folders.empty(Path.of(first.host().scratchDir()));
        }
    }

    public void checkReadsFiles() {
        if (serveOnly) {
            throw new CoppiceException(
                    ErrorCode.UNAVAILABLE,
                    "This replica only serves models (COPPICE_SERVE_ONLY). Send the request to another.");
        }
    }

    private synchronized DriverProcess running() {
        checkReadsFiles();
        if (stopped) {
            throw new CoppiceException(ErrorCode.DRIVER_LOST, "The service is stopping.");
        }
        if (process == null || process.death().isDone()) {
            process = launch();
        }
        return process;
    }

    private DriverProcess launch() {
        try {
            Folders.empty(Path.of(first.host().scratchDir()));
            DriverProcess started = new DriverProcess(
                    settings, new DriverSettings(first.storage(), first.host(), first.pool(), runsJobs), line -> {
                        LOG.debug(line);
                        logListener.accept(line);
                    });
            // One that dies before it is warm would do so again, and is next started by a request.
            var _ = started.death()
                    .thenAcceptAsync(
                            loss -> {
                                LOG.warn(loss.getMessage());
                                if (started.warm()) {
                                    restart();
                                }
                            },
                            CompletableFuture.delayedExecutor(RESTART_PAUSE.toMillis(), TimeUnit.MILLISECONDS));
            return started;
        } catch (IOException e) {
            throw new CoppiceException(ErrorCode.DRIVER_LOST, "Cannot start the driver: " + e.getMessage(), e);
        }
    }
}
