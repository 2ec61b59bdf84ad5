package dev.coppice.lib.xgboost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.BlockLayout;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RandomForestTest {
    private static final int ROWS = 200;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aForestThatResumesFromACheckpointIsTheOneThatWasNotInterrupted(int classes) {
        Map<String, Object> params = new LinkedHashMap<>(Map.of("trees", 8, "max_depth", 3, "subsample", 0.632));
        params.putAll(
                classes == 2
                        ? Map.of("objective", Objectives.BINARY)
                        : Map.of("objective", Objectives.MULTICLASS, "num_class", classes));
        TrainingSetup setup =
                new TrainingSetup(List.of(new Feature("x", ColumnType.DOUBLE, null)), params, 4, 0, Device.CPU);
        List<Checkpoint> checkpoints = new ArrayList<>();
        Trainer.Listener keeper = new Trainer.Listener() {
            @Override
            public void throwIfCancelled() {}

            @Override
            public void mayKeep(Supplier<Checkpoint> checkpoint) {
                checkpoints.add(checkpoint.get());
            }
        };

        try (Arena arena = Arena.ofShared();
                Collective alone = Collective.join(null, 0);
                BinnedRows rows = new BinnedRows(
                        noise(classes, arena),
                        null,
                        ROWS,
                        setup,
                        new MemoryBudget(1, 1 << 30, scratch.toString()),
                        alone)) {
            Checkpoint whole =
                    new Trainer(setup, OutputSpec.plain(List.of("y"), null), alone, keeper).advance(rows, null);
            Checkpoint resumed = new Trainer(setup, OutputSpec.plain(List.of("y"), null), alone, () -> {})
                    .advance(rows, checkpoints.get(1));

            assertThat(resumed.model()).isEqualTo(whole.model());
        }
    }

    private static Blocks noise(int classes, Arena arena) {
        Random random = new Random(1);
        MemorySegment floats = arena.allocate(ValueLayout.JAVA_FLOAT, 2 * ROWS);
        for (int i = 0; i < 2 * ROWS; i++) {
            floats.setAtIndex(ValueLayout.JAVA_FLOAT, i, i < ROWS ? random.nextFloat() : random.nextInt(classes));
        }
        return new Blocks() {
            @Override
            public int size() {
                return 1;
            }

            @Override
            public Block open(int index) {
                return new BlockLayout(1, List.of(SideColumn.LABEL), ROWS).at(floats.address(), ROWS, () -> {});
            }
        };
    }
}
