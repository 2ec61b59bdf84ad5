package dev.coppice.lib.forest;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;

/** The three ways in which a model is refused. */
public final class ModelErrors {
    private static final String START = "Cannot read the model: ";
    private static final int QUOTED = 40;

    private ModelErrors() {}

    public static CoppiceException damaged(String reason) {
        return new CoppiceException(
                ErrorCode.INVALID_MODEL, START + reason + ". Save it again with save_model, and send the whole file.");
    }

    public static CoppiceException unsupported(String reason, String fix) {
        return new CoppiceException(ErrorCode.UNSUPPORTED_MODEL, START + reason + ". " + fix + ".");
    }

    /** The file's own text, cut short enough for a message. */
    public static String quote(String text) {
        return "'" + (text.length() > QUOTED ? text.substring(0, QUOTED) + "..." : text) + "'";
    }

    /** Refuses a model that has more than {@code limit} of {@code things}. */
    public static void requireAtMost(long count, long limit, String things) {
        if (count > limit) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE, START + "it has more than " + limit + " " + things + ". Train a smaller one.");
        }
    }
}
