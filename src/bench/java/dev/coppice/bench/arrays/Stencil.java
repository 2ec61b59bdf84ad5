package dev.coppice.bench.arrays;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.cuda.Nvrtc;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Steps of diffusion on a square grid that wraps around: each cell becomes the mean of itself and its four neighbours. The
 * libraries of the other problems have no stencil, so this is a kernel that NVRTC compiles, and a loop on all cores.
 */
final class Stencil implements ArrayProblem {
    private static final int STEPS = 10;
    private static final int THREADS = 256;
    private static final String KERNEL = """
            extern "C" __global__ void diffuse(const double* from, double* to, int size) {
              const double* own = from + (long long) blockIdx.x * size;
              const double* above = from + (long long) ((blockIdx.x + size - 1) % size) * size;
              const double* below = from + (long long) ((blockIdx.x + 1) % size) * size;
              for (int x = threadIdx.x; x < size; x += blockDim.x) {
                double sides = own[x == 0 ? size - 1 : x - 1] + own[x == size - 1 ? 0 : x + 1];
                to[(long long) blockIdx.x * size + x] = 0.2 * (own[x] + above[x] + below[x] + sides);
              }
            }""";

    private final int size;
    private final MemorySegment grid;

    Stencil(int size, Workspace space) {
        this.size = size;
        grid = space.random((long) size * size, 0);
    }

    @Override
    public String name() {
        return "Stencil, %d steps of 5 points on %,d x %,d, float64".formatted(STEPS, size, size);
    }

    @Override
    public Solver onCpu(Workspace space) {
        List<MemorySegment> turns = List.of(space.bytes(grid.byteSize()), space.bytes(grid.byteSize()));
        Runnable run = () -> {
            for (int step = 0; step < STEPS; step++) {
                MemorySegment from = step == 0 ? grid : turns.get((step - 1) % 2);
                MemorySegment to = turns.get(step % 2);
                IntStream.range(0, size).parallel().forEach(row -> diffuse(from, to, row));
            }
        };
        return new Solver("Java loops", run, () -> turns.get((STEPS - 1) % 2));
    }

    private void diffuse(MemorySegment from, MemorySegment to, int row) {
        MemorySegment own = row(from, row);
        MemorySegment above = row(from, row + size - 1);
        MemorySegment below = row(from, row + 1);
        MemorySegment target = row(to, row);
        for (int x = 0; x < size; x++) {
            double sides = cell(own, x == 0 ? size - 1 : x - 1) + cell(own, x == size - 1 ? 0 : x + 1);
            target.setAtIndex(JAVA_DOUBLE, x, 0.2 * (cell(own, x) + cell(above, x) + cell(below, x) + sides));
        }
    }

    private MemorySegment row(MemorySegment cells, int row) {
        long bytes = (long) size * Double.BYTES;
        return cells.asSlice(row % size * bytes, bytes);
    }

    private static double cell(MemorySegment cells, long index) {
        return cells.getAtIndex(JAVA_DOUBLE, index);
    }

    @Override
    public Solver onGpu(Gpu gpu, Workspace space) {
        DeviceMemory input = space.upload(gpu, grid);
        List<DeviceMemory> turns = List.of(space.allocate(gpu, input.bytes()), space.allocate(gpu, input.bytes()));
        GpuModule module = new GpuModule(gpu, Nvrtc.load().compile(KERNEL, gpu.architecture(), List.of()));
        space.onClose(module::close);
        GpuModule.Kernel diffuse = module.kernel("diffuse");
        GpuStream stream = GpuStream.legacyDefault(gpu);
        Runnable run = () -> {
            for (int step = 0; step < STEPS; step++) {
                DeviceMemory from = step == 0 ? input : turns.get((step - 1) % 2);
                stream.launch(
                        diffuse,
                        size,
                        THREADS,
                        0,
                        from.address(),
                        turns.get(step % 2).address(),
                        size);
            }
        };
        return new Solver("a CUDA kernel", run, () -> space.download(gpu, turns.get((STEPS - 1) % 2)));
    }

    /** Diffusion keeps the total, and each step shrinks the longest wave by a known factor. */
    @Override
    public double error(MemorySegment result) {
        double shrinking = Math.pow(0.2 * (3 + 2 * Math.cos(2 * Math.PI / size)), STEPS);
        double[] before = totalAndWave(grid);
        before[1] *= shrinking;
        return ArrayProblem.difference(MemorySegment.ofArray(totalAndWave(result)), MemorySegment.ofArray(before));
    }

    private double[] totalAndWave(MemorySegment cells) {
        double[] sums = new double[2];
        for (int row = 0; row < size; row++) {
            MemorySegment own = row(cells, row);
            double total =
                    IntStream.range(0, size).mapToDouble(x -> cell(own, x)).sum();
            sums[0] += total;
            sums[1] += total * Math.cos(2 * Math.PI * row / size);
        }
        return sums;
    }
}
