package dev.coppice.service.api.models;

import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.Route;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where an alias points.
 *
 * @param move the number of its last move
 * @param rollbackVersion where a rollback would point it, if it has been anywhere before
 * @param log the dataset of its prediction log, if it has one
 * @param warnings about a canary or a shadow that has just been set
 */
public record AliasView(
        String model,
        String alias,
        int version,
        Route.@Nullable Canary canary,
        Route.@Nullable Shadow shadow,
        long move,
        @Nullable Instant movedAt,
        @Nullable Integer rollbackVersion,
        @Nullable String log,
        @Nullable List<String> warnings) {

    /** An entry of its history. {@code restores} is the move that a rollback returned to, and {@code reason} is what a rule found. */
    public record MoveView(
            long move,
            int version,
            Route.@Nullable Canary canary,
            Route.@Nullable Shadow shadow,
            AliasMove.Cause cause,
            @Nullable String job,
            @Nullable Long restores,
            @Nullable String reason,
            @Nullable Instant movedAt) {
        static MoveView of(AliasMove move) {
            Route route = move.route();
            AliasMove.Reason reason = move.reason();
            return new MoveView(
                    move.id(),
                    route.version(),
                    route.canary(),
                    route.shadow(),
                    reason.cause(),
                    Objects.toString(reason.job(), null),
                    reason.restores(),
                    reason.finding(),
                    move.at());
        }
    }

    static AliasView of(
            String model,
            String alias,
            AliasMove move,
            @Nullable Integer rollbackVersion,
            @Nullable String log,
            List<String> warnings) {
        Route route = move.route();
        return new AliasView(
                model,
                alias,
                route.version(),
                route.canary(),
                route.shadow(),
                move.id(),
                move.at(),
                rollbackVersion,
                log,
                warnings.isEmpty() ? null : warnings);
    }
}
