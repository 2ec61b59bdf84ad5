package dev.coppice.lib.pipeline.table;

import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.TIMESTAMP;

import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.table.WindowFrame.Unit;
import dev.coppice.lib.table.ColumnType;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the frame clause of SQL, as it stands between the parentheses of {@code OVER}. */
final class FrameParser {
    static final int MAX_ROWS = 1_000_000_000;
    private static final long MAX_RANGE = 1_000_000_000_000_000_000L;

    private static final String BOUND =
            "(CURRENT ROW|(?:UNBOUNDED|(?:INTERVAL )?\\d{1,30}(?: [A-Z]+)?) (?:PRECEDING|FOLLOWING))";
    private static final Pattern FRAME = Pattern.compile(
            "(ROWS|GROUPS|RANGE) (?:BETWEEN " + BOUND + " AND " + BOUND + "|" + BOUND + ")(?: EXCLUDE (.+))?");
    private static final Map<String, Long> MICROSECONDS = Map.of(
            "MICROSECOND", 1L,
            "MILLISECOND", TimeUnit.MILLISECONDS.toMicros(1),
            "SECOND", TimeUnit.SECONDS.toMicros(1),
            "MINUTE", TimeUnit.MINUTES.toMicros(1),
            "HOUR", TimeUnit.HOURS.toMicros(1),
            "DAY", TimeUnit.DAYS.toMicros(1),
            "WEEK", TimeUnit.DAYS.toMicros(7));

    private final Unit unit;
    private final List<ColumnType> order;

    private FrameParser(Unit unit, List<ColumnType> order) {
        this.unit = unit;
        this.order = order;
    }

    /** {@code order} has the types of the step's {@code orderBy}. */
    static WindowFrame parse(String text, List<ColumnType> order) {
        Matcher parts = FRAME.matcher(
                text.replace('\'', ' ').strip().replaceAll("\\s+", " ").toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new ExpressionException("OVER takes only a frame, such as (ROWS 2 PRECEDING) or"
                    + " (RANGE BETWEEN INTERVAL '7 days' PRECEDING AND CURRENT ROW)."
                    + " The key and the order are the step's 'keys' and 'orderBy'.");
        }
        boolean between = parts.group(4) == null;
        return new FrameParser(Unit.valueOf(parts.group(1)), order)
                .frame(parts.group(between ? 2 : 4), between ? parts.group(3) : "CURRENT ROW", parts.group(5));
    }

    private WindowFrame frame(String start, String end, @Nullable String excluded) {
        Long from = distance(start);
        Long to = distance(end);
        if (start.equals("UNBOUNDED FOLLOWING")
                || end.equals("UNBOUNDED PRECEDING")
                || (from != null && to != null && from > to)) {
            throw new ExpressionException(
                    "the frame ends before it starts. Write it as BETWEEN its start AND its end.");
        }
        boolean startsHere = from != null && from == 0;
        boolean endsHere = to != null && to == 0;
        // Without a distance, a range only tells ties from other rows, which it can do in any order.
        Unit counted =
                unit == Unit.RANGE && (from == null || startsHere) && (to == null || endsHere) ? Unit.GROUPS : unit;
        if (excluded != null) {
            String allowed = unit == Unit.ROWS ? "CURRENT ROW" : "GROUP";
            if (!excluded.equals(allowed) || startsHere == endsHere) {
                throw new ExpressionException(
                        "a frame of %s can only EXCLUDE %s, and only if one of its ends is CURRENT ROW."
                                .formatted(unit, allowed));
            }
            if (startsHere) {
                from = 1L;
            } else {
                to = -1L;
            }
        }
        return new WindowFrame(counted, from, to, unit == Unit.RANGE && (from != null || to != null));
    }

    private @Nullable Long distance(String bound) {
        if (bound.startsWith("UNBOUNDED")) {
            return null;
        }
        if (bound.equals("CURRENT ROW")) {
            return 0L;
        }
        List<String> words = List.of(bound.replace("INTERVAL ", "").split(" "));
        BigInteger size = new BigInteger(words.getFirst())
                .multiply(BigInteger.valueOf(scale(words.size() == 3 ? words.get(1) : null)));
        if (size.compareTo(BigInteger.valueOf(unit == Unit.RANGE ? MAX_RANGE : MAX_ROWS)) > 0) {
            throw new ExpressionException(bound + " is too far. Use UNBOUNDED.");
        }
        return bound.endsWith("PRECEDING") ? -size.longValue() : size.longValue();
    }

    private long scale(@Nullable String timeUnit) {
        boolean timed = unit == Unit.RANGE && order.equals(List.of(TIMESTAMP));
        if (unit == Unit.RANGE && !timed && !order.equals(List.of(INTEGER))) {
            throw new ExpressionException(
                    "a RANGE with a distance needs one column in 'orderBy', a timestamp or an integer. Cast it, or use ROWS.");
        }
        if (!timed) {
            if (timeUnit != null) {
                throw new ExpressionException("a length of time needs RANGE, and a timestamp in 'orderBy'.");
            }
            return 1;
        }
        Long micros = timeUnit == null ? null : MICROSECONDS.get(timeUnit.replaceFirst("S$", ""));
        if (micros == null) {
            throw new ExpressionException(
                    "a distance in time is in microseconds, milliseconds, seconds, minutes, hours,"
                            + " days or weeks, as in INTERVAL '30 days'.");
        }
        return micros;
    }
}
