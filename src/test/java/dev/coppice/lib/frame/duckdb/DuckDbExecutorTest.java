package dev.coppice.lib.frame.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.ExecutorConformance;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.PlainWindows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.sql.BlockSql;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.TablePlan;
import dev.coppice.lib.storage.Storage;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class DuckDbExecutorTest extends ExecutorConformance {
    @Override
    protected FrameExecutor open(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
        return new DuckDbExecutor(storage, settings, throwIfCancelled);
    }

    @Override
    @SuppressWarnings("restricted") // the block is open, and says how many rows it has
    protected void copy(long address, MemorySegment to) {
        to.copyFrom(MemorySegment.ofAddress(address).reinterpret(to.byteSize()));
    }

    @Override
    @SuppressWarnings("restricted") // the executor made room for every output
    protected void fill(long address, MemorySegment from) {
        MemorySegment.ofAddress(address).reinterpret(from.byteSize()).copyFrom(from);
    }

    @Override
    protected FrameSettings tight(FrameSettings usual) {
        return new FrameSettings(64 << 20, usual.threads(), usual.scratchDir(), usual.gpuMemoryShare());
    }

    @Test
    void aSpilledWindowGivesThePlainAnswerToTheLastBit() {
        try (DuckDb db = DuckDb.open(files.settings(), () -> {})) {
            for (int seed = 0; seed < SEEDS; seed++) {
                PlainWindows plain = new PlainWindows(seed, 60);
                Snapshot snapshot = files.register(files.parquet(plain.table(0, 60)));
                Step.WholeTable step =
                        (Step.WholeTable) Tables.steps(plain.step()).getFirst();
                var window =
                        (TableOperation.Window) new TablePlan(snapshot.schema(), List.of(), step, null, 0).operation();
                Parts blocks = new Parts();
                executor.tables().scatter(window, 0, scan(snapshot, List.of(), NONE), 1, null, blocks);
                Path file = files.path("spilled-" + seed + ".parquet");

                assertThat(DuckDbWindows.writeSpilled(db, window, BlockSql.read(db, blocks.files(), List.of()), file))
                        .isEqualTo(60);
                assertThat(rows(files.register(file)).stream().sorted())
                        .as("seed %d: %s", seed, plain.step())
                        .containsExactlyElementsOf(plain.expected());
            }
        }
    }
}
