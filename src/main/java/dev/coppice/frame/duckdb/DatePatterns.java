package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The spellings of a date beside ISO 8601, in order of preference. A set of them is a bit mask. */
final class DatePatterns {
    static final long ANY = -1;

    private static final List<String> USUAL = List.of(
            "%m/%d/%Y",
            "%d/%m/%Y",
            "%m-%d-%Y",
            "%d-%m-%Y",
            "%d.%m.%Y",
            "%m/%d/%y",
            "%d/%m/%y",
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%d-%b-%Y",
            "%d-%b-%y",
            "%d %b %Y",
            "%d %B %Y",
            "%b %d, %Y",
            "%B %d, %Y");

    private final @Nullable String given;
    private final List<String> patterns;

    DatePatterns(@Nullable String given) {
        this.given = given;
        this.patterns = Stream.concat(Stream.ofNullable(given), USUAL.stream()).toList();
    }

    void check(DuckDb db) {
        if (given != null) {
            try {
                db.execute("SELECT " + TextCasts.date("''", given));
            } catch (CoppiceException e) {
                throw new CoppiceException(
                        ErrorCode.INVALID_REQUEST,
                        "csv.dateFormat '%s' is not a strptime pattern such as %%d/%%m/%%Y.".formatted(given),
                        e);
            }
        }
    }

    boolean hasGiven() {
        return given != null;
    }

    /** SQL for the set that a text fits. The given pattern is tried on any text, the others where {@code likely}. */
    String fitting(String text, String likely) {
        String usual = IntStream.range(hasGiven() ? 1 : 0, patterns.size())
                .mapToObj(i -> bit(text, i))
                .collect(Collectors.joining(" + "));
        return "CASE WHEN %s THEN %s ELSE 0 END + %s".formatted(likely, usual, hasGiven() ? bit(text, 0) : "0");
    }

    private String bit(String text, int index) {
        return "CASE WHEN %s IS NULL THEN 0 ELSE %d END"
                .formatted(TextCasts.date(text, patterns.get(index)), 1L << index);
    }

    String first(long set) {
        return patterns.get(Long.numberOfTrailingZeros(set));
    }

    /** Whether the set's first pattern would be a guess between day first and month first. */
    boolean isAmbiguous(long set) {
        long rest = set & (set - 1);
        boolean chosen = hasGiven() && (set & 1) != 0;
        return !chosen
                && rest != 0
                && first(set).startsWith("%m")
                && first(rest).startsWith("%d");
    }
}
