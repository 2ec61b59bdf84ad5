package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.JobSubmission;
import dev.coppice.messages.JobType;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** The durable job queue. Every change of state names the state that it leaves, so an ended job stays ended. */
@Singleton
public final class JobCatalog {
    private final Database database;

    private final Lease lease;
    private final WebhookOutbox outbox;
    private final TrackingOutbox tracking;
    private final ChangeLog changes;
    private final JobIndex index;
    private final LineageRecords lineage;

    JobCatalog(
            Database database,
            Lease lease,
            WebhookOutbox outbox,
            TrackingOutbox tracking,
            ChangeLog changes,
            JobIndex index,
            LineageRecords lineage) {
        this.changes = changes;
        this.index = index;
        this.lineage = lineage;
        this.tracking = tracking;
        this.outbox = outbox;
        this.lease = lease;
        this.database = database;
    }

    /** Queues a job, and gives its id. Call it in the transaction that pins what the job reads. */
    public long add(JobSubmission submission, String caller, @Nullable String idempotencyKey) {
        String requester = Caller.current().name();
        long id = database.write(handle -> handle.createQuery(
                        "INSERT INTO jobs (idempotency_key, request, state, created_at, caller, priority, after_jobs, requested_by)"
                                + " VALUES (?, ?, 'queued', ?, ?, ?, ?, ?) RETURNING id")
                .bind(0, idempotencyKey)
                .bind(1, Json.write(submission.request()))
                .bind(2, System.currentTimeMillis())
                .bind(3, caller)
                .bind(4, submission.priority())
                .bind(5, submission.after().isEmpty() ? null : Json.write(submission.after()))
                .bind(6, requester)
                .mapTo(long.class)
                .one());
        tracking.record(id);
        index.add(id, new RequestNames(Json.write(submission.request())), requester);
        changes.record(
                Change.Action.JOB_SUBMITTED,
                Long.toString(id),
                Map.of("type", submission.request().type()));
        return id;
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

    /** Its key is the id, which is the order of submission. It can also be sorted by {@code finishedAt} and {@code duration}. */
    public Page<Job> list(JobFilter filter, ListQuery query) {
        return database.read(handle ->
                JobIndex.matching(filter, query).page(handle, JobIndex.SORTS, "SELECT * FROM jobs", JobCatalog::job));
    }

    /** The queued and the running jobs, oldest first. */
    public List<Job> unfinished() {
        return select("WHERE state IN ('queued', 'running') ORDER BY id");
    }

    /** The ended jobs that may have left files behind. */
    public List<Job> needingCleanup() {
        return select("WHERE needs_cleanup = 1 AND finished_at IS NOT NULL");
    }

    public void setCleanedUp(long id) {
        database.change(handle -> handle.execute("UPDATE jobs SET needs_cleanup = 0 WHERE id = ?", id));
    }

    /** Begins an attempt, unless the job has ended meanwhile. */
    public Optional<Job> start(long id) {
        return asHolder(handle -> handle.select(
                        "UPDATE jobs SET state = 'running', attempts = attempts + 1, starts = starts + 1, needs_cleanup = 1,"
                                + " waiting_for = NULL, started_at = coalesce(started_at, ?)"
                                + " WHERE id = ? AND state = 'queued' RETURNING *",
                        System.currentTimeMillis(),
                        id)
                .map(JobCatalog::job)
                .findOne());
    }

    /** Puts back a job whose attempt has failed. {@code attempts} is how many have counted so far. */
    public void requeue(long id, int attempts, Isolation isolation, boolean wholeBudget, JobTranscript transcript) {
        asHolder(handle -> handle.execute(
                                "UPDATE jobs SET state = 'queued', progress = 0, attempts = ?, isolated_on = ?, whole_budget = ?"
                                        + " WHERE id = ? AND state = 'running'",
                                attempts,
                                isolation.name(),
                                wholeBudget ? 1 : 0,
                                id)
                        == 1
                && save(handle, id, transcript));
    }

    /** Stores what these jobs wait for, where that has changed. */
    public void setWaiting(Collection<Job> queued, Map<Long, WaitingFor> reasons) {
        List<Long> changed = queued.stream()
                .filter(job -> reasons.containsKey(job.id())
                        && !Objects.equals(
                                reasons.get(job.id()), job.scheduling().waitingFor()))
                .map(Job::id)
                .toList();
        if (!changed.isEmpty()) {
            database.change(handle -> changed.forEach(id -> handle.execute(
                    "UPDATE jobs SET waiting_for = ? WHERE id = ?", Json.write(requireNonNull(reasons.get(id))), id)));
        }
    }

    /** A job that has ended stays as it is. */
    public void setPriority(long id, int priority) {
        database.change(handle -> {
            if (handle.execute(
                            "UPDATE jobs SET submitted_priority = coalesce(submitted_priority, priority), priority = ?"
                                    + " WHERE id = ? AND priority <> ? AND state IN ('queued', 'running')",
                            priority,
                            id,
                            priority)
                    == 1) {
                changes.record(Change.Action.JOB_PRIORITIZED, Long.toString(id), Map.of("priority", priority));
            }
        });
    }

    /** The priority that a job's submission gave it, whatever it has now. */
    public int submittedPriority(long id) {
        return database.read(
                handle -> handle.select("SELECT coalesce(submitted_priority, priority) FROM jobs WHERE id = ?", id)
                        .mapTo(int.class)
                        .findOne()
                        .orElseThrow(() -> unknown(Long.toString(id))));
    }

    /** Notes that an unfinished job must not succeed, and gives the job as it then stands. */
    public Job askToCancel(long id) {
        return database.write(handle -> {
            if (handle.execute(
                            "UPDATE jobs SET cancel_asked = 1 WHERE id = ? AND cancel_asked = 0 AND state IN ('queued', 'running')",
                            id)
                    == 1) {
                changes.record(Change.Action.JOB_CANCELLED, Long.toString(id), Map.of());
            }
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
                Job ended = get(id);
                if (state == JobState.SUCCEEDED) {
                    lineage.succeeded(ended);
                }
                handle.execute("DELETE FROM job_inputs WHERE job_id = ?", id);
                save(handle, id, transcript);
                outbox.record(EventData.JobEnded.of(ended));
            }
            return changed == 1;
        });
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
            JobState state = get(id).state();
            if (!state.ended()) {
                throw new CoppiceException(
                        ErrorCode.CONFLICT, "Cannot delete job " + id + ": it has not ended. Cancel it first.");
            }
            for (Job later : state == JobState.SUCCEEDED ? List.<Job>of() : unfinished()) {
                if (later.scheduling().after().contains(id)) {
                    throw new CoppiceException(
                            ErrorCode.CONFLICT,
                            "Cannot delete job %d yet: job %d comes after it, and is about to fail."
                                    .formatted(id, later.id()));
                }
            }
            handle.execute("DELETE FROM jobs WHERE id = ?", id);
            lineage.jobDeleted(id);
            changes.record(Change.Action.JOB_DELETED, Long.toString(id), Map.of());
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
                row.getString("requested_by"),
                JobState.valueOf(row.getString("state").toUpperCase(Locale.ROOT)),
                scheduling(row),
                row.getInt("attempts"),
                row.getInt("starts"),
                row.getInt("cancel_asked") != 0,
                row.getDouble("progress"),
                result == null
                        ? null
                        : Json.read(result, JobType.of(request.type()).resultType()),
                error == null ? null : Json.read(error, Problem.class),
                Instant.ofEpochMilli(row.getLong("created_at")),
                NullableColumns.instant(row, "started_at"),
                NullableColumns.instant(row, "finished_at"));
    }

    private static JobScheduling scheduling(ResultSet row) throws SQLException {
        String after = row.getString("after_jobs");
        String waiting = row.getString("waiting_for");
        return new JobScheduling(
                row.getString("caller"),
                row.getInt("priority"),
                after == null ? List.of() : List.of(Json.read(after, Long[].class)),
                row.getInt("awaits_inputs") != 0,
                Isolation.valueOf(row.getString("isolated_on")),
                row.getInt("whole_budget") != 0,
                waiting == null ? null : Json.read(waiting, WaitingFor.class));
    }
}
