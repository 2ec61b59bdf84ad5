package dev.coppice.lib.xgboost;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class AllReduceTimerTest {
    @Test
    void aSumThatLacksOneWorkersPartIsAFault() {
        assertThatThrownBy(() -> AllReduceTimer.check(MemorySegment.ofArray(new long[] {6, 12, 9}), 3))
                .hasMessage("An all-reduce of 24 bytes gave a wrong sum: number 2 is 9, and should be 18.");
    }
}
