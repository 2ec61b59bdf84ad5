package dev.coppice.lib.kmeans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.engine.Engine;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.testing.GpuTestBase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CudaKMeansTest extends GpuTestBase {
    static Stream<Shape> shapes() {
        return Stream.concat(Shape.all(), Stream.of(new Shape(300_001, 2, 5), new Shape(700, 9, 1000)));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void predictionsMatchTheDefinition(Shape shape) {
        Gpu gpu = Gpu.get();
        Matrix rows = shape.rows().matrix();
        try (CudaCentres centres = new CudaCentres(gpu, shape.centres());
                DeviceMemory onDevice = gpu.upload(rows.data())) {
            shape.check((output, out) -> centres.predict(rows, output, out));
            shape.check((output, out) -> centres.predictOnDevice(onDevice.address(), Precision.FLOAT32, output, out));
            shape.check((output, out) -> {
                try (DeviceMemory target = gpu.allocate(out.bytes())) {
                    centres.predictOnDevice(
                            onDevice.address(), Precision.FLOAT32, out.rows(), output, target.address());
                    gpu.copyToHost(target.address(), out.data());
                }
            });
        }
    }

    /** Sums in many copies in shared memory, in one, and in none; and a chunk of several slices. */
    @ParameterizedTest
    @CsvSource({
        "3, 1, 2, 1, 0",
        "50000, 2, 5, 7001, 0",
        "50000, 3, 6, 7001, 0.37",
        "20000, 64, 64, 20000, 0",
        "9000, 70, 300, 4000, 1e9",
        "4500000, 2, 3, 4500000, 1e-9"
    })
    void trainingEndsWithTheBitsOfTheCpu(int count, int features, int k, int chunkRows, double weight) {
        Rows plain = Rows.blobs(count, features, 4, 2)
                .map(value -> value * value * value)
                .withGaps(count > 3 ? 11 : 1000);
        plain.values[0] = -1e12f;
        Rows rows = weight == 0 ? plain : plain.weighed(row -> (row + 1) % 13 * weight);
        KMeans.Settings settings = new KMeans.Settings(k, 8, 0, 3);
        List<DeviceMemory> held = new ArrayList<>();
        Points points = rows.points(0, count, chunkRows, values -> {
            held.add(Gpu.get().upload(values));
            return held.getLast().address();
        });
        try (Passes passes = Passes.onGpu(points, () -> {})) {
            assertThat(Rows.whole(rows.fit(settings, passes, Peers.ALONE)))
                    .isEqualTo(Rows.whole(rows.fit(settings, 0, count, 8, Peers.ALONE)));
        } finally {
            held.forEach(DeviceMemory::close);
        }
    }

    @Test
    void aLoadedModelAnswersOnTheGpuAndAfterItIsClosed() {
        Shape shape = new Shape(5000, 6, 9);
        try (ForestRuntime runtime = new ForestRuntime()) {
            Engine engine = runtime.load(
                    new CpuCentres(shape.centres()), gpu -> new CudaCentres(gpu, shape.centres()), Placement.CUDA);
            shape.check((output, out) -> engine.predict(shape.rows().matrix(), output, out));
            assertThat(engine.device()).isEqualTo(Placement.CUDA);
            engine.close();
            shape.check((output, out) -> engine.predict(shape.rows().matrix(), output, out));
        }
    }
}
