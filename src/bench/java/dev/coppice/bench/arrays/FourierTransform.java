package dev.coppice.bench.arrays;

import static dev.coppice.bench.arrays.VendorLibrary.CUFFT;
import static dev.coppice.bench.arrays.VendorLibrary.FFTW;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** The forward transform of a square grid of complex doubles. */
final class FourierTransform implements ArrayProblem {
    private static final int FORWARD = -1;
    private static final int FFTW_ESTIMATE = 64;
    private static final int CUFFT_Z2Z = 0x69;

    private final int size;
    private final MemorySegment grid;

    FourierTransform(int size, Workspace space) {
        this.size = size;
        grid = space.random(2L * size * size, -1);
    }

    @Override
    public String name() {
        return "FFT, %,d x %,d, complex float64".formatted(size, size);
    }

    @Override
    public Solver onCpu(Workspace space) {
        MemorySegment spectrum = space.bytes(grid.byteSize());
        FFTW.call("fftw_init_threads");
        FFTW.call("fftw_plan_with_nthreads", Runtime.getRuntime().availableProcessors());
        long plan = FFTW.call("fftw_plan_dft_2d", size, size, grid, spectrum, FORWARD, FFTW_ESTIMATE);
        space.onClose(() -> FFTW.call("fftw_destroy_plan", plan));
        return new Solver("FFTW", () -> FFTW.call("fftw_execute", plan), () -> spectrum);
    }

    @Override
    public Solver onGpu(Gpu gpu, Workspace space) {
        DeviceMemory input = space.upload(gpu, grid);
        DeviceMemory spectrum = space.allocate(gpu, grid.byteSize());
        MemorySegment made = space.reference(0);
        CUFFT.check("cufftPlan2d", made, size, size, CUFFT_Z2Z);
        int plan = made.get(JAVA_INT, 0);
        space.onClose(() -> CUFFT.call("cufftDestroy", plan));
        return new Solver(
                "cuFFT",
                () -> CUFFT.check("cufftExecZ2Z", plan, input, spectrum, FORWARD),
                () -> space.download(gpu, spectrum));
    }

    /** Transforms the spectrum back at one point of the grid, to which every frequency adds. */
    @Override
    public double error(MemorySegment result) {
        int row = size / 3;
        int column = size - 1;
        double[] cosines = IntStream.range(0, size)
                .mapToDouble(i -> Math.cos(2 * Math.PI * i / size))
                .toArray();
        double[] sines = IntStream.range(0, size)
                .mapToDouble(i -> Math.sin(2 * Math.PI * i / size))
                .toArray();
        long points = (long) size * size;
        double[] point = new double[2];
        for (long i = 0; i < points; i++) {
            int turn = (int) ((i / size * row + i % size * column) % size);
            double real = result.getAtIndex(JAVA_DOUBLE, 2 * i) / points;
            double imaginary = result.getAtIndex(JAVA_DOUBLE, 2 * i + 1) / points;
            point[0] += real * cosines[turn] - imaginary * sines[turn];
            point[1] += real * sines[turn] + imaginary * cosines[turn];
        }
        long complexBytes = 2 * Double.BYTES;
        return ArrayProblem.difference(
                MemorySegment.ofArray(point), grid.asSlice(((long) row * size + column) * complexBytes, complexBytes));
    }
}
