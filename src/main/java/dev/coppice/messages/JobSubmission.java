package dev.coppice.messages;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body that submits a job: a request of some type, and beside its fields those that every type takes. */
public record JobSubmission(JobRequest request, Options options) {
    public static final int MAX_PRIORITY = 100;
    public static final int MAX_AFTER = 1000;

    /**
     * When the job runs. What is null was left to its default.
     *
     * @param priority a job with a higher one starts first
     * @param after the ids of jobs that must succeed first
     */
    public record Options(
            @Nullable Integer priority, @Nullable List<String> after) {
        public Options {
            Checks.that(
                    priority == null || (priority >= -MAX_PRIORITY && priority <= MAX_PRIORITY),
                    "'priority' must be from -%d to %d, but is %d.".formatted(MAX_PRIORITY, MAX_PRIORITY, priority));
            if (after != null) {
                Checks.that(after.size() <= MAX_AFTER, "'after' may list at most " + MAX_AFTER + " jobs.");
                after.forEach(id -> Checks.that(
                        id.matches("\\d{1,18}"),
                        "'after' lists the ids of jobs, such as \"12\", and not '" + id + "'."));
            }
        }
    }

    public int priority() {
        return requireNonNullElse(options.priority(), 0);
    }

    /** Each id once, in order. */
    public List<Long> after() {
        return requireNonNullElse(options.after(), List.<String>of()).stream()
                .map(Long::valueOf)
                .distinct()
                .sorted()
                .toList();
    }
}
