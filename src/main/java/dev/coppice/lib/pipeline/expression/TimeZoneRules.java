package dev.coppice.lib.pipeline.expression;

import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.TIMESTAMP;

import dev.coppice.lib.error.Suggestions;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneOffsetTransitionRule;
import java.time.zone.ZoneOffsetTransitionRule.TimeDefinition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A time zone's offsets from UTC at all times, in a form that a step can store. Every executor looks times up in the
 * table made here, and none uses a zone database of its own.
 *
 * <p>The text is a stored format. It has the first offset, and then each change's time and new offset, all in seconds.
 * After a {@code ;} each comes a rule for every later year, with the arguments of {@link ZoneOffsetTransitionRule#of}.
 */
public final class TimeZoneRules {
    private static final Set<String> NAMES = ZoneId.getAvailableZoneIds();
    private static final Pattern FIXED_OFFSET = Pattern.compile("[+-](0[0-9]|1[0-7]):[0-5][0-9]");

    private static final long MICROS = 1_000_000;
    private static final int MAX_TEXT = 1 << 15;
    private static final int MAX_YEARLY_RULES = 4;
    private static final long MAX_CHANGE_SECONDS = 1L << 37;

    /** Dates and weekdays repeat after 400 years, and so do yearly rules. */
    private static final int CYCLE_YEARS = 400;

    private static final long CYCLE = 146_097L * 86_400 * MICROS;

    private final String text;
    private final List<Long> changes = new ArrayList<>();
    private final List<Integer> offsets = new ArrayList<>();

    /** The time from which the table repeats, if the zone has yearly rules. */
    private final @Nullable Long cycleStart;

    /** Throws an {@link IllegalArgumentException} for text that {@link #text} did not give. */
    public TimeZoneRules(String text) {
        this.text = text;
        String[] parts = text.split(";", -1);
        String[] history = parts[0].split(" ", -1);
        if (text.length() > MAX_TEXT || parts.length > 1 + MAX_YEARLY_RULES || history.length % 2 == 0) {
            throw new IllegalArgumentException("Not the rules of a time zone");
        }
        try {
            offsets.add(offset(history[0]).getTotalSeconds());
            for (int i = 1; i < history.length; i += 2) {
                add(Long.parseLong(history[i]), offset(history[i + 1]));
            }
            List<String> yearly = List.of(parts).subList(1, parts.length);
            cycleStart = yearly.isEmpty()
                    ? null
                    : addCycle(yearly.stream().map(TimeZoneRules::rule).toList());
        } catch (DateTimeException | IndexOutOfBoundsException e) {
            throw new IllegalArgumentException("Not the rules of a time zone", e);
        }
    }

    /** Whether this is a region, such as {@code Europe/Paris}, whose rules can change. */
    public static boolean isRegion(String name) {
        return NAMES.contains(name);
    }

    /** The rules that this JVM has for a region, or for a fixed offset such as {@code +05:30}. */
    public static TimeZoneRules current(String name) {
        if (!isRegion(name) && !FIXED_OFFSET.matcher(name).matches()) {
            String hint = Suggestions.hint(name, new TreeSet<>(NAMES));
            throw new ExpressionException("there is no time zone '%s'. %s"
                    .formatted(name, hint.startsWith("Did") ? hint : "Write one as 'Europe/Paris' or '+05:30'."));
        }
        ZoneRules rules = ZoneId.of(name).getRules();
        StringBuilder text =
                new StringBuilder().append(rules.getOffset(Instant.MIN).getTotalSeconds());
        for (ZoneOffsetTransition change : rules.getTransitions()) {
            text.append(' ').append(change.toEpochSecond());
            text.append(' ').append(change.getOffsetAfter().getTotalSeconds());
        }
        for (ZoneOffsetTransitionRule rule : rules.getTransitionRules()) {
            text.append(";%s %s %s %s %s %s %s %s %s"
                    .formatted(
                            rule.getMonth(),
                            rule.getDayOfMonthIndicator(),
                            rule.getDayOfWeek() == null ? "ANY" : rule.getDayOfWeek(),
                            rule.getLocalTime(),
                            rule.isMidnightEndOfDay(),
                            rule.getTimeDefinition(),
                            rule.getStandardOffset().getTotalSeconds(),
                            rule.getOffsetBefore().getTotalSeconds(),
                            rule.getOffsetAfter().getTotalSeconds()));
        }
        return new TimeZoneRules(text.toString());
    }

    public String text() {
        return text;
    }

    /** What the zone's clocks show at a time in UTC. */
    Expr fromUtc(Graph g, Expr time) {
        return shift(
                g, time, changes.stream().mapToLong(change -> change * MICROS).toArray(), MICROS);
    }

    /** The time in UTC at which the clocks show this. One that they skip or repeat has the offset from before the change. */
    Expr toUtc(Graph g, Expr time) {
        long[] bounds = new long[changes.size()];
        for (int i = 0; i < bounds.length; i++) {
            long shown = (changes.get(i) + Math.max(offsets.get(i), offsets.get(i + 1))) * MICROS;
            bounds[i] = i == 0 ? shown : Math.max(shown, bounds[i - 1]);
        }
        return shift(g, time, bounds, -MICROS);
    }

    private Expr shift(Graph g, Expr given, long[] bounds, long factor) {
        Expr time = Calendar.inRange(g, given);
        long[] shifts = offsets.stream().mapToLong(offset -> offset * factor).toArray();
        Expr shift = bounds.length == 0
                ? g.of(shifts[0])
                : g.call(Op.RANGE_LOOKUP, INTEGER, List.of(inTable(g, time)), Ranges.ofLongs(bounds, shifts));
        return g.call(Op.ADD_LONG, TIMESTAMP, time, shift);
    }

    /** A time that has the same offset, and is no later than the table's end. */
    private Expr inTable(Graph g, Expr time) {
        if (cycleStart == null) {
            return time;
        }
        Expr since = g.longs(Op.ADD_LONG, time, -cycleStart);
        Expr folded = g.choose(g.less(since, g.of(0)), since, g.longs(Op.REMAINDER_LONG, since, CYCLE));
        return g.longs(Op.ADD_LONG, folded, cycleStart);
    }

    private long addCycle(List<ZoneOffsetTransitionRule> rules) {
        long last = changes.get(changes.size() - 1);
        int first = LocalDate.ofEpochDay(Math.floorDiv(last, 86_400)).getYear();
        List<ZoneOffsetTransition> coming = new ArrayList<>();
        for (int year = first; year <= first + CYCLE_YEARS + 3; year++) {
            for (ZoneOffsetTransitionRule rule : rules) {
                coming.add(rule.createTransition(year));
            }
        }
        coming.stream()
                .filter(change -> change.toEpochSecond() > last)
                .sorted(Comparator.comparingLong(ZoneOffsetTransition::toEpochSecond))
                .forEach(change -> add(change.toEpochSecond(), change.getOffsetAfter()));
        return LocalDate.of(first + 2, 1, 1).toEpochDay() * 86_400 * MICROS;
    }

    private void add(long time, ZoneOffset offset) {
        if (time < -MAX_CHANGE_SECONDS
                || time > MAX_CHANGE_SECONDS
                || (!changes.isEmpty() && time <= changes.getLast())) {
            throw new IllegalArgumentException("The changes are out of order or of range");
        }
        changes.add(time);
        offsets.add(offset.getTotalSeconds());
    }

    private static ZoneOffsetTransitionRule rule(String text) {
        String[] fields = text.split(" ", -1);
        return ZoneOffsetTransitionRule.of(
                Month.valueOf(fields[0]),
                Integer.parseInt(fields[1]),
                fields[2].equals("ANY") ? null : DayOfWeek.valueOf(fields[2]),
                LocalTime.parse(fields[3]),
                Boolean.parseBoolean(fields[4]),
                TimeDefinition.valueOf(fields[5]),
                offset(fields[6]),
                offset(fields[7]),
                offset(fields[8]));
    }

    private static ZoneOffset offset(String seconds) {
        return ZoneOffset.ofTotalSeconds(Integer.parseInt(seconds));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TimeZoneRules rules && text.equals(rules.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }
}
