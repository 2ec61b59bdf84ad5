package dev.coppice.service.catalog;

import dev.coppice.lib.drift.Window;
import dev.coppice.lib.error.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code data} of a webhook's body. Receivers depend on these, so they may only gain optional fields. */
public sealed interface EventData {
    /** A result can be large, so the receiver fetches it. */
    record JobEnded(
            String job,
            String type,
            JobState state,
            Map<String, String> tags,
            @Nullable Problem error) implements EventData {
        static JobEnded of(Job job) {
            return new JobEnded(
                    Long.toString(job.id()),
                    job.request().type(),
                    job.state(),
                    job.request().tags(),
                    job.error());
        }
    }

    /** {@code move} grows with each move, and so orders events that arrive out of order. */
    record AliasMoved(
            String model,
            String alias,
            long move,
            Route to,
            @Nullable Route from,
            AliasMove.Cause cause,
            @Nullable String job,
            @Nullable String reason)
            implements EventData {
        static AliasMoved of(String model, String alias, Optional<AliasMove> before, AliasMove move) {
            Long job = move.reason().job();
            return new AliasMoved(
                    model,
                    alias,
                    move.id(),
                    move.route(),
                    before.map(AliasMove::route).orElse(null),
                    move.reason().cause(),
                    job == null ? null : job.toString(),
                    move.reason().finding());
        }
    }

    record DriftDetected(
            String model, int version, Window window, long sampledRows, List<String> features, boolean prediction)
            implements EventData {}

    record ScheduleFailed(String schedule, String dueAt, Problem error) implements EventData {}

    default EventType eventType() {
        return switch (this) {
            case JobEnded _ -> EventType.JOB_ENDED;
            case AliasMoved _ -> EventType.ALIAS_MOVED;
            case DriftDetected _ -> EventType.DRIFT_DETECTED;
            case ScheduleFailed _ -> EventType.SCHEDULE_FAILED;
        };
    }
}
