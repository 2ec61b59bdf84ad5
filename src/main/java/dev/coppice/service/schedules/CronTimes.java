package dev.coppice.service.schedules;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/**
 * The moments of a cron expression in a time zone. Each reading of the wall clock runs once: one that summer time skips
 * runs when the clock has jumped, and one that comes twice runs the first time.
 */
final class CronTimes {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

    private final String cron;
    private final ExecutionTime times;
    private final ZoneId zone;

    CronTimes(String cron, String timeZone) {
        this.cron = cron;
        try {
            this.zone = ZoneId.of(timeZone);
        } catch (DateTimeException e) {
            throw invalidRequest("'timeZone' must be a name such as UTC or Europe/Paris, not '" + timeZone + "'.");
        }
        if (!cron.strip().matches("[\\w*,/-]{1,200}( +[\\w*,/-]{1,200}){4}")) {
            throw invalidRequest(
                    "'cron' must have five fields, as in '0 3 * * MON': the minute, the hour, the day of the"
                            + " month, the month and the day of the week.");
        }
        try {
            // The library takes SUN for 7, with which no range can begin.
            this.times = ExecutionTime.forCron(PARSER.parse(cron.replaceAll("(?i)SUN-", "0-")));
        } catch (RuntimeException e) {
            throw invalidRequest("Cannot use '" + cron + "' as 'cron': " + e.getMessage());
        }
    }

    /** The first that is later than {@code moment}. */
    Instant after(Instant moment) {
        // The library gets the wall clock as if it were UTC, since its own handling of a zone drops a skipped time.
        LocalDateTime clock = LocalDateTime.ofInstant(moment, zone).truncatedTo(ChronoUnit.MINUTES);
        while (true) {
            clock = times.nextExecution(clock.atZone(ZoneOffset.UTC))
                    .orElseThrow(() -> invalidRequest("Cannot use '" + cron + "' as 'cron': that day never comes."))
                    .toLocalDateTime();
            Instant next = zone.getRules().getValidOffsets(clock).isEmpty()
                    ? zone.getRules().getTransition(clock).getInstant()
                    : clock.atZone(zone).toInstant();
            if (next.isAfter(moment)) {
                return next;
            }
        }
    }
}
