package dev.coppice.executor.scoring;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Device;
import dev.coppice.testing.GpuTestBase;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;

class GpuExplainingScorerTest extends GpuTestBase {
    @Nested
    class OnTheDevice extends ExplainingScorerTest {
        private final List<DeviceMemory> held = new ArrayList<>();

        @AfterEach
        void free() {
            held.forEach(DeviceMemory::close);
        }

        @Override
        Device device() {
            return Device.CUDA;
        }

        @Override
        long place(MemorySegment content) {
            held.add(Gpu.get().upload(content));
            return held.getLast().address();
        }

        @Override
        Matrix fetch(Matrix placed) {
            return ModelScorer.onHost(placed);
        }
    }
}
