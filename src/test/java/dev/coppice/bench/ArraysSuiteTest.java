package dev.coppice.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.coppice.bench.arrays.ArrayProblem;
import dev.coppice.bench.arrays.Workspace;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.testing.GpuTestBase;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ArraysSuiteTest {
    static List<Function<Workspace, ArrayProblem>> problems() {
        return ArrayProblem.all(45);
    }

    /** Runs it twice, as the benchmark does many times. A missing library skips the test, except in CI. */
    private static MemorySegment solve(Supplier<ArrayProblem.Solver> setUp) {
        try {
            ArrayProblem.Solver solver = setUp.get();
            solver.run().run();
            solver.run().run();
            if (Gpu.whyUnavailable().isEmpty()) {
                Gpu.get().synchronize();
            }
            return solver.result().get();
        } catch (CoppiceException e) {
            assumeTrue(e.code() != ErrorCode.DEVICE_UNAVAILABLE || "true".equals(System.getenv("CI")), e.getMessage());
            throw e;
        }
    }

    @ParameterizedTest
    @MethodSource("problems")
    void theCheckPassesTheCpusResultAndFindsOneWrongValueInIt(Function<Workspace, ArrayProblem> maker) {
        try (Workspace space = new Workspace()) {
            ArrayProblem problem = maker.apply(space);
            MemorySegment result = solve(() -> problem.onCpu(space));
            assertThat(problem.error(result)).as(problem.name()).isLessThan(problem.tolerance());

            MemorySegment spoilt = MemorySegment.ofArray(result.toArray(JAVA_DOUBLE));
            long last = result.byteSize() / Double.BYTES - 1;
            spoilt.setAtIndex(JAVA_DOUBLE, last, result.getAtIndex(JAVA_DOUBLE, last) + 0.1);
            assertThat(problem.error(spoilt)).as(problem.name()).isGreaterThan(problem.tolerance());
            assertThat(ArrayProblem.difference(spoilt, result)).isGreaterThan(problem.tolerance());
        }
    }

    @Test
    void aResultThatIsNotANumberFailsTheMachine() {
        ArrayProblem broken = new ArrayProblem() {
            @Override
            public String name() {
                return "Broken";
            }

            @Override
            public Solver onCpu(Workspace space) {
                return new Solver("none", () -> {}, () -> MemorySegment.ofArray(new double[] {Double.NaN, 1}));
            }

            @Override
            public Solver onGpu(Gpu gpu, Workspace space) {
                return onCpu(space);
            }

            @Override
            public double error(MemorySegment result) {
                return ArrayProblem.difference(result, MemorySegment.ofArray(new double[] {1, 1}));
            }
        };
        try (Workspace space = new Workspace()) {
            assertThat(ArraysSuite.measure(broken, space, new Report(new PrintStream(OutputStream.nullOutputStream()))))
                    .singleElement()
                    .asString()
                    .startsWith("Broken, on the CPU: the result is off by NaN");
        }
    }

    @Nested
    class OnTheGpu extends GpuTestBase {
        @ParameterizedTest
        @MethodSource("dev.coppice.bench.ArraysSuiteTest#problems")
        void theGpusResultIsRight(Function<Workspace, ArrayProblem> maker) {
            try (Workspace space = new Workspace()) {
                ArrayProblem problem = maker.apply(space);

                assertThat(problem.error(solve(() -> problem.onGpu(Gpu.get(), space))))
                        .as(problem.name())
                        .isLessThan(problem.tolerance());
            }
        }
    }
}
