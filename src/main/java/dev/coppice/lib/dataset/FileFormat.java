package dev.coppice.lib.dataset;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The kind of file that a dataset is made of. */
public enum FileFormat {
    /** Delimited text, plain or compressed. */
    CSV,
    PARQUET,
    /** JSON Lines, plain or compressed. */
    JSONL,
    /** Arrow IPC, as a file or a stream. */
    ARROW;

    /** Whether its rows are lines, which are found by reading and typed by {@code lib.text}. */
    public boolean isText() {
        return this == CSV || this == JSONL;
    }

    /** What messages call it. */
    public String title() {
        return switch (this) {
            case CSV -> "CSV";
            case PARQUET -> "Parquet";
            case JSONL -> "JSON Lines";
            case ARROW -> "Arrow";
        };
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
