package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jspecify.annotations.Nullable;

/** Runs a {@link ListQuery} in the database. It finds a page's keys first, so that only that page's documents are read. */
final class SqlList {
    private record Found(long value, Object key) {}

    private final String from;
    private final String key;
    private final boolean numbered;
    private final ListQuery query;
    private final StringBuilder where = new StringBuilder(" WHERE 1 = 1");
    private final List<Object> values = new ArrayList<>();

    private SqlList(String from, String key, boolean numbered, ListQuery query) {
        this.from = from;
        this.key = key;
        this.numbered = numbered;
        this.query = query;
    }

    static SqlList byName(String from, String key, ListQuery query) {
        return new SqlList(from, key, false, query).whereIfGiven(key + " = ?", query.name());
    }

    static SqlList byNumber(String from, String key, ListQuery query) {
        return new SqlList(from, key, true, query);
    }

    SqlList where(String condition, Object... arguments) {
        where.append(" AND ").append(condition);
        values.addAll(List.of(arguments));
        return this;
    }

    SqlList whereIfGiven(String condition, @Nullable Object argument) {
        return argument == null ? this : where(condition, argument);
    }

    /** No choice at all matches every row. */
    SqlList whereIn(String column, List<?> choices) {
        return choices.isEmpty()
                ? this
                : where(
                        column + in(choices.size()),
                        choices.stream().map(Object::toString).toArray());
    }

    SqlList during(String column) {
        return query.since() == Long.MIN_VALUE && query.until() == Long.MAX_VALUE
                ? this
                : where(column + " >= ? AND " + column + " < ?", query.since(), query.until());
    }

    SqlList search(String text) {
        query.words().forEach(word -> where("lower(" + text + ") LIKE ? ESCAPE '!'", containing(word)));
        return this;
    }

    /** The pattern of {@code LIKE ? ESCAPE '!'} for texts that contain this one. */
    static String containing(String word) {
        return "%" + word.replaceAll("[!%_]", "!$0") + "%";
    }

    static String in(int count) {
        return " IN (" + String.join(", ", Collections.nCopies(count, "?")) + ")";
    }

    /**
     * @param sorts the expression of each field but the key, which is a whole number and never null
     * @param select gives the rows that {@code mapper} reads, with the key among their columns
     */
    <T> Page<T> page(Handle handle, Map<String, String> sorts, String select, RowMapper<T> mapper) {
        long total = handle.select("SELECT count(*) FROM " + from + where, values.toArray())
                .mapTo(long.class)
                .one();
        Page<Found> found = keys(handle, query.sort() == null ? null : requireNonNull(sorts.get(query.sort())));
        Object[] keys = found.items().stream().map(Found::key).toArray();
        String column = key.substring(key.indexOf('.') + 1);
        Map<Object, T> items = keys.length == 0
                ? Map.of()
                : handle.select(select + " WHERE " + key + in(keys.length), keys)
                        .map((row, context) -> Map.entry(key(row, row.findColumn(column)), mapper.map(row, context)))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        // An item may have been deleted between the two queries.
        return new Page<>(
                Stream.of(keys)
                        .flatMap(each -> Stream.ofNullable(items.get(each)))
                        .toList(),
                found.next(),
                total);
    }

    private Page<Found> keys(Handle handle, @Nullable String value) {
        Optional<? extends ListQuery.Place<?>> start =
                numbered ? query.start(ListQuery::number) : query.<String>start(text -> text);
        String beyond = query.descending() ? " < " : " > ";
        String direction = query.descending() ? " DESC" : "";
        start.ifPresent(place -> {
            if (value == null) {
                where(key + beyond + "?", place.key());
            } else {
                where("(" + value + ", " + key + ")" + beyond + "(?, ?)", place.value(), place.key());
            }
        });
        String sql = "SELECT %s, %s FROM %s%s ORDER BY %s%s LIMIT %d"
                .formatted(
                        requireNonNullElse(value, "0"),
                        key,
                        from,
                        where,
                        value == null ? "" : value + direction + ", ",
                        key + direction,
                        query.limit() + 1);
        List<Found> found = handle.select(sql, values.toArray())
                .map((row, _) -> new Found(row.getLong(1), key(row, 2)))
                .list();
        return Page.of(found, query.limit(), last -> query.cursor(last.value(), last.key()));
    }

    private Object key(ResultSet row, int column) throws SQLException {
        return numbered ? (Object) row.getLong(column) : row.getString(column);
    }
}
