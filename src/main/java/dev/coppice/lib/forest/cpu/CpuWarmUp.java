package dev.coppice.lib.forest.cpu;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.JitWarmUp;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.SampleRows;
import dev.coppice.lib.forest.SyntheticForest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has the JIT compile the kernels. Until it has, vector code is ten to a hundred times slower. */
public final class CpuWarmUp {
    private static final int VARIANTS = 8;
    private static final int MIN_ROUNDS = 30;
    private static final int SMALL_CALLS = 40;

    /** A loop that is not compiled makes an object of every vector, so it allocates more than this in a round. */
    private static final long QUIET_BYTES = 4096;

    private CpuWarmUp() {}

    private record Case(List<Kernel> kernels, CpuForest either, Matrix rows, Matrix out) {
        static Case of(int variant) {
            Forest forest = SyntheticForest.of(variant);
            Matrix sample = SampleRows.of(forest, CpuForest.TILE_ROWS, variant);
            Precision precision = variant % 3 == 0 ? Precision.FLOAT64 : Precision.FLOAT32;
            Matrix rows = Matrix.allocate(precision, sample.rows(), sample.columns());
            sample.copyTo(rows);
            return new Case(
                    Stream.of(SliceKernel.of(forest), WalkKernel.of(forest), LevelKernel.of(forest))
                            .flatMap(Optional::stream)
                            .toList(),
                    new CpuForest(forest),
                    rows,
                    Matrix.allocate(precision, rows.rows(), forest.width(Output.VALUE)));
        }

        /** Returns the bytes that its large batches allocated. */
        long run() {
            for (int row = 0; row < SMALL_CALLS; row++) {
                either.predict(rows.slice(row, 1 + row % 2), Output.VALUE, out.slice(row, 1 + row % 2));
            }
            long before = JitWarmUp.allocatedBytes();
            for (Kernel kernel : kernels) {
                kernel.predict(rows, Output.VALUE, out);
            }
            return JitWarmUp.allocatedBytes() - before;
        }
    }

    /** Runs every kind of forest until no vector is an object, and says whether that came to pass in time. */
    public static boolean run(Duration timeout) {
        List<Case> cases = IntStream.range(0, VARIANTS).mapToObj(Case::of).toList();
        return JitWarmUp.await(
                timeout, round -> cases.stream().mapToLong(Case::run).sum() < QUIET_BYTES && round >= MIN_ROUNDS);
    }
}
