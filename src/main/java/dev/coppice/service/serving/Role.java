package dev.coppice.service.serving;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a request came to a version. */
public enum Role {
    MAIN,
    CANARY,
    SHADOW,
    /** The request named the version by its number, or as {@code latest}. */
    DIRECT;

    /** The log asks for it with every request. */
    private final String text = name().toLowerCase(Locale.ROOT);

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
