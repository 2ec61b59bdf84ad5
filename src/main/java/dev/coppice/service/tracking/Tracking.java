package dev.coppice.service.tracking;

import dev.coppice.messages.JobEvent;
import dev.coppice.service.catalog.DataSettings;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobTranscript;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.TrackingOutbox;
import dev.coppice.service.catalog.TrackingOutbox.Entry;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each job's run up to date, from the replica that holds the lease, on a thread that no job waits for. A job stays
 * in the outbox until the server has its end. What has been sent before that is known only in memory, since it can be
 * sent again.
 */
@Singleton
public final class Tracking {
    private static final Logger LOG = Logger.getLogger(Tracking.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    /** How long after its end a run is tried that the server refuses. An outage may last any time. */
    private static final Duration KEPT = Duration.ofDays(3);

    private record Sent(String runId, int events) {}

    private record Retry(int failures, Instant dueAt) {}

    private final Optional<MlflowClient> client;
    private final TrackingOutbox outbox;
    private final JobCatalog jobs;
    private final Lease lease;
    private final MeterRegistry registry;
    private final Map<Entry, Sent> sent = new HashMap<>();
    private final Map<Entry, Retry> retries = new HashMap<>();

    Tracking(
            TrackingSettings settings,
            DataSettings data,
            TrackingOutbox outbox,
            JobCatalog jobs,
            Lease lease,
            MeterRegistry registry) {
        client = settings.uri()
                .filter(_ -> data.sendWebhooks())
                .map(uri -> new MlflowClient(new MlflowAccess(uri, System.getenv()), settings.experiment(), TIMEOUT));
        this.outbox = outbox;
        this.jobs = jobs;
        this.lease = lease;
        this.registry = registry;
    }

    /** Sends what is due. With no server it only empties the outbox. {@code live} gives what is not in the catalog yet. */
    public void deliver(LongFunction<Optional<JobTranscript>> live) {
        List<Entry> entries = lease.held() ? outbox.started() : List.of();
        var listed = new HashSet<>(entries);
        sent.keySet().retainAll(listed);
        retries.keySet().retainAll(listed);
        for (Entry entry : entries) {
            Retry retry = retries.get(entry);
            if (lease.held() && (retry == null || retry.dueAt.isBefore(Instant.now()))) {
                jobs.find(entry.job()).ifPresent(job -> attempt(entry, job, live, retry));
            }
        }
    }

    private void attempt(Entry entry, Job job, LongFunction<Optional<JobTranscript>> live, @Nullable Retry earlier) {
        try {
            boolean tracked = client.isPresent() && JobRuns.isTracked(job);
            boolean wanted = !tracked || update(client.get(), entry, job, live);
            retries.remove(entry);
            if (job.state().ended() || !wanted) {
                outbox.remove(entry);
                if (tracked) {
                    count(wanted ? "delivered" : "dropped");
                }
            }
        } catch (MlflowClient.Failure e) {
            failed(entry, job, e, earlier == null ? 0 : earlier.failures);
        }
    }

    /** False if someone has deleted the run. */
    private boolean update(MlflowClient mlflow, Entry entry, Job job, LongFunction<Optional<JobTranscript>> live)
            throws MlflowClient.Failure {
        Run run = JobRuns.of(job, entry.runKey());
        Sent before = sent.get(entry);
        Optional<String> id =
                before == null || retries.containsKey(entry) ? mlflow.open(run) : Optional.of(before.runId);
        if (id.isEmpty()) {
            return false;
        }
        List<JobEvent> events = live.apply(job.id())
                .filter(_ -> !job.state().ended())
                .orElseGet(() -> jobs.transcript(job.id()))
                .events();
        boolean known = before != null && before.runId.equals(id.get());
        int first = before != null && known && before.events <= events.size() ? before.events : 0;
        mlflow.logMetrics(id.get(), JobRuns.curve(job, events.subList(first, events.size())));
        if (!known || job.state().ended()) {
            mlflow.log(id.get(), run);
        }
        sent.put(entry, new Sent(id.get(), events.size()));
        return true;
    }

    private void failed(Entry entry, Job job, MlflowClient.Failure failure, int earlier) {
        if (!failure.refusal.isEmpty()
                && job.finishedAt() != null
                && job.finishedAt().plus(KEPT).isBefore(Instant.now())) {
            LOG.errorf("Dropped the run of job %d, which MLflow refuses. %s", job.id(), failure.getMessage());
            outbox.remove(entry);
            count("dropped");
            return;
        }
        if (earlier == 0) {
            LOG.warnf(
                    "MLflow did not take the run of job %d, which will be sent again. %s",
                    job.id(), failure.getMessage());
        }
        long pause = Math.min(1L << Math.min(earlier, 30), LONGEST_PAUSE.toSeconds());
        retries.put(entry, new Retry(earlier + 1, Instant.now().plusSeconds(pause)));
        count("failed");
    }

    private void count(String outcome) {
        registry.counter("coppice.mlflow.runs", "outcome", outcome).increment();
    }
}
