package dev.coppice.service.catalog;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a webhook can be told of. The names are a stored format. */
public enum EventType {
    JOB_ENDED,
    ALIAS_MOVED,
    DRIFT_DETECTED,
    SCHEDULE_FAILED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }
}
