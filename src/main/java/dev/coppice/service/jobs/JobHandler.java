package dev.coppice.service.jobs;

import dev.coppice.messages.JobRequest;
import dev.coppice.service.serving.StoredModel;
import java.util.List;
import java.util.Optional;

/** The service's side of one type of job. Each is a bean, and {@link JobHandlers} finds them. */
public interface JobHandler<R extends JobRequest> {

    /** Refuses, at submission, whatever can be refused without reading rows. */
    void check(R request, PinnedInputs pinned);

    /** The reference to a version that the job uses, which it pins at its submission. */
    default Optional<String> model(R request) {
        return Optional.empty();
    }

    /** The references in the request's {@code models}, which it pins in the same way. */
    default List<String> models(R request) {
        return List.of();
    }

    /** The datasets that the job pins, which may depend on the version that it uses. */
    default List<String> inputs(R request, Optional<StoredModel> model) {
        return request.inputs();
    }

    /** Runs one attempt, which ends in {@link JobAttempt#succeed} or in an exception. */
    void run(R request, JobAttempt attempt);
}
