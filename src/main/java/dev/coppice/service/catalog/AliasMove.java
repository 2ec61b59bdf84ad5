package dev.coppice.service.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One entry of an alias's history.
 *
 * @param id grows with each move, of any alias
 * @param at unknown for {@link Cause#EARLIER}
 */
public record AliasMove(
        long id, Route route, Reason reason, @Nullable Instant at) {
    /** What moved an alias. */
    public enum Cause {
        /** The alias pointed there before histories were kept. */
        @JsonProperty("earlier")
        EARLIER,
        /** A model's first version takes the default alias. */
        @JsonProperty("first")
        FIRST,
        @JsonProperty("request")
        REQUEST,
        @JsonProperty("job")
        JOB,
        @JsonProperty("rollback")
        ROLLBACK,
        /** A canary's rule has promoted it, or rolled it back. */
        @JsonProperty("rule")
        RULE
    }

    /** A cause, with the job that promoted a version, the move that a rollback returned to, or what a rule found. */
    public record Reason(
            Cause cause,
            @Nullable Long job,
            @Nullable Long restores,
            @Nullable String finding) {
        static final Reason FIRST = new Reason(Cause.FIRST, null, null, null);
        public static final Reason REQUEST = new Reason(Cause.REQUEST, null, null, null);

        public static Reason promotedBy(long job) {
            return new Reason(Cause.JOB, job, null, null);
        }

        public static Reason rollbackTo(AliasMove earlier) {
            return new Reason(Cause.ROLLBACK, null, earlier.id(), null);
        }
    }
}
