package dev.coppice.lib.forest.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.cuda.Nvrtc;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Agreement;
import dev.coppice.lib.forest.ChildJvm;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RandomForests;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.cuda.CudaAccelerator;
import dev.coppice.testing.GpuTestBase;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GpuEngineTest extends GpuTestBase {
    private static final ReferenceModel MODEL = ReferenceModel.named("xgb-softprob");

    @Test
    void rowsOnTheDeviceAreScoredThereOrToTheHost() {
        Forest forest = MODEL.forest();
        try (ForestRuntime runtime = new ForestRuntime();
                ForestEngine engine = runtime.load(forest, Placement.CUDA)) {
            for (int count : new int[] {0, 1, 200_000}) {
                Matrix rows = RandomForests.rows(forest, Precision.FLOAT32, count, 1);
                try (DeviceMemory input = Gpu.get().upload(rows.data())) {
                    Agreement.check(
                            forest,
                            (_, output, out) ->
                                    engine.predictOnDevice(input.address(), Precision.FLOAT32, count, output, out),
                            rows);
                    Agreement.check(forest, (_, output, out) -> viaDevice(engine, input, output, out), rows);
                }
            }
        }
    }

    private static void viaDevice(ForestEngine engine, DeviceMemory input, Output output, Matrix out) {
        Matrix floats = Matrix.allocate(Precision.FLOAT32, out.rows(), out.columns());
        try (DeviceMemory target = Gpu.get().allocate(floats.bytes())) {
            engine.predictOnDevice(input.address(), Precision.FLOAT32, out.rows(), output, target.address());
            Gpu.get().copyToHost(target.address(), floats.data());
        }
        floats.copyTo(out);
    }

    @Test
    void concurrentCallersGetTheirOwnRows() {
        Forest forest = MODEL.forest();
        try (ForestRuntime runtime = new ForestRuntime();
                ForestEngine engine = runtime.load(forest, Placement.CUDA)) {
            IntStream.range(0, 200).parallel().forEach(seed -> {
                int count = seed % 20 == 0 ? 60_000 + seed : 1 + seed * 5;
                Agreement.check(forest, engine::predict, RandomForests.rows(forest, Precision.FLOAT32, count, seed));
            });
            assertThat(engine.device()).isEqualTo(Placement.CUDA);
        }
    }

    /** With one GPU, two accelerators share it. */
    @Test
    void everyGpuOfAGroupScoresAndExplains() {
        Forest forest = new RandomForests.Case(RandomForests.shape("sixty features"), Library.XGBOOST, 1).forest();
        List<Supplier<Accelerator>> openers = Stream.of(Gpu.get(), Gpu.all().getLast())
                .<Supplier<Accelerator>>map(gpu -> () -> new CudaAccelerator(gpu))
                .toList();
        try (ForestRuntime runtime = new ForestRuntime(Optional::empty, () -> AcceleratorGroup.open(openers));
                ForestEngine engine = runtime.load(forest, Placement.CUDA);
                ForestEngine onCpu = runtime.load(forest, Placement.CPU)) {
            Matrix rows = RandomForests.rows(forest, Precision.FLOAT64, 40_001, 1);
            Agreement.check(forest, engine::predict, rows.slice(0, 3));
            Agreement.check(forest, engine::predict, rows);
            assertThat(Arrays.mismatch(engine.explain(rows.slice(0, 9000)), onCpu.explain(rows.slice(0, 9000))))
                    .isEqualTo(-1);
            assertThat(engine.device()).isEqualTo(Placement.CUDA);
        }
    }

    @Test
    void afterARealFaultTheCpuAnswers() throws IOException {
        assertThat(ChildJvm.run(Faulting.class, Map.of()))
                .containsSubsequence("before: READY CUDA", "after: DEGRADED CPU");
    }

    /** A kernel that traps spoils the context for the whole process. */
    static final class Faulting {
        private Faulting() {}

        public static void main(String[] args) {
            Forest forest = MODEL.forest();
            try (ForestRuntime runtime = new ForestRuntime();
                    ForestEngine engine = runtime.load(forest, Placement.CUDA)) {
                MODEL.check(forest, engine::predict);
                System.out.println("before: " + runtime.gpuStatus().state() + " " + engine.device());
                String source = "extern \"C\" __global__ void fail() { __trap(); }";
                byte[] cubin = Nvrtc.load().compile(source, Gpu.get().architecture(), List.of());
                try (GpuModule module = new GpuModule(Gpu.get(), cubin);
                        GpuStream stream = new GpuStream(Gpu.get())) {
                    stream.launch(module.kernel("fail"), 1, 1, 0);
                    assertThatThrownBy(stream::synchronize).isInstanceOf(CoppiceException.class);
                }
                MODEL.check(forest, engine::predict);
                System.out.println("after: " + runtime.gpuStatus().state() + " " + engine.device());
            }
        }
    }
}
