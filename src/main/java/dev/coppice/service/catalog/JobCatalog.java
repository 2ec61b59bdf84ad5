package dev.coppice.service.catalog;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.JobType;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** The durable job queue. Every change of state names the state that it leaves, so an ended job stays ended. */
@Singleton
public final class JobCatalog {
    private final Database database;

    private final Lease lease;

    JobCatalog(Database database, Lease lease) {
        this.lease = lease;
        this.database = database;
    }

    /** Queues a job, and pins the version of everything that it reads. */
    public Job add(
            JobRequest request,
            @Nullable String idempotencyKey,
            List<Dataset> inputs,
            Optional<ModelVersion> model,
            List<ModelVersion> models,
            Optional<PipelineVersion> pipeline) {
        return database.write(handle -> {
            model.ifPresent(version -> requireVersion(handle, version));
            models.forEach(version -> requireVersion(handle, version));
            List<String> references = models.stream()
                    .map(version -> version.model() + "@" + version.version())
                    .toList();
            Job job = handle.createQuery(
                            "INSERT INTO jobs (idempotency_key, request, state, created_at, model, model_version, pipeline, models)"
                                    + " VALUES (?, ?, 'queued', ?, ?, ?, ?, ?) RETURNING *")
                    .bind(0, idempotencyKey)
                    .bind(1, Json.write(request))
                    .bind(2, System.currentTimeMillis())
                    .bind(3, model.map(ModelVersion::model).orElse(null))
                    .bindByType(4, model.map(ModelVersion::version).orElse(null), Integer.class)
                    .bind(5, pipeline.map(PipelineVersion::reference).orElse(null))
                    .bind(6, models.isEmpty() ? null : Json.write(references))
                    .map(JobCatalog::job)
                    .one();
            for (Dataset input : inputs) {
                handle.execute(
                        "INSERT INTO job_inputs (job_id, dataset, snapshot_id) VALUES (?, ?, ?)",
                        job.id(),
                        input.name(),
                        input.snapshotId());
            }
            return job;
        });
    }

    public Job get(long id) {
        return find(id).orElseThrow(() -> unknown(Long.toString(id)));
    }

    public Optional<Job> find(long id) {
        return select("WHERE id = ?", id).stream().findFirst();
    }

    public static CoppiceException unknown(String id) {
        return new CoppiceException(ErrorCode.NOT_FOUND, "No job '" + id + "'. GET /api/v1/jobs lists them.");
    }

    public Optional<Job> findByKey(String idempotencyKey) {
        return select("WHERE idempotency_key = ?", idempotencyKey).stream().findFirst();
    }

    /** Jobs older than {@code before}, newest first. */
    public Page<Job> list(long before, int limit) {
        return Page.of(select("WHERE id < ? ORDER BY id DESC LIMIT ?", before, limit + 1), limit, job -> "" + job.id());
    }

    /** The oldest unfinished job. One that is still marked as running lost its attempt to a crash. */
    public Optional<Job> next() {
        return select("WHERE state IN ('queued', 'running') ORDER BY id LIMIT 1").stream()
                .findFirst();
    }

    /** The job that ended last, of those that had started. */
    public Optional<Job> lastEnded() {
        return select("WHERE started_at IS NOT NULL AND finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT 1")
                .stream()
                .findFirst();
    }

    /** Begins an attempt, unless the job has ended meanwhile. */
    public Optional<Job> start(long id) {
        return asHolder(handle -> handle.select(
                        "UPDATE jobs SET state = 'running', attempts = attempts + 1, started_at = coalesce(started_at, ?)"
                                + " WHERE id = ? AND state IN ('queued', 'running') RETURNING *",
                        System.currentTimeMillis(),
                        id)
                .map(JobCatalog::job)
                .findOne());
    }

    /** Puts back a job that the service interrupted on purpose, without counting the attempt. */
    public void requeue(long id) {
        asHolder(handle -> handle.execute(
                "UPDATE jobs SET state = 'queued', attempts = attempts - 1 WHERE id = ? AND state = 'running'", id));
    }

    /** Notes that an unfinished job must not succeed, and gives the job as it then stands. */
    public Job askToCancel(long id) {
        return database.write(handle -> {
            handle.execute("UPDATE jobs SET cancel_asked = 1 WHERE id = ? AND state IN ('queued', 'running')", id);
            return get(id);
        });
    }

    public void succeed(long id, JobResult result, JobTranscript transcript) {
        if (!asHolder(_ -> end(id, JobState.SUCCEEDED, Json.write(result), null, transcript))) {
            throw new CoppiceException(ErrorCode.CONFLICT, "Job " + id + " has ended already.");
        }
    }

    public void fail(long id, Problem error, JobTranscript transcript) {
        asHolder(_ -> end(id, JobState.FAILED, null, Json.write(error), transcript));
    }

    public void cancel(long id, JobTranscript transcript) {
        end(id, JobState.CANCELLED, null, null, transcript);
    }

    /** Shows other replicas how a running job stands. */
    public void saveProgress(long id, JobTranscript transcript) {
        asHolder(handle -> handle.execute(
                                "UPDATE jobs SET progress = ? WHERE id = ? AND state = 'running'",
                                transcript.progress(),
                                id)
                        == 1
                && save(handle, id, transcript));
    }

    public long count(JobState... states) {
        return database.read(handle -> handle.createQuery("SELECT count(*) FROM jobs WHERE state IN (<states>)")
                .bindList("states", Stream.of(states).map(JobState::toString).toList())
                .mapTo(long.class)
                .one());
    }

    /** A version is found and loaded before the catalog is held, so it may have gone since. */
    private static void requireVersion(Handle handle, ModelVersion version) {
        if (handle.select(
                        "SELECT 1 FROM model_versions WHERE model = ? AND version = ?",
                        version.model(),
                        version.version())
                .mapTo(int.class)
                .findOne()
                .isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot use %s@%d: it has just been deleted.".formatted(version.model(), version.version()));
        }
    }

    private <T> T asHolder(Function<Handle, T> change) {
        return database.write(handle -> {
            lease.check(handle);
            return change.apply(handle);
        });
    }

    private static boolean save(Handle handle, long id, JobTranscript transcript) {
        return handle.execute(
                        "INSERT INTO job_transcripts (job_id, events, log) VALUES (?, ?, ?)"
                                + " ON CONFLICT (job_id) DO UPDATE SET events = excluded.events, log = excluded.log",
                        id,
                        Json.write(transcript.events()),
                        transcript.log())
                == 1;
    }

    /** False if the job had ended before. */
    private boolean end(
            long id, JobState state, @Nullable String result, @Nullable String error, JobTranscript transcript) {
        return database.write(handle -> {
            int changed = handle.createUpdate("UPDATE jobs SET state = ?, result = ?, error = ?, progress = ?,"
                            + " finished_at = ? WHERE id = ? AND state IN ('queued', 'running')")
                    .bind(0, state.toString())
                    .bind(1, result)
                    .bind(2, error)
                    .bind(3, state == JobState.SUCCEEDED ? 1 : transcript.progress())
                    .bind(4, System.currentTimeMillis())
                    .bind(5, id)
                    .execute();
            if (changed == 1) {
                handle.execute("DELETE FROM job_inputs WHERE job_id = ?", id);
                save(handle, id, transcript);
            }
            return changed == 1;
        });
    }

    /** The snapshots that an unfinished job pinned, by dataset. */
    public Map<String, Snapshot> inputs(long id) {
        return database.read(handle -> handle.select(
                        "SELECT i.dataset, s.document FROM job_inputs i JOIN snapshots s ON s.id = i.snapshot_id"
                                + " WHERE i.job_id = ?",
                        id)
                .map((row, context) ->
                        Map.entry(row.getString(1), StoredFormat.SNAPSHOT.read(row.getString(2), Snapshot.class)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    public JobTranscript transcript(long id) {
        return database.read(handle -> handle.select("SELECT events, log FROM job_transcripts WHERE job_id = ?", id)
                .map((row, context) ->
                        new JobTranscript(List.of(Json.read(row.getString(1), JobEvent[].class)), row.getString(2)))
                .findOne()
                .orElse(JobTranscript.EMPTY));
    }

    public void delete(long id) {
        database.change(handle -> {
            if (!get(id).state().ended()) {
                throw new CoppiceException(
                        ErrorCode.CONFLICT, "Cannot delete job " + id + ": it has not ended. Cancel it first.");
            }
            handle.execute("DELETE FROM jobs WHERE id = ?", id);
        });
    }

    private List<Job> select(String condition, Object... values) {
        return database.read(handle -> handle.select("SELECT * FROM jobs " + condition, values)
                .map(JobCatalog::job)
                .list());
    }

    private static Job job(ResultSet row, StatementContext context) throws SQLException {
        String result = row.getString("result");
        String error = row.getString("error");
        String models = row.getString("models");
        StoredRequest request = Json.read(row.getString("request"), StoredRequest.class);
        return new Job(
                row.getLong("id"),
                request,
                row.getString("model") == null ? null : row.getString("model") + "@" + row.getInt("model_version"),
                models == null ? List.of() : List.of(Json.read(models, String[].class)),
                row.getString("pipeline"),
                JobState.valueOf(row.getString("state").toUpperCase(Locale.ROOT)),
                row.getInt("attempts"),
                row.getInt("cancel_asked") != 0,
                row.getDouble("progress"),
                result == null
                        ? null
                        : Json.read(result, JobType.of(request.type()).resultType()),
                error == null ? null : Json.read(error, Problem.class),
                Instant.ofEpochMilli(row.getLong("created_at")),
                instant(row, "started_at"),
                instant(row, "finished_at"));
    }

    private static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        long millis = row.getLong(column);
        return row.wasNull() ? null : Instant.ofEpochMilli(millis);
    }
}
