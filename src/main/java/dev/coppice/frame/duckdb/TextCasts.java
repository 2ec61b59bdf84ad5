package dev.coppice.frame.duckdb;

import dev.coppice.table.ColumnType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * SQL that reads text as a type, and gives NULL rather than another value. DuckDB's own casts round {@code 1.5} to an
 * integer, read {@code 1_0} and {@code 0x1F} as numbers, and drop a timestamp's offset.
 */
final class TextCasts {
    static final String DECIMAL_COMMA = ",";

    /** What a column that is not text takes as missing, in lower case. */
    static final List<String> MISSING =
            List.of("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "\\n", "?");

    private static final List<String> TIMES =
            List.of("", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p");

    private TextCasts() {}

    /**
     * @param form a date's pattern, or {@link #DECIMAL_COMMA}
     * @param declared whether the user asked for this type, so that a code's leading zeros or last digits may go
     */
    static String cast(String text, ColumnType type, @Nullable String form, boolean declared) {
        String number = DECIMAL_COMMA.equals(form) ? "translate(" + text + ", ',.', '.,')" : text;
        return switch (type) {
            case STRING -> "nullif(" + strip(text) + ", '')";
            case INTEGER -> integer(number, declared);
            case DOUBLE -> real(number, declared);
            case BOOLEAN -> bool(text, declared);
            case TIMESTAMP -> form == null ? iso(text) : "coalesce(%s, %s)".formatted(date(text, form), iso(text));
            case UNSUPPORTED -> throw new IllegalArgumentException("Nothing is read as unsupported");
        };
    }

    /** Whether {@code value}, the cast of {@code text}, has lost it. */
    static String failed(String text, String value, ColumnType type) {
        String lost = "(%s IS NULL AND %s IS NOT NULL AND NOT %s)".formatted(value, text, isMissing(text));
        return type == ColumnType.DOUBLE
                ? "(%s OR (isinf(%s) AND NOT contains(lower(%s), 'inf')))".formatted(lost, value, text)
                : lost;
    }

    static String isMissing(String text) {
        String words = MISSING.stream().map(DuckDb::literal).collect(Collectors.joining(", "));
        return "list_contains([%s], lower(trim(%s)))".formatted(words, text);
    }

    /** Most values have no padding, and {@code trim} decodes and copies each. */
    static String strip(String text) {
        return "CASE WHEN prefix(%1$s, ' ') OR suffix(%1$s, ' ') THEN trim(%1$s) ELSE %1$s END".formatted(text);
    }

    /** Drops the marks from a number whose digits they group in threes. */
    static String ungroup(String text, String mark) {
        if (mark.isEmpty()) {
            return text;
        }
        String marks = mark.matches("\\h") ? "[ \u00a0\u202f]" : "[" + mark + "]";
        return "CASE WHEN regexp_full_match(%1$s, %2$s) THEN regexp_replace(%1$s, %3$s, '', 'g') ELSE %1$s END"
                .formatted(
                        text,
                        DuckDb.literal(" *[+-]?[1-9]\\d{0,2}(" + marks + "\\d{3})+([" + (mark.equals(".") ? "" : ".")
                                + (mark.equals(",") ? "" : ",") + "]\\d*)? *"),
                        DuckDb.literal(marks));
    }

    private static String integer(String text, boolean declared) {
        String digits = declared ? "\\d+" : "(0|[1-9]\\d*)";
        return ("CASE WHEN CAST(TRY_CAST(%1$s AS BIGINT) AS VARCHAR) = %1$s"
                        + " OR regexp_full_match(%1$s, '\\s*[+-]?%2$s(\\.0*)?\\s*') THEN TRY_CAST(%1$s AS BIGINT) END")
                .formatted(text, digits);
    }

    /** A leading zero marks a code, and a whole number of 16 digits or more may be an id that a double would round. */
    private static String real(String text, boolean declared) {
        String exact = """
                CASE WHEN %1$s >= '00' AND %1$s < '0:' THEN FALSE
                WHEN strlen(%1$s) < 16 OR contains(%1$s, '.') THEN TRUE
                ELSE NOT regexp_full_match(%1$s, '\\s*[+-]?\\d+\\s*')
                  OR TRY_CAST(TRY_CAST(%1$s AS DOUBLE) AS HUGEINT) = TRY_CAST(%1$s AS HUGEINT) END""".formatted(text);
        return "CASE WHEN NOT contains(%1$s, '_') AND %2$s THEN TRY_CAST(%1$s AS DOUBLE) END"
                .formatted(text, declared ? "TRUE" : exact);
    }

    private static String bool(String text, boolean declared) {
        return "CASE WHEN list_contains([%2$s], lower(%1$s)) THEN TRUE WHEN list_contains([%3$s], lower(%1$s)) THEN FALSE END"
                .formatted(
                        strip(text),
                        declared ? "'true', 't', 'yes', 'y', '1'" : "'true'",
                        declared ? "'false', 'f', 'no', 'n', '0'" : "'false'");
    }

    /** Only a value that may have a zone takes the slow way through the calendar library, which needs seconds. */
    static String iso(String text) {
        return """
                CASE WHEN strlen(%1$s) = 19 AND %1$s LIKE '____-__-_____:__:__'
                  OR regexp_full_match(%1$s, '\\d{4}[-/]\\d\\d?[-/]\\d\\d?([ T][\\d:.]+|[ T]\\d+:\\d+:[\\d.]+Z)?')
                THEN TRY_CAST(%1$s AS TIMESTAMP)
                WHEN regexp_full_match(%1$s, '\\d{4}-\\d\\d-\\d\\d[ T][\\d:.]+(Z| ?[+-][\\d:]+| UTC| GMT| \\w+/[\\w/+-]+)')
                THEN CAST(TRY_CAST(regexp_replace(regexp_replace(%1$s, ' ([+-])', '\\1'),
                  '^(.{11}\\d\\d:\\d\\d)([^:])', '\\1:00\\2') AS TIMESTAMPTZ) AS TIMESTAMP) END""".formatted(text);
    }

    /** A date in this pattern, with or without a time of day. {@code %Y} alone would take 20 as the year 20. */
    static String date(String text, String pattern) {
        Stream<String> times = pattern.matches("(?s).*%-?[HIcTX].*") ? Stream.of("") : TIMES.stream();
        String patterns = times.map(time -> DuckDb.literal(pattern + time)).collect(Collectors.joining(", "));
        return "CASE WHEN regexp_matches(%1$s, '%3$s') THEN CAST(try_strptime(%1$s, [%2$s]) AS TIMESTAMP) END"
                .formatted(text, patterns, pattern.contains("%Y") ? "(^|[^.\\d]|\\.\\d\\d?\\.)\\d{4}" : "\\d");
    }
}
