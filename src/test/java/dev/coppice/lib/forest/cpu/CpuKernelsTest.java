package dev.coppice.lib.forest.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.forest.Agreement;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RandomForests;
import dev.coppice.lib.forest.RankSlots;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.Scorer;
import dev.coppice.lib.forest.Tree;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CpuKernelsTest {
    private static final Set<String> NEVER_SLICED = Set.of("constant", "no trees", "xgb-constant");

    static List<ReferenceModel> models() {
        return ReferenceModel.all();
    }

    static List<RandomForests.Case> forests() {
        return RandomForests.cases(2);
    }

    @ParameterizedTest
    @MethodSource("models")
    void everyKernelMatchesTheLibrary(ReferenceModel model) {
        Forest forest = model.forest();
        model.check(forest, new PlainKernel(forest)::predict);
        model.check(forest, WalkKernel.of(forest).orElseThrow()::predict);
        Optional<Kernel> slice = SliceKernel.of(forest);
        assertThat(slice.isEmpty()).isEqualTo(NEVER_SLICED.contains(model.name()));
        slice.ifPresent(kernel -> model.check(forest, kernel::predict));
        Optional<Kernel> level = LevelKernel.of(forest);
        assertThat(level.isEmpty())
                .isEqualTo(slice.isEmpty() || forest.columns().has(Tree.Kind.CATEGORY));
        level.ifPresent(kernel -> model.check(forest, kernel::predict));
    }

    @ParameterizedTest
    @MethodSource("forests")
    void everyKernelMatchesThePlainWalk(RandomForests.Case random) {
        Forest forest = random.forest();
        Kernel walk = WalkKernel.of(forest).orElseThrow();
        Optional<Kernel> slice = SliceKernel.of(forest);
        assertThat(slice.isPresent())
                .isEqualTo(!forest.columns().all().isEmpty()
                        && forest.trees().stream()
                                .allMatch(tree -> SlicedTree.countTwigs(tree)[0] <= LeafCodes.MAX_TWIGS));
        Optional<Kernel> level = LevelKernel.of(forest);
        assertThat(level.isPresent())
                .isEqualTo(!forest.columns().has(Tree.Kind.CATEGORY)
                        && RankSlots.of(forest).isPresent());
        int many = forest.features().size() > 1000 ? 70 : 513 + (int) random.seed();
        for (Precision precision : Precision.values()) {
            for (int count : new int[] {0, 1, many}) {
                Matrix rows = RandomForests.rows(forest, precision, count, random.seed());
                Agreement.check(forest, walk::predict, rows);
                slice.ifPresent(kernel -> Agreement.check(forest, kernel::predict, rows));
                level.ifPresent(kernel -> Agreement.check(forest, kernel::predict, rows));
            }
        }
    }

    @Test
    void rowsMayLieAtAnyOffsetOfAByteArray() {
        Forest forest = new RandomForests.Case(RandomForests.SHAPES.get(4), Library.XGBOOST, 1).forest();
        Matrix rows = RandomForests.rows(forest, Precision.FLOAT32, 600, 1);
        MemorySegment body =
                MemorySegment.ofArray(new byte[(int) rows.bytes() + 3]).asSlice(3);
        Matrix unaligned = new Matrix(body.copyFrom(rows.data()), Precision.FLOAT32, rows.rows(), rows.columns());
        Matrix out = new Matrix(MemorySegment.ofArray(new byte[600 * 4 + 1]).asSlice(1), Precision.FLOAT32, 600, 1);

        new CpuForest(forest).predict(unaligned, Output.MARGIN, out);

        double[] margins = new double[600];
        out.copyTo(Matrix.of(margins, 600, 1));
        assertThat(margins).containsExactly(Scorer.plain(forest).score(forest, rows, Output.MARGIN));
    }

    @ParameterizedTest
    @MethodSource("forests")
    void layoutsStayInProportionToTheModel(RandomForests.Case random) {
        Forest forest = random.forest();
        assertThat(new CpuForest(forest).bytes())
                .isLessThan(8 * forest.bytes() + 3000L * forest.trees().size() + 100);
    }

    @Test
    void warmKernelsMakeNoObjectsOfVectors() {
        assertThat(CpuWarmUp.run(Duration.ofMinutes(1))).isTrue();
    }
}
