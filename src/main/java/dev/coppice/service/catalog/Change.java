package dev.coppice.service.catalog;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Suggestions;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the change log.
 *
 * @param name of the dataset, pipeline or schedule; of the model, for its versions and aliases; or a job's id
 * @param job the job that made the change for its caller
 */
public record Change(
        long id,
        Instant at,
        String caller,
        String action,
        String name,
        @Nullable String job,
        Map<String, Object> details) {
    /** What was done, to what kind of thing. The texts are a stored format. */
    public enum Action {
        DATASET_UPLOADED,
        DATASET_REGISTERED,
        DATASET_REREAD,
        DATASET_WRITTEN,
        DATASET_DELETED,
        JOB_SUBMITTED,
        JOB_PRIORITIZED,
        JOB_CANCELLED,
        JOB_DELETED,
        VERSION_CREATED,
        VERSION_EXPORTED,
        VERSION_DELETED,
        ALIAS_MOVED,
        ALIAS_DELETED,
        BASELINE_SAVED,
        BASELINE_DELETED,
        LOG_SAVED,
        LOG_DELETED,
        LABELS_ADDED,
        PIPELINE_SAVED,
        PIPELINE_DELETED,
        SCHEDULE_SAVED,
        SCHEDULE_PAUSED,
        SCHEDULE_RESUMED,
        SCHEDULE_DELETED,
        RETENTION_SAVED,
        CHANGES_DELETED,
        CLUSTER_RESIZED;

        /** The action of this text, as in {@code alias.moved}, or all those of a kind, as in {@code alias}. */
        public static List<Action> matching(String text) {
            List<Action> found = Stream.of(values())
                    .filter(action -> (action + ".").startsWith(text + "."))
                    .toList();
            if (found.isEmpty()) {
                throw invalidRequest("Unknown action '" + text + "'. "
                        + Suggestions.hint(
                                text, Stream.of(values()).map(Action::toString).toList()));
            }
            return found;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '.');
        }
    }
}
