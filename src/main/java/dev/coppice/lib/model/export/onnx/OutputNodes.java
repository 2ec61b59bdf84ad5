package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.BOOL;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.FLOAT;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.STRING;

import ai.onnx.proto.OnnxMl.TensorProto;
import com.google.protobuf.ByteString;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.PredictionIntervals;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** What {@link OutputStage} does, as nodes. Each takes and gives float32, and works in doubles as that does. */
final class OutputNodes {
    private OutputNodes() {}

    static Tensor values(Link link, Tensor margins, int width) {
        if (link.equals(Link.IDENTITY)) {
            return margins;
        }
        OnnxGraph graph = margins.graph();
        Tensor x = margins.as(DOUBLE).times(link.scale());
        Tensor values = switch (link.kind()) {
            case IDENTITY -> x;
            case SIGMOID -> x.like(1).over(x.apply("Neg").apply("Exp").plus(1));
            case EXP -> x.apply("Exp");
            case SOFTPLUS -> softplus(x);
            case SIGNED_SQUARE -> x.times(x.apply("Abs"));
            case STEP -> x.above(0).as(DOUBLE).nanWhere(x.isNaN());
            case SOFTMAX -> x.apply("Softmax", Attributes.of("axis", 1));
            case ARGMAX -> x.placeInRow("ArgMax").asMatrix();
            case SORT -> x.apply("TopK", graph.longs(width), Attributes.of("largest", 0));
            case GAPS -> {
                Tensor isFirst = graph.doubles(
                                IntStream.range(0, width).asDoubleStream().toArray())
                        .equalTo(0);
                yield isFirst.choose(x, softplus(x).plus(Link.LEAST_GAP)).apply("CumSum", graph.of(1L));
            }
        };
        return values.as(FLOAT);
    }

    /** The second factor corrects for the rounding of {@code 1 + small}, since ONNX has no {@code log1p}. */
    private static Tensor softplus(Tensor x) {
        Tensor small = x.apply("Abs").apply("Neg").apply("Exp");
        Tensor sum = small.plus(1);
        Tensor log1p = sum.equalTo(1).choose(small, sum.apply("Log").times(small.over(sum.plus(-1))));
        return x.below(0).choose(log1p, x.plus(log1p));
    }

    /** Each row's class, in the label column's type. */
    static Tensor labels(Classes classes, Tensor values) {
        OnnxGraph graph = values.graph();
        Tensor code = classes.positive() == null
                ? values.placeInRow("ArgMax")
                : graph.of(OutputStage.threshold(classes))
                        .atMost(values.column(0).as(DOUBLE))
                        .as(INT64);
        List<String> names = classes.byCode();
        Tensor all = switch (classes.type()) {
            case INTEGER ->
                graph.longs(names.stream().mapToLong(Long::parseLong).toArray());
            case DOUBLE ->
                graph.doubles(names.stream().mapToDouble(Double::parseDouble).toArray());
            case BOOLEAN ->
                graph.longs(names.stream()
                                .mapToLong(name -> name.equals("true") ? 1 : 0)
                                .toArray())
                        .as(BOOL);
            case STRING, TIMESTAMP, UNSUPPORTED ->
                graph.constant(
                        STRING,
                        TensorProto.newBuilder()
                                .addDims(names.size())
                                .addAllStringData(names.stream()
                                        .map(ByteString::copyFromUtf8)
                                        .toList()));
        };
        return all.at(code);
    }

    /** Both ends for each row of a matrix of one column. */
    static Tensor intervals(PredictionIntervals intervals, Tensor values) {
        Tensor prediction = values.as(DOUBLE);
        Tensor ends = values.graph()
                .beside(List.of(
                        end(intervals, prediction, PredictionIntervals.Band::lower),
                        end(intervals, prediction, PredictionIntervals.Band::upper)));
        Double least = intervals.least();
        return (least == null ? ends : ends.below(least).choose(ends.like(least), ends)).as(FLOAT);
    }

    private static Tensor end(
            PredictionIntervals intervals, Tensor prediction, ToDoubleFunction<PredictionIntervals.Band> side) {
        Tensor shift = prediction.like(side.applyAsDouble(intervals.bands().getLast()));
        for (PredictionIntervals.Band band : intervals.bands().reversed()) {
            if (band.upTo() != null) {
                shift = prediction
                        .atMost(prediction.like(band.upTo()))
                        .choose(prediction.like(side.applyAsDouble(band)), shift);
            }
        }
        return prediction.plus(shift);
    }
}
