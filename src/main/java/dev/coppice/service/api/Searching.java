package dev.coppice.service.api;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import dev.coppice.lib.error.Checks;
import dev.coppice.service.catalog.ListQuery;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The query parameters of the lists that can be searched and sorted. */
public final class Searching {
    private static final int MAX_SEARCH = 200;
    private static final int MAX_WORDS = 8;

    @RestQuery
    @Parameter(description = "Words that an item must all contain, in any case")
    @Nullable
    String q;

    @RestQuery
    @Parameter(description = "Only items from this date (UTC) or time on, as in 2026-01-31 or 2026-01-31T12:00:00Z")
    @Nullable
    String since;

    @RestQuery
    @Parameter(description = "Only items from before this date or time")
    @Nullable
    String until;

    /**
     * Checks these parameters, with the page and the order.
     *
     * @param sort as the request gives it
     * @param usual the default order, which is by the list's key, as in {@code name} or {@code -createdAt}
     * @param others the other fields that the list can be sorted by
     */
    public ListQuery query(Paging paging, @Nullable String sort, String usual, String... others) {
        String key = usual.replace("-", "");
        String order = requireNonNullElse(sort, usual);
        String field = order.startsWith("-") ? order.substring(1) : order;
        Checks.that(
                field.equals(key) || List.of(others).contains(field),
                "'sort' must be %s, with a minus before it for descending order."
                        .formatted(
                                Stream.concat(Stream.of(key), Stream.of(others)).collect(Collectors.joining(" or "))));
        String search = requireNonNullElse(q, "");
        List<String> words = Splitter.on(' ').omitEmptyStrings().splitToList(search.toLowerCase(Locale.ROOT));
        Checks.that(
                search.length() <= MAX_SEARCH && words.size() <= MAX_WORDS,
                "'q' may have %d words and %d characters.".formatted(MAX_WORDS, MAX_SEARCH));
        return new ListQuery(
                words,
                since == null ? Long.MIN_VALUE : millis(since, "since"),
                until == null ? Long.MAX_VALUE : millis(until, "until"),
                null,
                field.equals(key) ? null : field,
                order.startsWith("-"),
                paging.cursor,
                paging.limit());
    }

    /** The values of a parameter that takes several, with commas between them. None if it is not given. */
    public static List<String> values(@Nullable String text) {
        return text == null
                ? List.of()
                : Splitter.on(',').splitToStream(text).distinct().toList();
    }

    /** Those of {@code choices} that such a parameter names, by their texts in lower case. */
    public static <T> List<T> choices(@Nullable String text, String name, T[] choices) {
        Map<String, T> byText = new LinkedHashMap<>();
        Stream.of(choices).forEach(choice -> byText.put(choice.toString().toLowerCase(Locale.ROOT), choice));
        return values(text).stream()
                .map(value -> requireNonNull(byText.get(
                        QueryParameters.choice(value, name, byText.keySet().toArray(String[]::new)))))
                .toList();
    }

    private static long millis(String text, String name) {
        try {
            // An unescaped plus in an offset arrives as a space.
            return (text.contains("T")
                            ? OffsetDateTime.parse(text.replace(' ', '+'))
                            : LocalDate.parse(text).atStartOfDay().atOffset(ZoneOffset.UTC))
                    .toInstant()
                    .toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw invalidRequest(
                    "'%s' must be a date or a time with its zone, as in 2026-01-31 or 2026-01-31T12:00:00Z."
                            .formatted(name));
        }
    }
}
