package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.table.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an alias logs, and for how long. This is a stored format.
 *
 * @param percent of the requests
 * @param id the column of a request that holds its rows' ids
 * @param label the log's column for the labels
 * @param explanations whether requests to {@code /explain} are logged too
 */
public record LogSettings(
        double percent, double retentionDays, @Nullable String id, String label, boolean explanations) {
    private static final double MAX_DAYS = 36_500;
    private static final Duration MAX_OVERSTAY = Duration.ofHours(1);

    public LogSettings {
        Checks.that(percent >= 0 && percent <= 100, "'percent' must be a number from 0 to 100.");
        Checks.that(
                retentionDays > 0 && retentionDays <= MAX_DAYS, "'retentionDays' must be above 0, and at most 36500.");
        Checks.that(id == null || !id.isBlank(), "'id' must name a column.");
        Checks.that(
                label.matches("[^_\\s\\p{Cntrl}]\\P{Cntrl}{0,127}") && label.equals(label.strip()),
                "'label' must be a column's name of up to 128 characters, and cannot start with '_'.");
        Checks.that(
                !Schema.key(label).equals(Schema.key(requireNonNullElse(id, "id"))),
                "'label' and 'id' must name different columns.");
    }

    /** The time of the oldest row that is kept. */
    public Instant keepFrom(Instant now) {
        return now.minus(retention());
    }

    /** A file is written again once it has a row from before this time, and not for every row that expires. */
    public Instant rewriteBefore(Instant now) {
        return keepFrom(now).minus(Collections.min(List.of(retention().dividedBy(10), MAX_OVERSTAY)));
    }

    private Duration retention() {
        return Duration.ofMillis((long) (retentionDays * Duration.ofDays(1).toMillis()));
    }
}
