package dev.coppice.lib.table;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The types of a column. */
public enum ColumnType {
    BOOLEAN,
    /** 64 bits, signed. */
    INTEGER,
    DOUBLE,
    STRING,
    /** Microseconds since 1970, with no zone. */
    TIMESTAMP,
    /** Listed in a schema, and an error only when used. */
    UNSUPPORTED;

    public boolean isIntegerOrDouble() {
        return this == INTEGER || this == DOUBLE;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
