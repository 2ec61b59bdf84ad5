package dev.coppice.lib.text;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static dev.coppice.lib.text.TimeCursor.DAY;
import static dev.coppice.lib.text.TimeCursor.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DayOfWeek;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A {@code strptime} pattern, with English names. If it has no hour, a time of day may follow it. Thread-safe. */
public final class DatePattern {
    /** What the parsers answer for text that does not fit. */
    public static final long INVALID = TimeCursor.INVALID;

    /** Added to a directive's letter in {@link #steps}. */
    public static final int DIRECTIVE = 256;

    private static final String DIRECTIVES = "aAbBdfgGHIjmMnpSuUVwWyYzZ";
    private static final List<String> MONTHS = names(Month.values(), Integer.MAX_VALUE);
    private static final List<String> SHORT_MONTHS = names(Month.values(), 3);
    private static final List<String> DAYS = names(DayOfWeek.values(), Integer.MAX_VALUE);
    private static final List<String> SHORT_DAYS = names(DayOfWeek.values(), 3);
    private static final List<String> HALF_DAYS = List.of("am", "pm");

    private final int[] steps;
    private final boolean timed;

    public DatePattern(String pattern) {
        steps = compile(pattern.strip(), pattern).toArray();
        timed = IntStream.of(steps).anyMatch(step -> step == DIRECTIVE + 'H' || step == DIRECTIVE + 'I');
    }

    private static List<String> names(Enum<?>[] values, int letters) {
        return Stream.of(values)
                .map(value -> value.name().toLowerCase(Locale.ROOT))
                .map(name -> name.substring(0, Math.min(letters, name.length())))
                .toList();
    }

    private static IntStream compile(String part, String pattern) {
        byte[] text = part.replaceAll("\\s+", " ").getBytes(UTF_8);
        IntStream.Builder steps = IntStream.builder();
        int at = 0;
        while (at < text.length) {
            if (text[at++] != '%') {
                steps.add(text[at - 1] & 0xff);
                continue;
            }
            at += at < text.length && text[at] == '-' ? 1 : 0;
            char letter = at < text.length ? (char) (text[at++] & 0xff) : ' ';
            switch (letter) {
                case '%' -> steps.add('%');
                case 'h' -> steps.add(DIRECTIVE + 'b');
                case 'c' -> compile("%Y-%m-%d %H:%M:%S", pattern).forEach(steps);
                case 'x', 'F' -> compile("%Y-%m-%d", pattern).forEach(steps);
                case 'X', 'T' -> compile("%H:%M:%S", pattern).forEach(steps);
                default -> {
                    if (DIRECTIVES.indexOf(letter) < 0) {
                        throw invalidRequest("csv.dateFormat '%s' is not a strptime pattern such as %%d/%%m/%%Y."
                                .formatted(pattern));
                    }
                    steps.add(DIRECTIVE + letter);
                }
            }
        }
        return steps.build();
    }

    /** Each is a byte that must come next, or {@link #DIRECTIVE} plus a letter. A space stands for one or more. */
    public int[] steps() {
        return steps.clone();
    }

    /** Microseconds since 1970 of {@code 2016-01-31} or {@code 2016/1/31}, with or without a time and a zone. */
    public static long parseIso(byte[] text, int from, int to) {
        TimeCursor in = new TimeCursor(text, from, to);
        int year = in.number(4, 4, 9999);
        int separator = in.peek();
        in.require(in.skip('-') || in.skip('/'));
        int month = in.number(1, 2, 12);
        in.require(in.skip(separator));
        return in.withOptionalTime(in.date(year, month, in.number(1, 2, 31)));
    }

    /** Microseconds since 1970, in UTC where the text has a zone. */
    public long parse(byte[] text, int from, int to) {
        TimeCursor in = new TimeCursor(text, from, to);
        Parts parts = new Parts();
        for (int step : steps) {
            if (step >= DIRECTIVE) {
                parts.read((char) (step - DIRECTIVE), in);
            } else {
                in.require(step == ' ' ? in.skipSpaces() : in.skip((byte) step));
            }
            if (in.hasFailed()) {
                return INVALID;
            }
        }
        long micros = parts.timestamp(in);
        return timed ? in.result(micros) : in.withOptionalTime(micros);
    }

    /** What a pattern leaves out is taken from 1900-01-01T00:00. */
    private static final class Parts {
        private int year = 1900;
        private int month = 1;
        private int day = 1;
        private int dayOfYear;
        private char weekKind = ' ';
        private int week;
        private int weekday;
        private int hour;
        private int halfDay;
        private long micros;
        private ZoneId zone = ZoneOffset.UTC;

        void read(char directive, TimeCursor in) {
            switch (directive) {
                case 'Y', 'G' -> year = in.number(4, 4, 9999);
                case 'y' -> year = 1969 + (in.number(1, 2, 99) + 31) % 100;
                case 'm' -> month = in.number(1, 2, 12);
                case 'b' -> month = in.name(SHORT_MONTHS);
                case 'B' -> month = in.name(MONTHS);
                case 'd' -> day = in.number(1, 2, 31);
                case 'j' -> {
                    dayOfYear = in.number(1, 3, 366);
                    in.require(dayOfYear > 0);
                }
                case 'U', 'V', 'W' -> {
                    weekKind = directive;
                    week = in.number(1, 2, 53);
                }
                case 'a' -> weekday = in.name(SHORT_DAYS);
                case 'A' -> weekday = in.name(DAYS);
                case 'u', 'w' -> weekday = (in.number(1, 1, 7) + 6) % 7 + 1;
                case 'H' -> hour = in.number(1, 2, 23);
                case 'I' -> {
                    hour = in.number(1, 2, 12);
                    in.require(hour > 0);
                }
                case 'p' -> halfDay = in.name(HALF_DAYS);
                case 'M' -> micros += in.number(1, 2, 59) * 60L * SECOND;
                case 'S' -> micros += in.number(1, 2, 59) * SECOND;
                case 'f', 'g', 'n' -> micros += in.fraction();
                case 'z' -> micros -= in.offset();
                case 'Z' -> zone = in.zone();
                default -> throw new IllegalArgumentException("Unknown directive " + directive);
            }
        }

        long timestamp(TimeCursor in) {
            in.require(halfDay == 0 || hour <= 12);
            in.require(dayOfYear <= 365 || Year.isLeap(year));
            int hours = halfDay == 0 ? hour : hour % 12 + (halfDay - 1) * 12;
            long date = weekKind != ' '
                    ? dayInWeek(in)
                    : dayOfYear > 0 ? in.date(year, 1, 1) + (dayOfYear - 1) * DAY : in.date(year, month, day);
            return TimeCursor.inZone(date + hours * 3600L * SECOND + micros, zone);
        }

        /** Week 1 holds 4 January for {@code %V}, the first Sunday for {@code %U} and the first Monday for {@code %W}. */
        private long dayInWeek(TimeCursor in) {
            int firstWeekday = weekKind == 'U' ? 7 : 1;
            long anchor = in.date(year, 1, weekKind == 'V' ? 4 : 7) / DAY;
            long firstWeek = anchor - Math.floorMod(anchor + 4 - firstWeekday, 7);
            return (firstWeek + (week - 1) * 7L + (weekday == 0 ? 0 : Math.floorMod(weekday - firstWeekday, 7))) * DAY;
        }
    }
}
