package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The spellings of a date beside ISO 8601: the user's one, or the usual ones. A set of them is a bit mask. */
final class DatePatterns {
    static final long ANY = -1;

    /** In order of preference. */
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

    private final boolean given;
    private final List<String> patterns;

    DatePatterns(DuckDb db, @Nullable String given) {
        this.given = given != null;
        this.patterns = given == null ? USUAL : List.of(given);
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

    /** The set for a column whose values tell nothing. */
    long byDefault() {
        return given ? 1 : 0;
    }

    /** SQL for the set that a text fits. The usual patterns are tried only where {@code likely} holds. */
    String fitting(String text, String likely) {
        String bits = IntStream.range(0, patterns.size())
                .mapToObj(i -> "CASE WHEN %s IS NULL THEN 0 ELSE %d END"
                        .formatted(TextCasts.date(text, patterns.get(i)), 1L << i))
                .collect(Collectors.joining(" + "));
        return given ? bits : "CASE WHEN %s THEN %s ELSE 0 END".formatted(likely, bits);
    }

    String first(long set) {
        return patterns.get(Long.numberOfTrailingZeros(set));
    }

    /** Whether the set's first pattern would be a guess between day first and month first. */
    boolean isAmbiguous(long set) {
        long rest = set & (set - 1);
        return rest != 0 && first(set).startsWith("%m") && first(rest).startsWith("%d");
    }

    /** What is guessed when the set's first pattern is used. */
    Optional<String> doubt(long set) {
        if (isAmbiguous(set)) {
            return Optional.of(
                    "its values do not tell day from month, and are read month first, as %s. Set csv.dateFormat to choose, as in %s"
                            .formatted(first(set), first(set & (set - 1))));
        }
        return !given && first(set).endsWith("%y")
                ? Optional.of(
                        "its years have two digits, and it is read as %s, from 1969 to 2068. Set csv.dateFormat to choose"
                                .formatted(first(set)))
                : Optional.empty();
    }
}
