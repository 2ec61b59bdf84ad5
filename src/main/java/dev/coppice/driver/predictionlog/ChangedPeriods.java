package dev.coppice.driver.predictionlog;

import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.messages.predictionlog.PeriodMetrics.Span;
import java.util.Collections;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The hours, days and moves in which some row's label has changed. */
final class ChangedPeriods {
    private final NavigableSet<Long> hours = new TreeSet<>();
    private final NavigableSet<Long> days = new TreeSet<>();
    private final NavigableSet<Long> moves = new TreeSet<>();

    /** {@code hour} is its start, in milliseconds. */
    void add(long hour, long move) {
        hours.add(hour);
        days.add(day(hour));
        moves.add(move);
    }

    Set<Long> keys(Span span) {
        return switch (span) {
            case HOUR -> hours;
            case DAY -> days;
            case MOVE -> moves;
        };
    }

    /** Whether a file may have labelled rows of any of them. */
    boolean reach(LogFile part) {
        return part.labelled() > 0
                && (!Collections.disjoint(moves, part.moves())
                        || !days.subSet(day(part.first() / 1000), true, part.last() / 1000, true)
                                .isEmpty());
    }

    private static long day(long millis) {
        return millis - Math.floorMod(millis, Span.DAY.millis());
    }
}
