package dev.coppice.lib.pipeline.steps;

import org.jspecify.annotations.Nullable;

/**
 * The time by which a {@code lookup} chooses among the rows of a key.
 *
 * @param there the name of {@code column} in the other dataset
 * @param allowExactMatches whether a row counts at its own time, and not only after it
 * @param tolerance the greatest age of a row: a duration for timestamps, and a {@code Long} for integers
 */
public record AsOf(
        String column,
        String there,
        boolean allowExactMatches,
        @Nullable Object tolerance) {}
