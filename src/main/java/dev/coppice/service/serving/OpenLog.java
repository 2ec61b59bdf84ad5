package dev.coppice.service.serving;

import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.LogSettings;
import dev.coppice.service.catalog.PredictionLog;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import java.util.concurrent.atomic.AtomicLong;

/** A log as this replica writes to it. Thread-safe. */
final class OpenLog {
    private final long id;
    private final Counter logged;
    private final Counter dropped;

    /** The dropped rows that the catalog has yet to be told of. */
    private final AtomicLong unsaved = new AtomicLong();

    private volatile LogSettings settings;

    OpenLog(PredictionLog log, ModelMeters meters) {
        id = log.id();
        settings = log.settings();
        logged = meters.counter("coppice.log.rows", Tags.of("alias", log.alias()));
        dropped = meters.counter("coppice.log.dropped.rows", Tags.of("alias", log.alias()));
    }

    long id() {
        return id;
    }

    LogSettings settings() {
        return settings;
    }

    void configure(LogSettings next) {
        settings = next;
    }

    void logged(long rows) {
        logged.increment((double) rows);
    }

    void dropped(long rows) {
        dropped.increment((double) rows);
        unsaved.addAndGet(rows);
    }

    /** Has the rows saved that were dropped since the last time that this succeeded. For one thread at a time. */
    void saveDropped(LogCatalog catalog) {
        long rows = unsaved.get();
        if (rows > 0) {
            catalog.countDropped(id, rows);
            unsaved.addAndGet(-rows);
        }
    }
}
