package dev.coppice.service.catalog;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.UUID;

/**
 * The jobs whose end a tracking server has yet to get. Every job is listed by the transaction that queues it, so it does
 * not matter which replica did that, or what its settings are.
 */
@Singleton
public final class TrackingOutbox {
    /** {@code runKey} is the job's alone, even among the catalogs that share a server. */
    public record Entry(long job, String runKey) {}

    private final Database database;

    TrackingOutbox(Database database) {
        this.database = database;
    }

    void record(long job) {
        database.change(handle -> handle.execute(
                "INSERT INTO tracking_outbox (job_id, run_key) VALUES (?, ?)",
                job,
                UUID.randomUUID().toString()));
    }

    /** Those that have started or ended, oldest first. */
    public List<Entry> started() {
        return database.read(handle -> handle.select("SELECT job_id, run_key FROM tracking_outbox"
                        + " JOIN jobs ON jobs.id = job_id WHERE state <> 'queued' ORDER BY job_id")
                .map((row, _) -> new Entry(row.getLong(1), row.getString(2)))
                .list());
    }

    public void remove(Entry entry) {
        database.change(handle -> handle.execute("DELETE FROM tracking_outbox WHERE job_id = ?", entry.job()));
    }
}
