package dev.coppice.bench.arrays;

import static dev.coppice.bench.arrays.VendorLibrary.CUBLAS;
import static dev.coppice.bench.arrays.VendorLibrary.OPENBLAS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** The sum of positive doubles, through BLAS's {@code asum}. Memory limits its speed. */
final class Sum implements ArrayProblem {
    private final int count;
    private final MemorySegment values;

    Sum(int count, Workspace space) {
        this.count = count;
        values = space.random(count, 0);
    }

    @Override
    public String name() {
        return "Sum of %,d, float64".formatted(count);
    }

    @Override
    public Solver onCpu(Workspace space) {
        MemorySegment sum = space.doubles(1);
        Object[] arguments = {space.reference(count), values, space.reference(1)};
        return new Solver(
                "OpenBLAS",
                () -> sum.set(JAVA_DOUBLE, 0, (double) OPENBLAS.call(JAVA_DOUBLE, "dasum_", arguments)),
                () -> sum);
    }

    @Override
    public Solver onGpu(Gpu gpu, Workspace space) {
        DeviceMemory input = space.upload(gpu, values);
        MemorySegment sum = space.doubles(1);
        long handle = space.handle(CUBLAS, "cublasCreate_v2", "cublasDestroy_v2");
        return new Solver("cuBLAS", () -> CUBLAS.check("cublasDasum_v2", handle, count, input, 1, sum), () -> sum);
    }

    /** Java's sum is a compensated one. */
    @Override
    public double error(MemorySegment result) {
        double expected = IntStream.range(0, count)
                .mapToDouble(i -> values.getAtIndex(JAVA_DOUBLE, i))
                .sum();
        return Math.abs(result.get(JAVA_DOUBLE, 0) / expected - 1);
    }
}
