package dev.coppice.service.catalog;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The search, the order and the page that are asked of a list. Each list has a key, which is a name or a number, and
 * which settles ties. A cursor holds the place of a page's last item, so no page skips or repeats an item that has not
 * changed.
 *
 * @param words in lower case, each of which an item must contain
 * @param since in milliseconds, inclusive
 * @param until exclusive
 * @param name the one key to find, in a list by name
 * @param sort the field to sort by, or null for the key
 */
public record ListQuery(
        List<String> words,
        long since,
        long until,
        @Nullable String name,
        @Nullable String sort,
        boolean descending,
        @Nullable String cursor,
        int limit) {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");
    private static final Pattern SORTED = Pattern.compile("(-?\\d{1,18})~(.+)");

    /** An item's place in the order. {@code value} is 0 if the list is sorted by its key. */
    record Place<K extends Comparable<K>>(long value, K key) implements Comparable<Place<K>> {
        @Override
        public int compareTo(Place<K> other) {
            return value != other.value ? Long.compare(value, other.value) : key.compareTo(other.key);
        }
    }

    public ListQuery named(@Nullable String exactly) {
        return new ListQuery(words, since, until, exactly, sort, descending, cursor, limit);
    }

    public boolean finds(String text) {
        return words.isEmpty() || words.stream().allMatch(text.toLowerCase(Locale.ROOT)::contains);
    }

    public boolean covers(Instant time) {
        return time.toEpochMilli() >= since && time.toEpochMilli() < until;
    }

    /** A page of items that are in memory, and filtered already. {@code sorts} has the value of each other field. */
    public <T> Page<T> pageByName(Stream<T> items, Function<T, String> key, Map<String, ToLongFunction<T>> sorts) {
        return page(items.filter(item -> name == null || name.equals(key.apply(item))), key, text -> text, sorts);
    }

    public <T> Page<T> pageByNumber(Stream<T> items, Function<T, Long> number) {
        return page(items, number, ListQuery::number, Map.of());
    }

    private <T, K extends Comparable<K>> Page<T> page(
            Stream<T> items, Function<T, K> key, Function<String, K> parser, Map<String, ToLongFunction<T>> sorts) {
        ToLongFunction<T> value = sort == null ? _ -> 0 : requireNonNull(sorts.get(sort));
        Comparator<Place<K>> order = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
        Optional<Place<K>> start = start(parser);
        List<Map.Entry<Place<K>, T>> all = items.map(
                        item -> Map.entry(new Place<>(value.applyAsLong(item), key.apply(item)), item))
                .toList();
        List<Map.Entry<Place<K>, T>> first = all.stream()
                .filter(item -> start.isEmpty() || order.compare(item.getKey(), start.get()) > 0)
                .sorted(Map.Entry.comparingByKey(order))
                .limit(limit + 1L)
                .toList();
        return Page.of(
                        first,
                        limit,
                        item -> cursor(item.getKey().value(), item.getKey().key()))
                .map(Map.Entry::getValue)
                .withTotal(all.size());
    }

    /** The place after which the page starts. */
    <K extends Comparable<K>> Optional<Place<K>> start(Function<String, K> parser) {
        if (cursor == null) {
            return Optional.empty();
        }
        Matcher parts = SORTED.matcher(cursor);
        if (parts.matches() != (sort != null)) {
            throw foreignCursor();
        }
        return Optional.of(
                sort == null
                        ? new Place<>(0, parser.apply(cursor))
                        : new Place<>(Long.parseLong(parts.group(1)), parser.apply(parts.group(2))));
    }

    String cursor(long value, Object key) {
        return sort == null ? key.toString() : value + "~" + key;
    }

    static Long number(String key) {
        if (!NUMBER.matcher(key).matches()) {
            throw foreignCursor();
        }
        return Long.valueOf(key);
    }

    private static CoppiceException foreignCursor() {
        return invalidRequest("'cursor' must be the 'next' of a page of this list, with the same 'sort'.");
    }
}
