package dev.coppice.spec;

import static java.util.Objects.requireNonNull;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Checks shared by the constructors of job requests. */
final class Checks {
    private Checks() {}

    static void that(boolean holds, String otherwise) {
        if (!holds) {
            throw new CoppiceException(ErrorCode.INVALID_REQUEST, otherwise);
        }
    }

    static void positive(@Nullable Integer value, String field) {
        that(value == null || value >= 1, "'" + field + "' must be at least 1, but is " + value + ".");
    }

    /** For the training request within a job of another type. */
    static void nested(@Nullable TrainRequest train, String type) {
        that(
                train != null,
                "'train' is required: give the training request to " + (type.equals("tune") ? "tune." : "time."));
        that(
                requireNonNull(train).timeoutSeconds() == null && train.tags() == null,
                "'timeoutSeconds' and 'tags' belong on the " + type + " job itself, not in 'train'.");
    }
}
