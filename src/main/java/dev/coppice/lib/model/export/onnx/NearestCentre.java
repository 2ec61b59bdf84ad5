package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.BOOL;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.FLOAT;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;
import static dev.coppice.lib.model.export.onnx.OnnxGraph.ROWS;

import ai.onnx.proto.OnnxMl.TensorProto;
import dev.coppice.lib.kmeans.Centres;
import java.util.List;

/** The answers of k-means, with the bits that {@link Centres} defines. A row without any feature has none. */
record NearestCentre(Tensor nearest, Tensor distances) {
    static NearestCentre of(Centres centres, Tensor features) {
        OnnxGraph graph = features.graph();
        Tensor blank = features.isNaN()
                .not()
                .as(INT64)
                .apply("ReduceSum", graph.longs(1))
                .equalTo(0);
        Tensor zeros = features.like(0).shapedAs(blank).apply("Expand", graph.longs(1, centres.count()));
        Tensor squares = graph.node(
                "Loop",
                FLOAT,
                List.of(graph.of((long) centres.features()), graph.of(true), zeros),
                Attributes.of("body", addFeature(centres, features).build("distances")));
        Tensor none = squares.atMost(squares.like(Float.MAX_VALUE))
                .as(INT64)
                .apply("ReduceSum", graph.longs(1))
                .equalTo(0);
        return new NearestCentre(
                squares.placeInRow("ArgMin").as(FLOAT).asMatrix().nanWhere(blank.or(none)),
                squares.as(DOUBLE).apply("Sqrt").as(FLOAT).nanWhere(blank));
    }

    /** The body of a loop over the features. */
    private static OnnxGraph addFeature(Centres centres, Tensor features) {
        OnnxGraph body = features.graph().body();
        Tensor feature = body.input("feature", INT64);
        Tensor going = body.input("going", BOOL);
        Tensor sums = body.input("sums", FLOAT, ROWS, centres.count());
        TensorProto.Builder byFeature =
                TensorProto.newBuilder().addDims(centres.features()).addDims(centres.count());
        for (int i = 0; i < centres.features() * centres.count(); i++) {
            byFeature.addFloatData(centres.get(i % centres.count(), i / centres.count()));
        }
        Tensor value = body.outer(features)
                .apply("Gather", feature, Attributes.of("axis", 1))
                .asMatrix();
        Tensor gap = value.minus(body.constant(FLOAT, byFeature).at(feature));
        body.output("again", going);
        body.output("added", value.isNaN().choose(sums, addSquare(sums, gap)), ROWS, centres.count());
        return body;
    }

    /**
     * {@code fma(gap, gap, sum)}, for which ONNX has no operator. The square is exact in doubles. If their sum falls
     * just between two floats, what that addition lost (Knuth's two-sum) says which of them is the nearer.
     */
    private static Tensor addSquare(Tensor sum, Tensor gap) {
        Tensor before = sum.as(DOUBLE);
        Tensor square = gap.as(DOUBLE).times(gap.as(DOUBLE));
        Tensor total = before.plus(square);
        Tensor added = total.minus(before);
        Tensor lost = before.minus(total.minus(added)).plus(square.minus(added));
        Tensor rounded = total.as(FLOAT);
        Tensor step = total.minus(rounded.as(DOUBLE));
        Tensor other = total.plus(step);
        Tensor isNearer = other.as(FLOAT)
                .as(DOUBLE)
                .equalTo(other)
                .and(other.above(0))
                .and(lost.times(step).above(0));
        return isNearer.choose(other.as(FLOAT), rounded);
    }
}
