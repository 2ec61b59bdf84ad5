package dev.coppice.lib.forest.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Agreement;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RandomForests;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.engine.GpuStatus.State;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ForestRuntimeTest {
    private final ReferenceModel model = ReferenceModel.named("xgb-softprob");
    private final Forest forest = model.forest();
    private final FakeAccelerator gpu = new FakeAccelerator();
    private final ForestRuntime runtime = new ForestRuntime(Optional::empty, () -> gpu);

    @Test
    void afterAFaultEveryModelIsAnsweredOnTheCpu() {
        ForestEngine engine = runtime.load(forest, Placement.CUDA);
        ForestEngine other = runtime.load(forest, Placement.CUDA);
        assertThat(runtime.gpuStatus()).isEqualTo(new GpuStatus(State.READY, "a fake GPU"));
        assertThat(engine.device()).isEqualTo(Placement.CUDA);

        gpu.failure = ErrorCode.DEVICE_FAULT;
        gpu.calls.set(0);
        model.check(forest, engine::predict);
        model.check(forest, other::predict);

        assertThat(gpu.calls).hasValue(1);
        assertThat(runtime.gpuStatus()).isEqualTo(new GpuStatus(State.DEGRADED, "The GPU answered with DEVICE_FAULT"));
        assertThat(other.device()).isEqualTo(Placement.CPU);
        assertThat(runtime.load(forest, Placement.AUTO).device()).isEqualTo(Placement.CPU);
        assertThatThrownBy(() -> engine.predictOnDevice(1, Precision.FLOAT32, 1, Output.VALUE, 2))
                .isInstanceOfSatisfying(
                        CoppiceException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DEVICE_FAULT))
                .hasMessageStartingWith("Cannot use a GPU: The GPU answered with DEVICE_FAULT.");
    }

    @Test
    void linearLeavesNeverReachTheGpu() {
        ReferenceModel linear = ReferenceModel.named("linear-classes");
        Forest trees = linear.forest();
        runtime.warmUp();
        gpu.calls.set(0);
        for (Placement placement : Placement.values()) {
            try (ForestEngine engine = runtime.load(trees, placement)) {
                linear.check(trees, engine::predict);
                Agreement.checkMargins(trees, engine::predict, RandomForests.rows(trees, Precision.FLOAT32, 1300, 1));
                assertThat(engine.device()).isEqualTo(Placement.CPU);
                assertThat(engine.takesDeviceRows()).isFalse();
                assertThat(gpu.residents).hasValue(0);
                assertThatThrownBy(() -> engine.explain(linear.rows(trees)))
                        .hasMessageStartingWith("Cannot explain this model: its leaves are linear models");
            }
        }
        assertThat(gpu.calls).hasValue(0);
    }

    @Test
    void rowsWhoseCodesMustBeExactPassThroughTheHost() {
        try (ForestEngine exact =
                        runtime.load(ReferenceModel.named("onnx-lgb-categories").forest(), Placement.CUDA);
                ForestEngine plain =
                        runtime.load(ReferenceModel.named("skl-columns").forest(), Placement.CUDA)) {
            assertThat(exact.device()).isEqualTo(Placement.CUDA);
            assertThat(exact.takesDeviceRows()).isFalse();
            assertThatThrownBy(() -> exact.predictOnDevice(1, Precision.FLOAT32, 1, Output.VALUE, 2))
                    .hasMessage("This predictor takes its rows from the host");
            assertThat(plain.takesDeviceRows()).isTrue();
        }
    }

    @Test
    void withoutNvrtcTheCpuAnswersAndTheStatusSaysWhy() {
        ForestRuntime broken = new ForestRuntime(Optional::empty, () -> {
            throw new CoppiceException(ErrorCode.DEVICE_UNAVAILABLE, "NVRTC was not found.");
        });
        model.check(forest, broken.load(forest, Placement.AUTO)::predict);
        assertThat(broken.gpuStatus()).isEqualTo(new GpuStatus(State.DEGRADED, "NVRTC was not found."));
        assertThatThrownBy(() -> broken.load(forest, Placement.CUDA))
                .hasMessage("Cannot use a GPU: NVRTC was not found. Set the device to auto or cpu.");
    }

    @Test
    void aHostWithoutAGpuIsNotDegraded() {
        ForestRuntime bare = new ForestRuntime(() -> Optional.of("no driver"), () -> gpu);
        model.check(forest, bare.load(forest, Placement.AUTO)::predict);
        assertThat(bare.gpuStatus()).isEqualTo(new GpuStatus(State.ABSENT, "no driver"));
    }

    @Test
    void aFullGpuIsNoFault() {
        runtime.warmUp();
        gpu.failure = ErrorCode.OUT_OF_MEMORY;
        assertThat(runtime.load(forest, Placement.AUTO).deviceBytes()).isZero();
        assertThatThrownBy(() -> runtime.load(forest, Placement.CUDA)).hasMessageContaining("OUT_OF_MEMORY");
        assertThat(runtime.gpuStatus().state()).isEqualTo(State.READY);
    }

    @Test
    void aModelForTheCpuLeavesTheGpuAlone() {
        ForestEngine engine = runtime.load(forest, Placement.CPU);
        model.check(forest, engine::predict);
        assertThat(gpu.calls).hasValue(0);
        assertThatThrownBy(() -> engine.predictOnDevice(1, Precision.FLOAT32, 1, Output.VALUE, 2))
                .hasMessageContaining("the model is not on it");
    }

    @Test
    void closingFreesTheDeviceAndEnginesGoOnAnswering() {
        ForestEngine first = runtime.load(forest, Placement.CUDA);
        ForestEngine second = runtime.load(forest, Placement.CUDA);
        first.close();
        assertThat(gpu.residents).hasValue(1);
        runtime.close();
        assertThat(gpu.residents).hasValue(0);
        assertThat(gpu.closed).isTrue();
        model.check(forest, first::predict);
        model.check(forest, second::predict);
    }

    @Test
    void concurrentCallersGetTheirOwnRowsWhateverTheSize() {
        ForestEngine engine = runtime.load(forest, Placement.CPU);
        IntStream.of(1, 7, 300, 513, 5000, 30_001)
                .parallel()
                .forEach(rows -> Agreement.check(
                        forest, engine::predict, RandomForests.rows(forest, Precision.FLOAT32, rows, rows)));
    }

    @Test
    void theCpuExplainsWhatTheGpuCannot() {
        ForestEngine engine = runtime.load(forest, Placement.CUDA);
        model.assertMatches("contribs.csv", engine.explain(model.rows(forest)), 1e-4);

        gpu.failure = ErrorCode.DEVICE_FAULT;
        model.assertMatches("contribs.csv", engine.explain(model.rows(forest)), 1e-4);
        assertThat(runtime.gpuStatus().state()).isEqualTo(State.DEGRADED);
    }

    @Test
    void explainsEachRow() {
        model.assertMatches("contribs.csv", runtime.load(forest, Placement.CPU).explain(model.rows(forest)), 1e-4);
    }
}
