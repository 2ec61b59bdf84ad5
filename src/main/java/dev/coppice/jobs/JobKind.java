package dev.coppice.jobs;

import dev.coppice.spec.JobRequest;
import dev.coppice.spec.Snapshot;
import java.util.Map;

/** The service's side of one type of job. Each is a bean, and {@link JobKinds} finds them. */
interface JobKind<R extends JobRequest> {
    Class<R> requestType();

    /**
     * Refuses, at submission, whatever can be refused without reading rows.
     *
     * @param inputs the snapshots of the request's datasets, by name
     */
    void check(R request, Map<String, Snapshot> inputs);

    /** Runs one attempt, which ends in {@link Attempt#succeed} or in an exception. */
    void run(R request, Attempt attempt);
}
