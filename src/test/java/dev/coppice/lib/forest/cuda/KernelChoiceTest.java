package dev.coppice.lib.forest.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KernelChoiceTest {
    private final Layout.Variant quickToStart = variant("quick to start");
    private final Layout.Variant quickARow = variant("quick a row");
    private final Layout.Variant slow = variant("slow");
    private final List<Layout.Variant> all = List.of(quickToStart, slow, quickARow);

    private static Layout.Variant variant(String name) {
        Layout layout = new Layout() {
            @Override
            public List<Variant> variants() {
                return List.of();
            }

            @Override
            public long bytes() {
                return 0;
            }

            @Override
            public void close() {}
        };
        return new Layout.Variant(name, layout, (_, _) -> {});
    }

    @Test
    void eachSizeOfBatchGetsItsFastestKernel() {
        KernelChoice choice = KernelChoice.choose(
                all,
                2048,
                1 << 19,
                (variant, rows) ->
                        variant.equals(quickARow) ? 100_000 + rows : (variant.equals(slow) ? 9L : 5L) * rows);

        assertThat(Stream.of(1, 16_384, 32_768, Integer.MAX_VALUE).map(choice::forRows))
                .containsExactly(quickToStart, quickToStart, quickARow, quickARow);
        assertThat(all.stream().filter(variant -> choice.uses(variant.layout())))
                .containsExactly(quickToStart, quickARow);
    }

    @Test
    void aHeavyForestIsNotTimedOnLargeBatches() {
        Set<Integer> timed = new TreeSet<>();
        KernelChoice.choose(all, 2048, 1 << 19, (_, rows) -> {
            timed.add(rows);
            return 1000L * rows;
        });

        assertThat(timed).containsExactly(2048, 4096, 8192);
    }
}
