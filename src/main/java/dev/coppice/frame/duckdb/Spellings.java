package dev.coppice.frame.duckdb;

import dev.coppice.table.ColumnType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How the values of one column of text are spelt. They are sorted by the casts that will read them, because the
 * sniffer's types promise less: it looks at a sample, and calls {@code 1e5} or a 20-digit id a double.
 */
final class Spellings {
    enum Kind {
        /** {@code NA} and the like. */
        MISSING,
        INTEGER,
        /** Fits 64 bits, but perhaps not a double. */
        LONG_INTEGER,
        /** Has leading zeros, or more digits than 64 bits hold. */
        CODE,
        /** {@code 1e5}. */
        CODE_OR_DOUBLE,
        DOUBLE,
        /** {@code 1.234}. */
        POINT_OR_GROUPED,
        DECIMAL_COMMA,
        /** {@code 1,234}. */
        COMMA_OR_GROUPED,
        /** With a currency, a unit, a percent sign or grouped digits. */
        FORMATTED,
        BOOLEAN,
        ISO_TIME,
        /** Has the shape of a date; the patterns tell whether it is one. */
        DATE,
        TEXT
    }

    /** The values of one kind, and the first of them. */
    record Seen(Kind kind, long count, long row, String example, long datePatterns) {}

    private final Map<Kind, Seen> seen = new EnumMap<>(Kind.class);

    /** {@code query} gives each value's {@code place} among the columns, its {@code row} and its {@code cell}. */
    static List<Spellings> of(DuckDb db, String query, int columns, String thousands, DatePatterns dates) {
        String sql = """
                SELECT place, kind, count(*), min(row), arg_min(cell, row),
                  bit_and(CAST(CASE WHEN kind = 'ISO_TIME' THEN -1 ELSE %s END AS BIGINT))
                FROM (SELECT *, CASE
                  WHEN CAST(TRY_CAST(n AS BIGINT) AS VARCHAR) = n AND strlen(n) < 16 THEN 'INTEGER'
                  WHEN NOT regexp_matches(n, '\\d') THEN CASE WHEN %s THEN 'MISSING'
                    WHEN regexp_full_match(n, '(?i)true|false') THEN 'BOOLEAN'
                    WHEN regexp_full_match(n, '(?i)[+-]?inf(inity)?') THEN 'DOUBLE' ELSE 'TEXT' END
                  WHEN TRY_CAST(n AS DOUBLE) IS NOT NULL AND NOT contains(n, '_') THEN CASE
                    WHEN regexp_matches(n, '^[+-]?0\\d') OR isinf(TRY_CAST(n AS DOUBLE)) THEN 'CODE'
                    WHEN contains(n, '.') THEN CASE WHEN regexp_full_match(n, '[+-]?[1-9]\\d{0,2}\\.\\d{3}')
                      THEN 'POINT_OR_GROUPED' ELSE 'DOUBLE' END
                    WHEN regexp_full_match(n, '\\d+[eE]\\d+') THEN 'CODE_OR_DOUBLE'
                    WHEN regexp_matches(n, '[eE]') THEN 'DOUBLE'
                    WHEN TRY_CAST(n AS BIGINT) IS NULL THEN 'CODE'
                    WHEN strlen(n) < 16 OR %s IS NOT NULL THEN 'INTEGER' ELSE 'LONG_INTEGER' END
                  WHEN %s IS NOT NULL THEN 'ISO_TIME'
                  WHEN regexp_full_match(n, '[+-]?[1-9]\\d{0,2},\\d{3}') THEN 'COMMA_OR_GROUPED'
                  WHEN regexp_full_match(n, '[+-]?(0|[1-9]\\d*)?,\\d+([eE][+-]?\\d+)?') THEN 'DECIMAL_COMMA'
                  WHEN regexp_matches(n, '^(\\d{1,4}[-/. ](\\d\\d?|[A-Za-z]{3,9})[-/. ]|[A-Za-z]{3,9} \\d\\d?, )\\d{1,4}([ T]|$)') THEN 'DATE'
                  WHEN regexp_full_match(n, '[-+(\u2212]?\\p{Sc}?\\pZ?-?\\d{1,9}([,.''\u2019\\pZ]\\d{3})*([.,]\\d+)?\\pZ?[%%\\p{Sc})-]?')
                    OR regexp_full_match(n, '-?\\d+([.,]\\d+ ?| )[\\pL°/]{1,5}') THEN 'FORMATTED'
                  ELSE 'TEXT' END AS kind
                  FROM (SELECT *, %s AS n FROM (SELECT place, row, %s AS cell FROM (%s)) WHERE cell <> ''))
                GROUP BY place, kind""".formatted(
                        dates.fitting("cell", "kind = 'DATE'"),
                        TextCasts.isMissing("n"),
                        TextCasts.cast("n", ColumnType.DOUBLE, null, false),
                        TextCasts.iso("n"),
                        TextCasts.ungroup("cell", thousands),
                        TextCasts.strip("cell"),
                        query);
        List<Spellings> all = new ArrayList<>();
        for (int i = 0; i < columns; i++) {
            all.add(new Spellings());
        }
        db.list(
                        sql,
                        row -> Map.entry(
                                row.getInt(1),
                                new Seen(
                                        Kind.valueOf(row.getString(2)),
                                        row.getLong(3),
                                        row.getLong(4),
                                        row.getString(5),
                                        row.getLong(6))))
                .forEach(entry ->
                        all.get(entry.getKey()).seen.put(entry.getValue().kind(), entry.getValue()));
        return all;
    }

    boolean has(Kind kind) {
        return seen.containsKey(kind);
    }

    Optional<Seen> find(Kind kind) {
        return Optional.ofNullable(seen.get(kind));
    }

    /** All but the missing. */
    Collection<Seen> values() {
        return seen.values().stream()
                .filter(each -> each.kind() != Kind.MISSING)
                .toList();
    }

    /** The earliest value that is neither missing nor of one of these kinds. */
    Optional<Seen> firstOutside(Set<Kind> kinds) {
        return values().stream().filter(each -> !kinds.contains(each.kind())).min(Comparator.comparingLong(Seen::row));
    }

    boolean allOf(Set<Kind> kinds) {
        return firstOutside(kinds).isEmpty();
    }

    boolean mostOf(Set<Kind> kinds) {
        return values().stream()
                        .mapToLong(each -> kinds.contains(each.kind()) ? each.count() : -each.count())
                        .sum()
                > 0;
    }
}
