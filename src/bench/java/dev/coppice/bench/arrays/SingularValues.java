package dev.coppice.bench.arrays;

import static dev.coppice.bench.arrays.VendorLibrary.CUSOLVER;
import static dev.coppice.bench.arrays.VendorLibrary.OPENBLAS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** The singular values of a tall matrix, through LAPACK's {@code gesvd}. It overwrites its input, so a run starts with a copy. */
final class SingularValues implements ArrayProblem {
    private static final char NO_VECTORS = 'N';

    private final int rows;
    private final int columns;
    private final MemorySegment matrix;

    SingularValues(int rows, Workspace space) {
        this.rows = rows;
        columns = Math.ceilDiv(rows, 4);
        matrix = space.random((long) rows * columns, -1);
    }

    @Override
    public String name() {
        return "SVD, values of %,d x %,d, float64".formatted(rows, columns);
    }

    @Override
    public Solver onCpu(Workspace space) {
        MemorySegment copy = space.bytes(matrix.byteSize());
        MemorySegment values = space.doubles(columns);
        MemorySegment no = space.reference(NO_VECTORS);
        MemorySegment m = space.reference(rows);
        MemorySegment n = space.reference(columns);
        MemorySegment info = space.reference(0);
        BiConsumer<MemorySegment, Integer> gesvd = (work, length) -> OPENBLAS.call(
                "dgesvd_", no, no, m, n, copy, m, values, 0, m, 0, n, work, space.reference(length), info, 1, 1);
        // With a length of -1 it says how much room it wants.
        MemorySegment wanted = space.doubles(1);
        gesvd.accept(wanted, -1);
        int length = (int) wanted.get(JAVA_DOUBLE, 0);
        MemorySegment work = space.doubles(length);
        return new Solver(
                "OpenBLAS",
                () -> {
                    copy.copyFrom(matrix);
                    gesvd.accept(work, length);
                },
                () -> converged(info, values));
    }

    @Override
    public Solver onGpu(Gpu gpu, Workspace space) {
        DeviceMemory input = space.upload(gpu, matrix);
        DeviceMemory copy = space.allocate(gpu, matrix.byteSize());
        DeviceMemory values = space.allocate(gpu, (long) columns * Double.BYTES);
        DeviceMemory info = space.allocate(gpu, Integer.BYTES);
        long handle = space.handle(CUSOLVER, "cusolverDnCreate", "cusolverDnDestroy");
        MemorySegment wanted = space.reference(0);
        CUSOLVER.check("cusolverDnDgesvd_bufferSize", handle, rows, columns, wanted);
        int length = wanted.get(JAVA_INT, 0);
        DeviceMemory work = space.allocate(gpu, (long) length * Double.BYTES);
        Object[] arguments = {
            handle,
            NO_VECTORS,
            NO_VECTORS,
            rows,
            columns,
            copy,
            rows,
            values,
            0,
            rows,
            0,
            columns,
            work,
            length,
            0,
            info
        };
        GpuStream stream = GpuStream.legacyDefault(gpu);
        return new Solver(
                "cuSOLVER",
                () -> {
                    stream.copy(copy.address(), input.address(), input.bytes());
                    CUSOLVER.check("cusolverDnDgesvd", arguments);
                },
                () -> converged(space.download(gpu, info), space.download(gpu, values)));
    }

    private static MemorySegment converged(MemorySegment info, MemorySegment values) {
        if (info.get(JAVA_INT, 0) != 0) {
            throw new CoppiceException(ErrorCode.DEVICE_FAULT, "gesvd ended with info " + info.get(JAVA_INT, 0));
        }
        return values;
    }

    /** The squares of the singular values add up to those of the elements. */
    @Override
    public double error(MemorySegment result) {
        return Math.abs(squares(result) / squares(matrix) - 1);
    }

    private static double squares(MemorySegment values) {
        return LongStream.range(0, values.byteSize() / Double.BYTES)
                .mapToDouble(i -> Math.pow(values.getAtIndex(JAVA_DOUBLE, i), 2))
                .sum();
    }
}
