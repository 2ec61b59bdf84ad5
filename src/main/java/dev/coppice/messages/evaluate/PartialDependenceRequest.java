package dev.coppice.messages.evaluate;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.table.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The curves of partial dependence that an {@code evaluate} job draws.
 *
 * @param features by name. Each version gets a curve for those that it has
 * @param points the most values on a curve; by default 20
 * @param rows the size of the sample that each point averages over; by default 1,000
 */
public record PartialDependenceRequest(
        List<String> features,
        @Nullable Integer points,
        @Nullable Integer rows) {
    public static final int DEFAULT_POINTS = 20;
    public static final int DEFAULT_ROWS = 1000;

    private static final int MAX_FEATURES = 50;
    private static final int MAX_POINTS = 100;
    private static final int MAX_ROWS = 10_000;

    public PartialDependenceRequest {
        Checks.that(
                features != null && !features.isEmpty() && features.size() <= MAX_FEATURES,
                "'partialDependence.features' must list from 1 to " + MAX_FEATURES + " features.");
        Checks.that(
                features.stream().map(Schema::key).distinct().count() == features.size(),
                "'partialDependence.features' lists a feature twice.");
        Checks.that(
                points == null || (points >= 2 && points <= MAX_POINTS),
                "'partialDependence.points' must be from 2 to " + MAX_POINTS + ", but is " + points + ".");
        Checks.that(
                rows == null || (rows >= 1 && rows <= MAX_ROWS),
                "'partialDependence.rows' must be from 1 to " + MAX_ROWS + ", but is " + rows + ".");
    }
}
