package dev.coppice.lib.error;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An error in the form of RFC 9457. This is a stored format.
 *
 * @param pointer a JSON Pointer to the field of the request's body that is at fault, where that is known
 * @param parameter the query parameter that is at fault, where that is known
 */
public record Problem(
        String type,
        String title,
        int status,
        String code,
        String detail,
        @Nullable String pointer,
        @Nullable String parameter) {
    public static Problem of(ErrorCode code, String detail) {
        return new Problem(
                "urn:coppice:error:" + code.wireName(),
                code.title(),
                code.status(),
                code.wireName(),
                detail,
                null,
                null);
    }

    public static Problem of(Throwable failure) {
        CoppiceException known = CoppiceException.from(failure);
        Problem problem = of(known.code(), known.getMessage());
        return known.pointer() == null ? problem : problem.atPointer(known.pointer());
    }

    public Problem atPointer(String place) {
        return new Problem(type, title, status, code, detail, place, null);
    }

    public Problem atParameter(String name) {
        return new Problem(type, title, status, code, detail, null, name);
    }

    public CoppiceException toException() {
        return new CoppiceException(ErrorCode.valueOf(code.toUpperCase(Locale.ROOT)), detail);
    }
}
