package dev.coppice.bench;

import dev.coppice.bench.arrays.ArrayProblem;
import dev.coppice.bench.arrays.ArrayProblem.Solver;
import dev.coppice.bench.arrays.Workspace;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The acceptance test of a node: array problems on each of its GPUs, beside all its cores. It runs what it can, and then
 * fails if a result was wrong or a library was missing.
 */
@Command(name = "arrays", description = "Matrix products, FFT, SVD, sums and stencils, on each GPU beside the CPU")
final class ArraysSuite extends Suite {
    /** BLAS counts the numbers of the sum in 32 bits. */
    private static final int MAX_SIZE = 16_384;

    @Option(names = "size", description = "The rows of a matrix; the default takes about 3 GB")
    int size = 4096;

    @Override
    void run(Report report) {
        Checks.that(size <= MAX_SIZE, "'size' must be at most " + MAX_SIZE + ".");
        List<String> failures = new ArrayList<>(Gpu.whyUnsupported().stream().toList());
        report.section("Arrays: the median time, with the input in the device's memory");
        for (Function<Workspace, ArrayProblem> maker : ArrayProblem.all(size)) {
            try (Workspace space = new Workspace()) {
                failures.addAll(measure(maker.apply(space), space, report));
            }
        }
        if (!failures.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.DEVICE_FAULT, "\nThis machine failed:\n" + String.join("\n", failures));
        }
        report.note("Every result is right.");
    }

    /** Gives what failed. */
    static List<String> measure(ArrayProblem problem, Workspace space, Report report) {
        Solver cpu;
        double cpuSeconds;
        MemorySegment expected;
        try {
            cpu = problem.onCpu(space);
            cpuSeconds = Stopwatch.medians(cpu.run())[0];
            expected = cpu.result().get();
            requireSmall(problem.error(expected), problem);
        } catch (CoppiceException e) {
            return List.of(problem.name() + ", on the CPU: " + e.getMessage());
        }
        if (Gpu.whyUnavailable().isPresent()) {
            report.figure(problem.name() + ": " + cpu.library(), "ms", cpuSeconds * 1e3);
            return List.of();
        }
        List<String> failures = new ArrayList<>();
        for (Gpu gpu : Gpu.all()) {
            String place = "GPU " + Gpu.all().indexOf(gpu);
            try (Workspace own = new Workspace()) {
                Solver solver = problem.onGpu(gpu, own);
                double seconds = Stopwatch.medians(() -> {
                    solver.run().run();
                    gpu.synchronize();
                })[0];
                requireSmall(ArrayProblem.difference(solver.result().get(), expected), problem);
                String line = "%s: %s, %s".formatted(problem.name(), solver.library(), place);
                report.time(line, "ms", seconds * 1e3, cpu.library(), cpuSeconds * 1e3);
            } catch (CoppiceException e) {
                failures.add(problem.name() + ", on " + place + ": " + e.getMessage());
            }
        }
        return failures;
    }

    private static void requireSmall(double error, ArrayProblem problem) {
        if (Double.isNaN(error) || error > problem.tolerance()) {
            throw new CoppiceException(
                    ErrorCode.DEVICE_FAULT,
                    "the result is off by %.1e of its size, and rounding explains %.0e"
                            .formatted(error, problem.tolerance()));
        }
    }
}
