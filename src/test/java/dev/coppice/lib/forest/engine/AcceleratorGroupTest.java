package dev.coppice.lib.forest.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Agreement;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RandomForests;
import dev.coppice.lib.forest.ReferenceModel;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class AcceleratorGroupTest {
    private final ReferenceModel model = ReferenceModel.named("xgb-softprob");
    private final Forest forest = model.forest();
    private final FakeAccelerator first = new FakeAccelerator();
    private final FakeAccelerator second = new FakeAccelerator();
    private final Accelerator group = AcceleratorGroup.open(List.of(() -> first, () -> second));

    @Test
    void idleGpusTakeTurns() {
        try (Accelerator.Resident resident = group.load(forest)) {
            model.check(forest, resident::predict);
        }

        assertThat(List.of(first.calls.get(), second.calls.get())).containsExactly(1, 1);
        assertThat(List.of(first.residents.get(), second.residents.get())).containsExactly(0, 0);
    }

    @Test
    void aLargeBatchIsDividedAmongThem() {
        Forest wide = new RandomForests.Case(RandomForests.shape("very wide"), Library.XGBOOST, 1).forest();
        try (Accelerator.Resident resident = group.load(wide)) {
            Matrix rows = RandomForests.rows(wide, Precision.FLOAT64, 111, 1);
            Agreement.checkMargins(wide, resident::predict, rows);
            assertThat(List.of(first.calls.get(), second.calls.get())).containsExactly(1, 1);

            second.failure = ErrorCode.DEVICE_FAULT;
            assertThatThrownBy(() -> Agreement.checkMargins(wide, resident::predict, rows))
                    .isInstanceOf(CoppiceException.class)
                    .hasMessageContaining("DEVICE_FAULT");
        }
    }

    @Test
    void aFullGpuIsLeftOut() {
        first.failure = ErrorCode.OUT_OF_MEMORY;
        try (Accelerator.Resident resident = group.load(forest)) {
            model.check(forest, resident::predict);

            assertThat(first.calls).hasValue(0);
            assertThatThrownBy(() -> resident.predictOnDevice(1, Precision.FLOAT32, 1, Output.VALUE, 2))
                    .hasMessage("The first GPU has no room for the model.");
        }
        second.failure = ErrorCode.OUT_OF_MEMORY;
        assertThatThrownBy(() -> group.load(forest)).hasMessageContaining("OUT_OF_MEMORY");
    }

    @Test
    void aFaultWhileLoadingLeavesNoCopyBehind() {
        second.failure = ErrorCode.DEVICE_FAULT;

        assertThatThrownBy(() -> group.load(forest)).hasMessageContaining("DEVICE_FAULT");
        assertThat(first.residents).hasValue(0);
    }

    @Test
    void aGpuThatDoesNotOpenIsLeftOut() {
        Supplier<Accelerator> broken = () -> {
            throw new CoppiceException(ErrorCode.DEVICE_FAULT, "It is busy.");
        };

        assertThat(AcceleratorGroup.open(List.of(broken, () -> second))).isSameAs(second);
        assertThatThrownBy(() -> AcceleratorGroup.open(List.of(broken, broken))).hasMessage("It is busy.");
    }
}
