package dev.coppice.lib.forest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.forest.cpu.ShapKernel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TreeShapTest {
    static List<RandomForests.Case> forests() {
        return RandomForests.cases(1);
    }

    static List<RandomForests.Case> narrowForests() {
        return forests().stream()
                .filter(random -> random.shape().features() <= 8)
                .toList();
    }

    @ParameterizedTest
    @MethodSource("forests")
    void contributionsAndBiasSumToTheMargin(RandomForests.Case random) {
        Forest forest = random.forest();
        Matrix rows = RandomForests.rows(forest, Precision.FLOAT64, 1, random.seed());
        double[] contributions = explain(forest, rows);
        int width = rows.columns() + 1;
        double[] margins = forest.margins(rows, 0);
        for (int output = 0; output < margins.length; output++) {
            assertThat(Arrays.stream(contributions, output * width, (output + 1) * width)
                            .sum())
                    .isCloseTo(margins[output], within(1e-4));
        }
    }

    @ParameterizedTest
    @MethodSource("narrowForests")
    void contributionsAreShapleyValuesByTheirDefinition(RandomForests.Case random) {
        Forest forest = random.forest();
        Matrix rows = RandomForests.rows(forest, Precision.FLOAT64, 1, random.seed());
        int features = rows.columns();
        double[] worth = new double[1 << features];
        for (Tree tree : forest.trees().subList(0, forest.firstTree(1))) {
            Arrays.setAll(worth, known -> worth[known] + expectation(forest, tree, 0, rows, known));
        }
        double[] contributions = explain(forest, rows);
        for (int feature = 0; feature < features; feature++) {
            double shapley = 0;
            for (int known = 0; known < worth.length; known++) {
                int size = Integer.bitCount(known);
                if ((known >> feature & 1) == 0) {
                    double weight = factorial(size) * factorial(features - size - 1) / factorial(features);
                    shapley += weight * (worth[known | 1 << feature] - worth[known]);
                }
            }
            assertThat(contributions[feature]).isCloseTo(shapley, within(1e-9));
        }
    }

    @ParameterizedTest
    @MethodSource("forests")
    void aTileOfRowsGetsTheSameBits(RandomForests.Case random) {
        Forest forest = random.forest();
        Matrix rows = RandomForests.rows(
                forest, Precision.FLOAT64, forest.nodes() > 5000 ? 3 : ShapKernel.TILE_ROWS + 6, random.seed());
        TreeShap shap = new TreeShap(forest);
        double[] expected = new double[(int) (rows.rows() * shap.width())];
        IntStream.range(1, rows.rows()).forEach(row -> shap.explain(rows, row, expected));
        double[] actual = new double[expected.length];

        new ShapKernel(shap).explain(rows, 1, rows.rows() - 1, actual);

        assertThat(Arrays.mismatch(actual, expected)).isEqualTo(-1);
    }

    private static double[] explain(Forest forest, Matrix rows) {
        TreeShap shap = new TreeShap(forest);
        double[] contributions = new double[(int) shap.width()];
        shap.explain(rows, 0, contributions);
        return contributions;
    }

    /** Follows the row where its feature is a bit of {@code known}, and elsewhere weighs both sides by their covers. */
    private static double expectation(Forest forest, Tree tree, int node, Matrix rows, int known) {
        if (tree.isLeaf(node)) {
            return tree.value(node);
        }
        if ((known >> tree.feature(node) & 1) == 1) {
            double value = forest.precision().round(rows.get(0, tree.feature(node)));
            return expectation(forest, tree, tree.next(node, value, forest.library()), rows, known);
        }
        int left = tree.left(node);
        double total = tree.cover(left) + tree.cover(left + 1);
        double share = total == 0 ? 0.5 : tree.cover(left) / total;
        return share * expectation(forest, tree, left, rows, known)
                + (1 - share) * expectation(forest, tree, left + 1, rows, known);
    }

    private static double factorial(int n) {
        return n < 2 ? 1 : n * factorial(n - 1);
    }
}
