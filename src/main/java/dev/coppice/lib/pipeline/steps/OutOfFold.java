package dev.coppice.lib.pipeline.steps;

import org.jspecify.annotations.Nullable;

/**
 * How the training rows are dealt into folds, so that a step can give each row what it learnt of the others.
 *
 * @param groupBy the column whose equal values share a fold, or null to deal single rows
 */
public record OutOfFold(int folds, long seed, @Nullable String groupBy) {
    public static final OutOfFold DEFAULT = new OutOfFold(5, 0, null);

    static final int MAX_FOLDS = 10;
}
