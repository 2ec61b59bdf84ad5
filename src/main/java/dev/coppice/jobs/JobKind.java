package dev.coppice.jobs;

import dev.coppice.catalog.ModelVersion;
import dev.coppice.spec.JobRequest;
import dev.coppice.spec.Snapshot;
import java.util.Map;
import java.util.Optional;

/** The service's side of one type of job. Each is a bean, and {@link JobKinds} finds them. */
interface JobKind<R extends JobRequest> {
    Class<R> requestType();

    /**
     * Refuses, at submission, whatever can be refused without reading rows.
     *
     * @param inputs the snapshots of the request's datasets, by name
     */
    void check(R request, Map<String, Snapshot> inputs);

    /** The version that the job would use, which it then pins. It may take as long as loading a model. */
    default Optional<ModelVersion> model(R request) {
        return Optional.empty();
    }

    /** Runs one attempt, which ends in {@link Attempt#succeed} or in an exception. */
    void run(R request, Attempt attempt);
}
