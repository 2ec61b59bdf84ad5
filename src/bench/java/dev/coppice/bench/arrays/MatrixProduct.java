package dev.coppice.bench.arrays;

import static dev.coppice.bench.arrays.VendorLibrary.CUBLAS;
import static dev.coppice.bench.arrays.VendorLibrary.OPENBLAS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.function.LongToDoubleFunction;

/** The product of two square matrices in column order, through BLAS's {@code gemm}. */
final class MatrixProduct implements ArrayProblem {
    private final int size;
    private final boolean single;
    private final MemorySegment left;
    private final MemorySegment right;

    MatrixProduct(int size, int valueBytes, Workspace space) {
        this.size = size;
        single = valueBytes == Float.BYTES;
        MemorySegment both = narrowed(space.random(2L * size * size, -1), space);
        left = both.asSlice(0, both.byteSize() / 2);
        right = both.asSlice(both.byteSize() / 2);
    }

    @Override
    public String name() {
        return "Matrix product, %,d x %,d, %s".formatted(size, size, single ? "float32" : "float64");
    }

    @Override
    public Solver onCpu(Workspace space) {
        MemorySegment product = space.bytes(left.byteSize());
        MemorySegment plain = space.reference('N');
        MemorySegment n = space.reference(size);
        Object[] arguments = {plain, plain, n, n, n, scalar(1, space), left, n, right, n, scalar(0, space), product, n};
        return new Solver(
                "OpenBLAS",
                () -> OPENBLAS.call(single ? "sgemm_" : "dgemm_", arguments),
                () -> widened(product, space));
    }

    @Override
    public Solver onGpu(Gpu gpu, Workspace space) {
        DeviceMemory a = space.upload(gpu, left);
        DeviceMemory b = space.upload(gpu, right);
        DeviceMemory product = space.allocate(gpu, left.byteSize());
        long handle = space.handle(CUBLAS, "cublasCreate_v2", "cublasDestroy_v2");
        int n = size;
        Object[] arguments = {handle, 0, 0, n, n, n, scalar(1, space), a, n, b, n, scalar(0, space), product, n};
        return new Solver(
                "cuBLAS",
                () -> CUBLAS.check(single ? "cublasSgemm_v2" : "cublasDgemm_v2", arguments),
                () -> widened(space.download(gpu, product), space));
    }

    /** Freivalds' check, which covers every element: (AB)v must be A(Bv). */
    @Override
    public double error(MemorySegment result) {
        double[] vector = new SplittableRandom(1).doubles(size, 1, 2).toArray();
        double[] expected = times(i -> value(left, i), times(i -> value(right, i), vector));
        double[] found = times(i -> result.getAtIndex(JAVA_DOUBLE, i), vector);
        return ArrayProblem.difference(MemorySegment.ofArray(found), MemorySegment.ofArray(expected));
    }

    @Override
    public double tolerance() {
        return single ? 5e-5 : ArrayProblem.super.tolerance();
    }

    private double[] times(LongToDoubleFunction matrix, double[] vector) {
        double[] product = new double[size];
        for (int column = 0; column < size; column++) {
            for (int row = 0; row < size; row++) {
                product[row] += matrix.applyAsDouble((long) column * size + row) * vector[column];
            }
        }
        return product;
    }

    private double value(MemorySegment values, long index) {
        return single ? values.getAtIndex(JAVA_FLOAT, index) : values.getAtIndex(JAVA_DOUBLE, index);
    }

    private MemorySegment scalar(double value, Workspace space) {
        return narrowed(space.doubles(1).copyFrom(MemorySegment.ofArray(new double[] {value})), space);
    }

    private MemorySegment narrowed(MemorySegment doubles, Workspace space) {
        if (!single) {
            return doubles;
        }
        MemorySegment floats = space.bytes(doubles.byteSize() / 2);
        for (long i = 0; i < doubles.byteSize() / Double.BYTES; i++) {
            floats.setAtIndex(JAVA_FLOAT, i, (float) doubles.getAtIndex(JAVA_DOUBLE, i));
        }
        return floats;
    }

    private MemorySegment widened(MemorySegment values, Workspace space) {
        MemorySegment doubles = space.doubles((long) size * size);
        for (long i = 0; i < (long) size * size; i++) {
            doubles.setAtIndex(JAVA_DOUBLE, i, value(values, i));
        }
        return doubles;
    }
}
