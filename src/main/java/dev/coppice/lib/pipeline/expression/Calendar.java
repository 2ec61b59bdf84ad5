package dev.coppice.lib.pipeline.expression;

import static dev.coppice.lib.pipeline.expression.Op.ADD_LONG;
import static dev.coppice.lib.pipeline.expression.Op.DIVIDE_LONG;
import static dev.coppice.lib.pipeline.expression.Op.MULTIPLY_LONG;
import static dev.coppice.lib.pipeline.expression.Op.REMAINDER_LONG;

import dev.coppice.lib.table.ColumnType;
import java.util.Locale;

/**
 * The fields of a timestamp, in integer arithmetic: the libraries' own calendars differ in their range and before
 * year 1. Dates follow Neri and Schneider's method, in which a year starts on 1 March.
 */
final class Calendar {
    private static final long SECOND = 1_000_000;
    private static final long MINUTE = 60 * SECOND;
    private static final long HOUR = 60 * MINUTE;
    private static final long DAY = 24 * HOUR;
    private static final long DAYS_IN_400_YEARS = 146_097;

    /** Days are counted from 1 March of this many years before year 0, a Wednesday, so that none is negative. */
    private static final long YEARS_BEFORE_ZERO = 400_000;

    private static final long DAYS_BEFORE_1970 = YEARS_BEFORE_ZERO / 400 * DAYS_IN_400_YEARS + 719_468;

    /** Some 285,000 years. A time within it can be moved by years and not overflow. */
    private static final long MAX_TIME = 9_000_000_000_000_000_000L;

    private Calendar() {}

    /** The time, or missing if it is too far off to compute with. */
    static Expr inRange(Graph g, Expr time) {
        Expr least = g.literal(ColumnType.TIMESTAMP, -MAX_TIME);
        return g.where(g.between(time, least, g.literal(ColumnType.TIMESTAMP, MAX_TIME)), time);
    }

    static Expr floorDivide(Graph g, Expr value, long divisor) {
        Expr minusOneIfBelow = g.longs(Op.SHIFT_RIGHT, g.longs(REMAINDER_LONG, value, divisor), 63);
        return g.longs(ADD_LONG, g.longs(DIVIDE_LONG, value, divisor), minusOneIfBelow);
    }

    static Expr second(Graph g, Expr time) {
        return g.longs(DIVIDE_LONG, g.longs(REMAINDER_LONG, timeOfDay(g, time), MINUTE), SECOND);
    }

    static Expr minute(Graph g, Expr time) {
        return g.longs(DIVIDE_LONG, g.longs(REMAINDER_LONG, timeOfDay(g, time), HOUR), MINUTE);
    }

    static Expr hour(Graph g, Expr time) {
        return g.longs(DIVIDE_LONG, timeOfDay(g, time), HOUR);
    }

    static Expr isoDayOfWeek(Graph g, Expr time) {
        Expr sinceAMonday = g.longs(ADD_LONG, floorDivide(g, time, DAY), DAYS_BEFORE_1970 + 2);
        return g.longs(ADD_LONG, g.longs(REMAINDER_LONG, sinceAMonday, 7), 1);
    }

    static Expr day(Graph g, Expr time) {
        return g.longs(ADD_LONG, g.longs(DIVIDE_LONG, g.longs(REMAINDER_LONG, fifthDays(g, time), 153), 5), 1);
    }

    static Expr month(Graph g, Expr time) {
        Expr sinceJanuary = g.longs(ADD_LONG, monthsSinceMarch(g, time), 2);
        return g.longs(ADD_LONG, g.longs(REMAINDER_LONG, sinceJanuary, 12), 1);
    }

    static Expr year(Graph g, Expr time) {
        Expr centuries = g.longs(DIVIDE_LONG, quarterDays(g, time), DAYS_IN_400_YEARS);
        Expr years = g.longs(DIVIDE_LONG, quarterDaysOfCentury(g, time), 1461);
        Expr pastDecember = g.call(Op.TO_LONG, ColumnType.INTEGER, g.less(g.of(9), monthsSinceMarch(g, time)));
        Expr start = scaled(g, centuries, 100, -YEARS_BEFORE_ZERO);
        return g.longs(ADD_LONG, start, g.longs(ADD_LONG, years, pastDecember));
    }

    static Expr quarter(Graph g, Expr time) {
        return g.longs(DIVIDE_LONG, g.longs(ADD_LONG, month(g, time), 2), 3);
    }

    static Expr dayOfYear(Graph g, Expr time) {
        Expr sinceMarch = daysSinceMarch(g, time);
        Expr year = year(g, time);
        Expr leap = g.or(g.and(divides(g, 4, year), g.not(divides(g, 100, year))), divides(g, 400, year));
        return g.choose(
                g.less(sinceMarch, g.of(306)),
                g.longs(ADD_LONG, sinceMarch, g.choose(leap, g.of(61), g.of(60))),
                g.longs(ADD_LONG, sinceMarch, -305));
    }

    /** A week of ISO 8601 belongs to the year of its Thursday. */
    static Expr isoWeek(Graph g, Expr time) {
        return g.longs(DIVIDE_LONG, g.longs(ADD_LONG, dayOfYear(g, thursday(g, time)), 6), 7);
    }

    static Expr isoYear(Graph g, Expr time) {
        return year(g, thursday(g, time));
    }

    /** The start of the unit that holds the time. */
    static Expr truncate(Graph g, String unit, Expr given) {
        Expr time = inRange(g, given);
        return switch (unit.toLowerCase(Locale.ROOT)) {
            case "second" -> multiple(g, floorDivide(g, time, SECOND), SECOND);
            case "minute" -> multiple(g, floorDivide(g, time, MINUTE), MINUTE);
            case "hour" -> multiple(g, floorDivide(g, time, HOUR), HOUR);
            case "day" -> multiple(g, floorDivide(g, time, DAY), DAY);
            case "week" -> firstDay(g, time, isoDayOfWeek(g, time));
            case "month" -> firstDay(g, time, day(g, time));
            case "quarter" -> firstDay(g, time, dayOfQuarter(g, time));
            case "year" -> firstDay(g, time, dayOfYear(g, time));
            default ->
                throw new ExpressionException("date_trunc has no unit '" + unit
                        + "'. Use year, quarter, month, week, day, hour, minute or second.");
        };
    }

    /** The start of a period, of which the time is on this day, counted from 1. */
    private static Expr firstDay(Graph g, Expr time, Expr day) {
        return multiple(g, g.longs(ADD_LONG, floorDivide(g, time, DAY), scaled(g, day, -1, 1)), DAY);
    }

    private static Expr multiple(Graph g, Expr count, long unit) {
        return g.call(MULTIPLY_LONG, ColumnType.TIMESTAMP, count, g.of(unit));
    }

    /** April, July and October start 31, 122 and 214 days after 1 March. */
    private static Expr dayOfQuarter(Graph g, Expr time) {
        Expr quarter = quarter(g, time);
        Expr before = g.choose(
                g.equal(quarter, g.of(2)), g.of(-30), g.choose(g.equal(quarter, g.of(3)), g.of(-121), g.of(-213)));
        return g.choose(
                g.equal(quarter, g.of(1)), dayOfYear(g, time), g.longs(ADD_LONG, daysSinceMarch(g, time), before));
    }

    private static Expr thursday(Graph g, Expr given) {
        Expr time = inRange(g, given);
        return g.longs(ADD_LONG, time, scaled(g, isoDayOfWeek(g, time), -DAY, 4 * DAY));
    }

    private static Expr divides(Graph g, long divisor, Expr value) {
        return g.equal(g.longs(REMAINDER_LONG, value, divisor), g.of(0));
    }

    private static Expr timeOfDay(Graph g, Expr time) {
        return g.longs(REMAINDER_LONG, g.longs(ADD_LONG, g.longs(REMAINDER_LONG, time, DAY), DAY), DAY);
    }

    private static Expr quarterDays(Graph g, Expr time) {
        return scaled(g, floorDivide(g, time, DAY), 4, 4 * DAYS_BEFORE_1970 + 3);
    }

    private static Expr quarterDaysOfCentury(Graph g, Expr time) {
        return scaled(
                g, g.longs(DIVIDE_LONG, g.longs(REMAINDER_LONG, quarterDays(g, time), DAYS_IN_400_YEARS), 4), 4, 3);
    }

    private static Expr daysSinceMarch(Graph g, Expr time) {
        return g.longs(DIVIDE_LONG, g.longs(REMAINDER_LONG, quarterDaysOfCentury(g, time), 1461), 4);
    }

    private static Expr fifthDays(Graph g, Expr time) {
        return scaled(g, daysSinceMarch(g, time), 5, 2);
    }

    private static Expr monthsSinceMarch(Graph g, Expr time) {
        return g.longs(DIVIDE_LONG, fifthDays(g, time), 153);
    }

    private static Expr scaled(Graph g, Expr value, long factor, long offset) {
        return g.longs(ADD_LONG, g.longs(MULTIPLY_LONG, value, factor), offset);
    }
}
