package dev.coppice.lib.dataset;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The forms in which a job can write a dataset. */
public enum OutputFormat {
    PARQUET,
    CSV;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
