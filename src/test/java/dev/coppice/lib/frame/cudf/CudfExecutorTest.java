package dev.coppice.lib.frame.cudf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rapids.cudf.Rmm;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.ExecutorConformance;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.storage.Storage;
import dev.coppice.testing.GpuTestBase;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class CudfExecutorTest extends GpuTestBase {
    @AfterEach
    void cudfHoldsNoMemory() {
        if (Gpu.whyUnavailable().isEmpty()) {
            assertThat(Rmm.getTotalBytesAllocated())
                    .as("bytes that cuDF still holds")
                    .isZero();
        }
    }

    @Nested
    class Conformance extends ExecutorConformance {
        @Override
        protected FrameExecutor open(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
            return new CudfExecutor(storage, settings, throwIfCancelled);
        }

        @Override
        protected void copy(long address, MemorySegment to) {
            Gpu.get().copyToHost(address, to);
        }

        @Override
        protected void fill(long address, MemorySegment from) {
            Gpu.get().copyToDevice(from, address);
            Gpu.get().synchronize();
        }

        @Override
        protected FrameSettings tight(FrameSettings usual) {
            double share = (double) (96 << 20) / Gpu.get().totalBytes();
            return new FrameSettings(64 << 20, usual.threads(), usual.scratchDir(), share);
        }

        @Test
        void ordinaryParquetIsDecodedOnTheDevice() {
            Snapshot snapshot = files.register(files.parquet("a.parquet", """
                    SELECT range AS i, range::SMALLINT AS small, range / 3 AS x, range::FLOAT AS f, 'n' || range AS s, range > 5 AS b,
                      make_timestamp(range) AS t, DATE '2020-01-01' + range::INT AS d, range::DECIMAL(20,2) AS money FROM range(5000)"""));
            assertThat(rows(snapshot))
                    .hasSize(5000)
                    .contains("6|6|2|6|n6|true|1970-01-01T00:00:00.000006|2020-01-07T00:00:00|6");
            assertThat(((CudfExecutor) executor).rowsDecodedOnHost()).isZero();
        }

        @Test
        void aFullDiskFailsTheWriteByName() {
            Snapshot snapshot = files.register(files.parquet("a.parquet", "SELECT range AS i FROM range(5000)"));
            Scan scan = scan(snapshot, List.of(), new Holdout.All());

            assertThatThrownBy(() -> executor.writeHeldOut(scan, Path.of("/dev/full")))
                    .hasMessage("Cannot write /dev/full: No space left on device. Check that its disk has room.");
        }

        @Test
        void duckDbTakesOverInTheMiddleOfARowGroup() {
            Snapshot snapshot = files.register(files.copy(
                    "a.parquet",
                    "SELECT CASE WHEN range < 499999 THEN range ELSE 10000000000000000 END::DECIMAL(18,0) AS x FROM range(500000)",
                    "FORMAT parquet, ROW_GROUP_SIZE 1000000"));
            tighten();
            List<String> rows = rows(snapshot);
            assertThat(rows).hasSize(500_000).endsWith("1e+16");
            assertThat(IntStream.range(0, 499_999)
                            .filter(i -> !rows.get(i).equals(String.valueOf(i)))
                            .count())
                    .isZero();
            assertThat(((CudfExecutor) executor).rowsDecodedOnHost()).isPositive();
        }
    }
}
