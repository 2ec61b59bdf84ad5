package dev.coppice.lib.forest.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.cuda.PinnedMemory;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Agreement;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ForestFeature;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Mutants;
import dev.coppice.lib.forest.Node;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RandomForests;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.Scorer;
import dev.coppice.lib.forest.Tree;
import dev.coppice.lib.forest.TreeShap;
import dev.coppice.testing.GpuTestBase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test loops over its models, since the accelerator's buffers take longer to allocate than a model to check. */
class CudaForestTest extends GpuTestBase {
    private CudaAccelerator device;

    @BeforeEach
    void open() {
        device = new CudaAccelerator(Gpu.get());
    }

    @AfterEach
    void close() {
        if (device != null) {
            device.close();
        }
    }

    @Test
    void everyKernelMatchesTheLibraries() {
        Set<String> walkedOnly = new TreeSet<>();
        for (ReferenceModel model : ReferenceModel.all()) {
            Forest forest = model.forest();
            if (onEveryKernel(forest, scorer -> model.check(forest, scorer)).size() == 1) {
                walkedOnly.add(model.name());
            }
        }
        // It has no splits to rank by.
        assertThat(walkedOnly).containsExactly("xgb-constant");
    }

    @Test
    void everyKernelMatchesThePlainWalk() {
        Map<String, Set<String>> shapes = new TreeMap<>();
        for (RandomForests.Case random : RandomForests.cases(1)) {
            Forest forest = random.forest();
            List<Matrix> batches = IntStream.of(1, 33, forest.features().size() > 1000 ? 300 : 2500)
                    .mapToObj(count -> RandomForests.rows(
                            forest,
                            count == 33 ^ random.library() == Library.XGBOOST ? Precision.FLOAT32 : Precision.FLOAT64,
                            count,
                            random.seed()))
                    .toList();
            try {
                for (String kernel : onEveryKernel(
                        forest, scorer -> batches.forEach(rows -> Agreement.check(forest, scorer, rows)))) {
                    shapes.computeIfAbsent(kernel, _ -> new TreeSet<>())
                            .add(random.shape().name());
                }
            } catch (AssertionError e) {
                throw new AssertionError(random.toString(), e);
            }
        }
        assertThat(shapes.get("subtrees"))
                .contains("tiny", "shallow", "full", "bushy", "deep", "lopsided", "many trees", "sixty features")
                .doesNotContain("categorical");
        assertThat(shapes.get("ranked"))
                .contains("shallow", "full", "bushy", "categorical", "many outputs", "many trees")
                .doesNotContain("lopsided", "deep");
        assertThat(shapes.get("compact 2 x 4"))
                .contains(
                        "tiny",
                        "full",
                        "bushy",
                        "deep",
                        "lopsided",
                        "categorical",
                        "many categories",
                        "only categories",
                        "many outputs",
                        "many trees",
                        "sixty features")
                .doesNotContain("wide");
    }

    @Test
    void leavesOfAnyMagnitudeKeepTheirBits() {
        for (float[] leaves :
                new float[][] {{3e38f, -1234.5f}, {-0f, Float.MIN_VALUE}, {2, 1.9999999f}, {1e30f, 1e-30f}}) {
            Tree stump = Tree.of(
                    "tree",
                    0,
                    3,
                    node -> node == 0
                            ? new Node.Split(0, new Node.Above(0, false), true, 1, 2, 2)
                            : new Node.Leaf(leaves[node - 1], 1));
            Forest forest = new Forest(
                    Library.XGBOOST,
                    "stump",
                    Link.IDENTITY,
                    List.of(new ForestFeature("x", false, null)),
                    new double[] {-0.0},
                    List.of(stump),
                    1);
            Matrix rows = Matrix.of(new float[] {-1, 1, Float.NaN}, 3, 1);

            List<String> kernels = onEveryKernel(forest, scorer -> Agreement.checkMargins(forest, scorer, rows));

            // No one scale holds both of the last pair.
            assertThat(kernels.contains("compact 4 x 4")).isEqualTo(leaves[0] != 1e30f);
        }
    }

    @Test
    void explanationsAreTheSameBitsAsOnTheCpu() {
        Set<String> declined = new TreeSet<>();
        for (RandomForests.Case random : RandomForests.cases(1)) {
            Forest forest = random.forest();
            if (!explainsAlike(
                    forest,
                    RandomForests.rows(
                            forest,
                            random.seed() % 3 == 0 ? Precision.FLOAT32 : Precision.FLOAT64,
                            70,
                            random.seed()))) {
                declined.add(random.shape().name());
            }
        }
        assertThat(declined)
                .contains("constant", "no trees", "very wide")
                .isSubsetOf("constant", "no trees", "very wide", "lopsided", "tiny");
        for (ReferenceModel model : ReferenceModel.all()) {
            Forest forest = model.forest();
            assertThat(explainsAlike(forest, model.rows(forest)))
                    .isEqualTo(!model.name().equals("xgb-constant"));
        }
    }

    @Test
    void manyRowsAreExplainedInPieces() {
        Forest forest = new RandomForests.Case(RandomForests.shape("many outputs"), Library.XGBOOST, 7).forest();
        assertThat(explainsAlike(forest, RandomForests.rows(forest, Precision.FLOAT32, 9001, 7)))
                .isTrue();
    }

    /** False if the GPU declines the forest. */
    private boolean explainsAlike(Forest forest, Matrix rows) {
        TreeShap shap = new TreeShap(forest);
        double[] actual = new double[(int) (rows.rows() * shap.width())];
        try (Accelerator.Resident resident = device.load(forest)) {
            if (!resident.explain(shap, rows, Matrix.of(actual, rows.rows(), (int) shap.width()))) {
                return false;
            }
        }
        double[] expected = new double[actual.length];
        IntStream.range(0, rows.rows()).parallel().forEach(row -> shap.explain(rows, row, expected));
        assertThat(Arrays.mismatch(actual, expected))
                .as("the first wrong contribution")
                .isEqualTo(-1);
        return true;
    }

    @Test
    void largeBatchesPassInPiecesFromAnyMemory() {
        for (int shape : new int[] {3, 8}) {
            Forest forest = new RandomForests.Case(RandomForests.SHAPES.get(shape), Library.XGBOOST, 7).forest();
            int period = 4099;
            int count = 49 * period;
            Matrix pattern = RandomForests.rows(forest, Precision.FLOAT64, period, 7);
            double[] answers = Scorer.plain(forest).score(forest, pattern, Output.MARGIN);
            double[] expected = IntStream.range(0, count)
                    .mapToDouble(row -> answers[row % period])
                    .toArray();
            Matrix rows = Matrix.allocate(Precision.FLOAT64, count, pattern.columns());
            for (int first = 0; first < count; first += period) {
                pattern.copyTo(rows.slice(first, period));
            }
            try (Accelerator.Resident resident = device.load(forest);
                    PinnedMemory in = device.gpu.allocatePinned(rows.bytes());
                    PinnedMemory out = device.gpu.allocatePinned((long) Float.BYTES * count)) {
                Matrix pinnedRows = new Matrix(in.segment(), Precision.FLOAT64, count, rows.columns());
                rows.copyTo(pinnedRows);
                Scorer toPinned = (source, output, target) -> {
                    Matrix pinnedOut = new Matrix(out.segment().fill((byte) -1), Precision.FLOAT32, count, 1);
                    resident.predict(source, output, pinnedOut);
                    pinnedOut.copyTo(target);
                };
                for (Scorer scorer : new Scorer[] {resident::predict, toPinned}) {
                    assertThat(Arrays.mismatch(scorer.score(forest, rows, Output.MARGIN), expected))
                            .isEqualTo(-1);
                    assertThat(Arrays.mismatch(scorer.score(forest, pinnedRows, Output.MARGIN), expected))
                            .isEqualTo(-1);
                }
            }
        }
    }

    @Test
    void smallBatchesInPinnedMemoryMayLieAtAnyOffset() {
        Forest forest = new RandomForests.Case(RandomForests.SHAPES.get(4), Library.XGBOOST, 7).forest();
        Matrix rows = RandomForests.rows(forest, Precision.FLOAT32, 1500, 7);
        try (Accelerator.Resident resident = device.load(forest);
                PinnedMemory memory = device.gpu.allocatePinned(rows.bytes() + 4)) {
            for (int offset = 0; offset <= 4; offset++) {
                Matrix pinned = new Matrix(memory.segment().asSlice(offset), Precision.FLOAT32, 1500, rows.columns());
                rows.copyTo(pinned);
                Agreement.check(forest, resident::predict, pinned);
            }
        }
    }

    @Test
    void damagedFilesThatAreStillReadMatchThePlainWalk() {
        for (ReferenceModel model : ReferenceModel.all()) {
            for (Forest forest : Mutants.surviving(model, 6)) {
                Matrix rows = RandomForests.rows(forest, Precision.FLOAT32, 70, 1);
                onEachLayout(forest, scorer -> Agreement.checkMargins(forest, scorer, rows));
            }
        }
    }

    /** Checks the forest as it is served, and on every kernel that takes it, whose names it returns. */
    private List<String> onEveryKernel(Forest forest, Consumer<Scorer> check) {
        try (Accelerator.Resident resident = device.load(forest)) {
            check.accept(resident::predict);
        }
        return onEachLayout(forest, check);
    }

    private List<String> onEachLayout(Forest forest, Consumer<Scorer> check) {
        List<Layout> layouts = new ArrayList<>(List.of(new WalkLayout(device.gpu, device.kernels, forest)));
        SubtreeLayout.of(device.gpu, device.kernels, forest).ifPresent(layouts::add);
        CompactLayout.of(device.gpu, device.kernels, forest).ifPresent(layouts::add);
        RankedLayout.of(device.gpu, device.kernels, forest).ifPresent(layouts::add);
        List<Layout.Variant> variants =
                layouts.stream().flatMap(layout -> layout.variants().stream()).toList();
        try {
            for (Layout.Variant variant : variants) {
                try {
                    check.accept(launching(forest, variant.launch()));
                } catch (AssertionError e) {
                    throw new AssertionError(variant.name(), e);
                }
            }
        } finally {
            layouts.forEach(Layout::close);
        }
        return variants.stream().map(Layout.Variant::name).toList();
    }

    /** Runs one kernel on allocations of the exact size, where compute-sanitizer sees any access beyond them. */
    private Scorer launching(Forest forest, BiConsumer<GpuStream, Launch> kernel) {
        return (rows, output, out) -> {
            Matrix result = Matrix.allocate(forest.precision(), out.rows(), out.columns());
            result.data().fill((byte) -1);
            try (DeviceMemory input = device.gpu.upload(rows.data());
                    DeviceMemory target = device.gpu.upload(result.data());
                    GpuStream stream = new GpuStream(device.gpu)) {
                kernel.accept(
                        stream,
                        new Launch(
                                input.address(), rows.precision(), rows.rows(), forest.link(output), target.address()));
                stream.synchronize();
                device.gpu.copyToHost(target.address(), result.data());
            }
            result.copyTo(out);
        };
    }
}
