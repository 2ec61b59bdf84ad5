package dev.coppice.service.serving;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.LogFiles;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.catalog.PredictionLog;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * This replica's part in the prediction logs: it draws requests, and stages their rows in storage every few seconds. A
 * request never waits for either.
 */
@Singleton
public final class LogWriter {
    private static final Logger LOG = Logger.getLogger(LogWriter.class);
    private static final Duration GATHER_INTERVAL = Duration.ofMillis(10);
    private static final Duration WRITE_INTERVAL = Duration.ofSeconds(5);

    private final Database database;
    private final LogCatalog catalog;
    private final LogFiles files;
    private final OrphanFiles orphans;
    private final Storage storage;
    private final ModelDirectory directory;
    private final LogQueue queue;

    /** The rows that storage has yet to take. They are kept through an outage, and new rows are then dropped. */
    private final Deque<LogBatches> unwritten = new ArrayDeque<>();

    private final ReentrantLock writing = new ReentrantLock();

    /** By {@link Rollout#reference}. */
    private volatile Map<String, OpenLog> logs = Map.of();

    private boolean started;

    LogWriter(
            Database database,
            LogCatalog catalog,
            LogFiles files,
            OrphanFiles orphans,
            Storage storage,
            ModelDirectory directory,
            ServingSettings settings) {
        this.database = database;
        this.catalog = catalog;
        this.files = files;
        this.orphans = orphans;
        this.storage = storage;
        this.directory = directory;
        queue = new LogQueue(settings.logMemory().asLongValue());
        follow();
    }

    /** Takes over the logs and their settings from the catalog. */
    public synchronized void follow() {
        Map<String, OpenLog> next = new HashMap<>();
        for (PredictionLog log : catalog.list()) {
            String reference = log.model() + "@" + log.alias();
            OpenLog open = logs.get(reference);
            open = open != null && open.id() == log.id() ? open : new OpenLog(log, directory.meters(log.model()));
            open.configure(log.settings());
            next.put(reference, open);
        }
        logs = next;
        if (!started && !next.isEmpty()) {
            started = true;
            start();
        }
    }

    /** Two threads, so that a slow store holds up no gathering, and entries die young. */
    private void start() {
        Thread.ofPlatform().name("log-writer").daemon().start(this::keepWriting);
        Thread.ofPlatform().name("log-gatherer").daemon().start(() -> {
            while (true) {
                queue.gather();
                LockSupport.parkNanos(GATHER_INTERVAL.toNanos());
            }
        });
    }

    private void keepWriting() {
        for (boolean failing = false; ; ) {
            long due = System.nanoTime() + WRITE_INTERVAL.toNanos();
            while (System.nanoTime() - due < 0 && (failing || !queue.isWorthWriting())) {
                LockSupport.parkNanos(GATHER_INTERVAL.multipliedBy(2).toNanos());
            }
            try {
                flush();
                failing = false;
            } catch (RuntimeException | OutOfMemoryError e) {
                if (!failing) {
                    LOG.warn("Cannot write to the prediction logs. "
                            + CoppiceException.from(e).getMessage());
                }
                failing = true;
            }
        }
    }

    /** Decides whether a request to this rollout is logged. */
    @Nullable
    LogSample sample(Rollout rollout, @Nullable String key) {
        OpenLog log = logs.get(rollout.reference());
        if (log == null) {
            return null;
        }
        ThreadLocalRandom random = ThreadLocalRandom.current();
        if (random.nextDouble() * 100 >= log.settings().percent()) {
            return null;
        }
        // The salt is not the one that chose the version, and differs from move to move.
        double place = key == null ? random.nextDouble() : Rollout.place(key, ~rollout.move());
        return new LogSample(log, rollout.move(), (long) (place * 0x1p53), 1000 * System.currentTimeMillis());
    }

    /** It never blocks and never throws. */
    void offer(LogEntry entry) {
        queue.offer(entry);
    }

    /** Stages the rows of all requests that this replica has answered, and saves its count of dropped ones. */
    public void flush() {
        writing.lock();
        try {
            logs.values().forEach(log -> log.saveDropped(catalog));
            // After a failure the rest waits in the queue, so that an outage makes no pile of small files.
            stageUnwritten();
            unwritten.addAll(queue.take());
            stageUnwritten();
        } finally {
            writing.unlock();
        }
    }

    private void stageUnwritten() {
        while (!unwritten.isEmpty()) {
            LogBatches batches = unwritten.getFirst();
            if (batches.rows() > 0) {
                stage(batches);
            }
            queue.release(unwritten.removeFirst());
        }
    }

    /** It throws only if the rows have certainly not been staged. */
    private void stage(LogBatches batches) {
        OpenLog log = batches.contents().log();
        Location location = LogFiles.freshLocation();
        try (OrphanFiles.Claim claim = orphans.claim(location, null)) {
            LogFile file = batches.write(storage, location);
            try {
                var _ = database.atomically(() -> {
                    boolean staged = files.stage(log.id(), LogFiles.Kind.STAGED_ROWS, file);
                    if (staged) {
                        claim.keep();
                        catalog.addVersion(log.id(), batches.contents().version());
                        catalog.countLogged(log.id(), file.rows());
                    }
                    return staged;
                });
                log.logged(file.rows());
            } catch (CoppiceException e) {
                // The commit may have succeeded though its answer was lost, and no row may be logged twice.
                log.dropped(file.rows());
                LOG.warn("Some logged rows may be lost. " + e.getMessage());
            }
        }
    }
}
