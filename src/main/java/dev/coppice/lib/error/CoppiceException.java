package dev.coppice.lib.error;

import org.jspecify.annotations.Nullable;

/** A failure whose message is fit for the user: it names the field, file, line or column, and the fix. */
public final class CoppiceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final @Nullable String pointer;

    public CoppiceException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public CoppiceException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, message, cause, null);
    }

    private CoppiceException(ErrorCode code, String message, @Nullable Throwable cause, @Nullable String pointer) {
        super(message, cause);
        this.code = code;
        this.pointer = pointer;
    }

    public static CoppiceException invalidRequest(String message) {
        return new CoppiceException(ErrorCode.INVALID_REQUEST, message);
    }

    public static CoppiceException invalidData(String message) {
        return new CoppiceException(ErrorCode.INVALID_DATA, message);
    }

    /** The first of this type among {@code failure} and its causes, or else an internal error that wraps it. */
    public static CoppiceException from(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CoppiceException known) {
                return known;
            }
        }
        return new CoppiceException(ErrorCode.INTERNAL, failure.toString(), failure);
    }

    /** The same failure, about the part of a request's body that this JSON Pointer names. */
    public CoppiceException at(String place) {
        return new CoppiceException(code, getMessage(), getCause(), place);
    }

    public ErrorCode code() {
        return code;
    }

    public @Nullable String pointer() {
        return pointer;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
