package dev.coppice.lib.xgboost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FoldRowsTest {
    private static final TrainingSetup SETUP = new TrainingSetup(
            List.of(new Feature("x", ColumnType.DOUBLE, null)),
            Map.of("objective", Objectives.BINARY),
            1,
            0,
            Device.CPU);

    /** A row's feature is its number. Every hundredth row is of the rare class, in step with the folds. */
    @TempDir
    Path scratch;

    private List<List<Float>> folds(int blockRows) {
        try (Arena arena = Arena.ofConfined();
                Collective alone = Collective.join(null, 0)) {
            MemorySegment numbers = arena.allocate(ValueLayout.JAVA_FLOAT, 2000);
            for (int row = 0; row < 1000; row++) {
                numbers.setAtIndex(ValueLayout.JAVA_FLOAT, row, row);
                numbers.setAtIndex(ValueLayout.JAVA_FLOAT, 1000 + row, row % 100 == 0 ? 1 : 0);
            }
            Blocks blocks = new Blocks() {
                @Override
                public int size() {
                    return 1000 / blockRows;
                }

                @Override
                public Block open(int index) {
                    long address = numbers.address() + 4L * index * blockRows;
                    return Block.borrowed(blockRows, address, SETUP.lanes(), address + 4000);
                }
            };
            try (FoldRows rows =
                    new FoldRows(new Folds.Deal(List.of(blocks), 5, 0, null), SETUP, scratch.toString(), alone)) {
                return IntStream.range(0, 5)
                        .mapToObj(fold -> {
                            try (Block block = rows.select(each -> each == fold).open(0)) {
                                float[] features = Floats.read(block.features(), block.rows(), Device.CPU);
                                return IntStream.range(0, features.length)
                                        .mapToObj(row -> features[row])
                                        .toList();
                            }
                        })
                        .toList();
            }
        }
    }

    @Test
    void everyFoldHasItsShareOfEachClassWhateverTheBlocks() {
        List<List<Float>> folds = folds(1000);

        assertThat(folds.stream().flatMap(List::stream)).doesNotHaveDuplicates().hasSize(1000);
        assertThat(folds)
                .allSatisfy(fold -> assertThat(fold)
                        .hasSize(200)
                        .filteredOn(row -> row % 100 == 0)
                        .hasSize(2));
        assertThat(folds(8)).isEqualTo(folds);
    }
}
