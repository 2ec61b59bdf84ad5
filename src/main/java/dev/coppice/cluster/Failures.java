package dev.coppice.cluster;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.Problem;

/** Turns what was thrown into what the user is told. */
final class Failures {
    private static final System.Logger LOG = System.getLogger(Failures.class.getName());

    private Failures() {}

    /** An unforeseen failure also leaves its stack trace in the log. */
    static Problem describe(Throwable failure) {
        CoppiceException known = CoppiceException.from(failure);
        if (known.code() == ErrorCode.INTERNAL && known.getCause() != null) {
            LOG.log(System.Logger.Level.ERROR, "Unexpected failure", failure);
        }
        return Problem.of(known);
    }
}
