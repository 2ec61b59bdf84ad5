package dev.coppice.lib.forest.engine;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.Scorer;
import dev.coppice.lib.forest.TreeShap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A device that answers by the plain walk, until it is told to fail. */
final class FakeAccelerator implements Accelerator {
    final AtomicInteger calls = new AtomicInteger();
    final AtomicInteger residents = new AtomicInteger();
    volatile @Nullable ErrorCode failure;
    volatile boolean closed;

    @Override
    public String name() {
        return "a fake GPU";
    }

    private void failIfTold() {
        ErrorCode code = failure;
        if (code != null) {
            throw new CoppiceException(code, "The GPU answered with " + code);
        }
    }

    @Override
    public Resident load(Forest forest) {
        failIfTold();
        residents.incrementAndGet();
        return new Resident() {
            @Override
            public void predict(Matrix rows, Output output, Matrix out) {
                calls.incrementAndGet();
                out.data().fill((byte) -1); // a fault may leave anything behind
                failIfTold();
                if (rows.rows() < 10_000) { // the warm-up's large batch is not read
                    Scorer.plain(forest).predict(rows, output, out);
                }
            }

            @Override
            public void predictOnDevice(long rowsAddress, Precision precision, int rows, Output output, long out) {
                failIfTold();
            }

            @Override
            public void predictOnDevice(long rowsAddress, Precision precision, Output output, Matrix out) {
                failIfTold();
            }

            @Override
            public boolean explain(TreeShap shap, Matrix rows, Matrix out) {
                out.data().fill((byte) -1);
                failIfTold();
                return false;
            }

            @Override
            public long bytes() {
                return 1000;
            }

            @Override
            public void close() {
                residents.decrementAndGet();
            }
        };
    }

    @Override
    public Resident load(Function<Gpu, Resident> upload) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
        closed = true;
    }
}
