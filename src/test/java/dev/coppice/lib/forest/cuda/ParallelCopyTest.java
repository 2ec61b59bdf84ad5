package dev.coppice.lib.forest.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelCopyTest {
    private static final int ROWS = 100_003;

    private final ParallelCopy copier = new ParallelCopy();
    private final Matrix source =
            Matrix.of(IntStream.range(0, 3 * ROWS).asDoubleStream().toArray(), ROWS, 3);

    @Test
    void copiesThatAreUnderWayTogetherAllArrive() {
        try (Arena confined = Arena.ofConfined()) {
            List<Matrix> targets = List.of(
                    Matrix.allocate(Precision.FLOAT64, ROWS, 3),
                    Matrix.allocate(Precision.FLOAT32, ROWS, 3),
                    new Matrix(confined.allocate(source.bytes()), Precision.FLOAT64, ROWS, 3));
            targets.stream()
                    .map(target -> copier.start(source, target))
                    .toList()
                    .reversed()
                    .forEach(ParallelCopy.Copy::finish);

            for (Matrix target : targets) {
                Matrix back = Matrix.allocate(Precision.FLOAT64, ROWS, 3);
                target.copyTo(back);
                assertThat(back.data().mismatch(source.data())).isEqualTo(-1);
            }
        }
    }

    @Test
    void aFailureReachesTheCaller() {
        Matrix closed;
        try (Arena shared = Arena.ofShared()) {
            closed = new Matrix(shared.allocate(source.bytes()), Precision.FLOAT64, ROWS, 3);
        }

        assertThatThrownBy(copier.start(source, closed)::finish).isInstanceOf(IllegalStateException.class);
    }
}
