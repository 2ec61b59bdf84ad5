package dev.coppice.service.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListQueryTest {
    private record Item(String name, long size) {}

    private static Page<Item> page(List<Item> items, boolean descending, String cursor) {
        return new ListQuery(List.of(), Long.MIN_VALUE, Long.MAX_VALUE, null, "size", descending, cursor, 7)
                .pageByName(items.stream(), Item::name, Map.of("size", Item::size));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tiesAndDeletionsBetweenPagesNeitherSkipNorRepeat(boolean descending) {
        Random random = new Random(1);
        List<Item> all = IntStream.range(0, 100)
                .mapToObj(i -> new Item("n" + i, random.nextInt(-2, 3)))
                .toList();
        List<Item> left = new ArrayList<>(all);
        List<Item> seen = new ArrayList<>();
        String cursor = null;
        do {
            Page<Item> page = page(left, descending, cursor);
            seen.addAll(page.items());
            left.remove(page.items().getLast());
            cursor = page.next();
        } while (cursor != null);

        List<Item> sorted = all.stream()
                .sorted(Comparator.comparingLong(Item::size).thenComparing(Item::name))
                .toList();
        assertThat(seen).isEqualTo(descending ? sorted.reversed() : sorted);
    }
}
