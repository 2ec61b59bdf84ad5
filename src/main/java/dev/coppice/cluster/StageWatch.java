package dev.coppice.cluster;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.Problem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The driver's end of a running stage: it hears from the tasks, and tells them when to stop. */
final class StageWatch implements AutoCloseable {
    /** What a task says. With neither an event nor a failure, it only asks whether to go on. */
    record Report(
            long stage, @Nullable JobEvent event, @Nullable Problem failure) {}

    /** A task's output in place of JSON, once it has reported its failure. */
    static final String FAILED = "";

    private static final Map<Long, StageWatch> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.incrementAndGet();
    private final Consumer<JobEvent> progress;
    private @Nullable CoppiceException failure;

    StageWatch(Consumer<JobEvent> progress) {
        this.progress = progress;
        OPEN.put(id, this);
    }

    /** Takes a task's report, and says whether the task should go on. */
    static boolean receive(Report report) {
        StageWatch watch = OPEN.get(report.stage());
        if (watch == null) {
            return false;
        }
        if (report.event() != null) {
            watch.progress.accept(report.event());
        }
        if (report.failure() != null) {
            watch.fail(report.failure().toException());
        }
        return watch.healthy();
    }

    long id() {
        return id;
    }

    void stop() {
        fail(Cancellation.error());
    }

    /** A task's output, unless the stage failed. */
    synchronized String checked(String output) {
        if (failure != null) {
            throw failure;
        }
        return output;
    }

    /** Keeps the cause, and not the news of it that stopped the other tasks. */
    private synchronized void fail(CoppiceException cause) {
        if (failure == null || failure.code() == ErrorCode.CANCELLED) {
            failure = cause;
        }
    }

    private synchronized boolean healthy() {
        return failure == null;
    }

    @Override
    public void close() {
        OPEN.remove(id);
    }
}
