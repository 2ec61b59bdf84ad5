package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.FLOAT;
import static dev.coppice.lib.model.export.onnx.OnnxGraph.ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RandomForests;
import dev.coppice.lib.forest.Scorer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class TreeEnsembleTest {
    static Stream<RandomForests.Case> forests() {
        return Stream.of(
                        "constant", "no trees", "shallow", "lopsided", "categorical", "many categories", "many outputs")
                .flatMap(shape -> Stream.of(Library.values())
                        .map(library -> new RandomForests.Case(RandomForests.shape(shape), library, 5)));
    }

    @ParameterizedTest
    @MethodSource("forests")
    void marginsAreThoseOfThePlainWalkOnAndBesideEveryThreshold(RandomForests.Case of) {
        Forest forest = of.forest();
        Matrix rows = RandomForests.rows(forest, forest.precision(), 500, 1);
        OnnxGraph graph = new OnnxGraph();
        Tensor features =
                graph.input("x", forest.precision() == Precision.FLOAT32 ? FLOAT : DOUBLE, ROWS, rows.columns());
        graph.output("y", TreeEnsemble.margins(forest, features), ROWS, forest.width(Output.MARGIN));

        double[] expected = Arrays.stream(Scorer.plain(forest).score(forest, rows, Output.MARGIN))
                .map(Precision.FLOAT32::round)
                .toArray();
        assertThat(run(graph, rows)).containsExactly(expected);
    }

    @ParameterizedTest
    @EnumSource
    void eachLinkGivesTheSameFloats(Link.Kind kind) {
        Link link = new Link(kind, 0.25);
        int width = 3;
        int outputs = kind == Link.Kind.ARGMAX ? 1 : width;
        Random random = new Random(2);
        Matrix margins = Matrix.allocate(Precision.FLOAT32, 300, width);
        double[] expected = new double[margins.rows() * outputs];
        for (int row = 0; row < margins.rows(); row++) {
            double[] values = new double[width];
            for (int i = 0; i < width; i++) {
                values[i] = row % 5 == 0 ? random.nextInt(2) : (float) Math.scalb(random.nextGaussian(), row % 12 - 3);
                margins.set(row, i, values[i]);
            }
            link.apply(values, 0, width);
            for (int i = 0; i < outputs; i++) {
                expected[row * outputs + i] = (float) values[i];
            }
        }
        OnnxGraph graph = new OnnxGraph();
        graph.output("y", OutputNodes.values(link, graph.input("x", FLOAT, ROWS, width), width), ROWS, outputs);

        assertThat(run(graph, margins)).containsExactly(expected);
    }

    private static double[] run(OnnxGraph graph, Matrix rows) {
        return OnnxRuntime.numbers(OnnxRuntime.run(graph.model("test").build(), Map.of("x", OnnxRuntime.array(rows)))
                .get("y"));
    }
}
