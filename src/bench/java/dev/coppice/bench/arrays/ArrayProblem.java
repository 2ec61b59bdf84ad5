package dev.coppice.bench.arrays;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.coppice.lib.cuda.Gpu;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** A computation on seeded arrays that each device can do, and a check of its result that uses neither's library. */
public interface ArrayProblem {
    /**
     * A problem that is set up on one device, with its input in that device's memory.
     *
     * @param run computes the result anew; on a GPU it may only queue that
     * @param result gives it as doubles in host memory, once it is complete
     */
    record Solver(String library, Runnable run, Supplier<MemorySegment> result) {}

    /** Makers of all the problems, on matrices of about {@code size} rows. */
    static List<Function<Workspace, ArrayProblem>> all(int size) {
        return List.of(
                space -> new MatrixProduct(size, Float.BYTES, space),
                space -> new MatrixProduct(size, Double.BYTES, space),
                space -> new FourierTransform(size, space),
                space -> new SingularValues(size, space),
                space -> new Sum(4 * size * size, space),
                space -> new Stencil(2 * size, space));
    }

    String name();

    Solver onCpu(Workspace space);

    Solver onGpu(Gpu gpu, Workspace space);

    /** How far a result is from what plain loops compute of it, relative to its size. */
    double error(MemorySegment result);

    /** The most that rounding explains, of {@link #error} and of {@link #difference}. */
    default double tolerance() {
        return 1e-10;
    }

    /** The greatest difference between two results, relative to the greatest value. It is NaN if any value is. */
    static double difference(MemorySegment result, MemorySegment expected) {
        double difference = 0;
        double greatest = 0;
        for (long i = 0; i < expected.byteSize() / Double.BYTES; i++) {
            double value = expected.getAtIndex(JAVA_DOUBLE, i);
            difference = Math.max(difference, Math.abs(result.getAtIndex(JAVA_DOUBLE, i) - value));
            greatest = Math.max(greatest, Math.abs(value));
        }
        return difference / greatest;
    }
}
