package dev.coppice.messages.evaluate;

import dev.coppice.lib.error.Checks;
import org.jspecify.annotations.Nullable;

/**
 * Asks an {@code evaluate} job for a summary of each version's SHAP values.
 *
 * @param rows the size of the sample that is explained; by default 500
 */
public record ShapRequest(@Nullable Integer rows) {
    public static final int DEFAULT_ROWS = 500;
    private static final int MAX_ROWS = 10_000;

    public ShapRequest {
        Checks.that(
                rows == null || (rows >= 1 && rows <= MAX_ROWS),
                "'shap.rows' must be from 1 to " + MAX_ROWS + ", but is " + rows + ".");
    }
}
