package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;

import java.math.BigDecimal;
import java.util.stream.IntStream;

/**
 * Functions of angles, in doubles, to within a few units in the last place. Of these ONNX Runtime has only {@code Sin}
 * for doubles, and that loses its digits near the multiples of π.
 */
final class Trigonometry {
    private static final BigDecimal HALF_PI =
            new BigDecimal("1.5707963267948966192313216916397514420985846996875529104874722961539");

    /** A piece of π/2 has so few bits that its product with the quarter turns of an angle up to this is exact. */
    private static final double LARGEST_REDUCED = 0x1p27;

    private static final long PIECE_MASK = -1L << 27;
    private static final int PIECES = 4;

    /** The tangents whose angles are in a table are the multiples of one over this. */
    private static final int TABLE_STEPS = 8;

    private static final int SERIES_TERMS = 8;

    private Trigonometry() {}

    static Tensor sin(Tensor x) {
        return isReducible(x).choose(shiftedSine(x, 0), x.apply("Sin"));
    }

    static Tensor cos(Tensor x) {
        Tensor twice = x.times(2).apply("Sin");
        Tensor large = twice.isNaN()
                .choose(cosineByHalfAngle(x), twice.over(x.apply("Sin").times(2)));
        return isReducible(x).choose(shiftedSine(x, 1), large);
    }

    static Tensor tan(Tensor x) {
        return sin(x).over(cos(x));
    }

    static Tensor asin(Tensor x) {
        return atan2(x, otherSide(x));
    }

    static Tensor acos(Tensor x) {
        return atan2(otherSide(x), x);
    }

    /** It takes a negative zero for zero, as the pipeline's {@code atan2} does. */
    static Tensor atan2(Tensor y, Tensor x) {
        Tensor height = y.apply("Abs");
        Tensor width = x.apply("Abs");
        Tensor steep = width.below(height);
        Tensor ratio = steep.choose(width, height).over(steep.choose(height, width));
        // Two zeros, two infinities or a NaN.
        Tensor tangent = ratio.isNaN().choose(height.above(0).as(y.type()), ratio);
        Tensor small = arctangent(tangent);
        Tensor acute = steep.choose(y.like(Math.PI / 2).minus(small), small);
        Tensor angle = x.below(0).choose(y.like(Math.PI).minus(acute), acute);
        return y.below(0).choose(angle.apply("Neg"), angle).nanWhere(x.isNaN().or(y.isNaN()));
    }

    private static Tensor isReducible(Tensor x) {
        return x.apply("Abs").below(LARGEST_REDUCED);
    }

    /** The sine of an angle plus some quarter turns, by Cody and Waite's reduction. */
    private static Tensor shiftedSine(Tensor x, int quarterTurns) {
        Tensor turns = x.times(2 / Math.PI).apply("Round");
        Tensor rest = x;
        BigDecimal left = HALF_PI;
        for (int i = 1; i <= PIECES; i++) {
            long bits = Double.doubleToLongBits(left.doubleValue());
            double piece = Double.longBitsToDouble(i < PIECES ? bits & PIECE_MASK : bits);
            left = left.subtract(new BigDecimal(piece));
            rest = rest.minus(turns.times(piece));
        }
        Tensor shifted = turns.plus(quarterTurns);
        Tensor quadrant = shifted.minus(shifted.times(0.25).apply("Floor").times(4));
        Tensor size = quadrant.equalTo(1).or(quadrant.equalTo(3)).choose(cosineByHalfAngle(rest), rest.apply("Sin"));
        return quadrant.below(2).choose(size, size.apply("Neg"));
    }

    private static Tensor cosineByHalfAngle(Tensor x) {
        Tensor sine = x.times(0.5).apply("Sin");
        return sine.times(sine).times(-2).plus(1);
    }

    private static Tensor otherSide(Tensor x) {
        return x.like(1).minus(x).times(x.plus(1)).apply("Sqrt");
    }

    /** For a tangent from 0 to 1: the angle of the entry below it in a table, plus a series for the rest. */
    private static Tensor arctangent(Tensor tangent) {
        Tensor step = tangent.times(TABLE_STEPS).apply("Floor");
        Tensor near = step.times(1.0 / TABLE_STEPS);
        Tensor rest = tangent.minus(near).over(tangent.times(near).plus(1));
        Tensor square = rest.times(rest);
        Tensor series = rest.like(0);
        for (int term = SERIES_TERMS; term > 0; term--) {
            series = series.plus((term % 2 == 0 ? 1.0 : -1.0) / (2 * term + 1)).times(square);
        }
        Tensor table = tangent.graph()
                .doubles(IntStream.rangeClosed(0, TABLE_STEPS)
                        .mapToDouble(i -> StrictMath.atan((double) i / TABLE_STEPS))
                        .toArray());
        return table.at(step.as(INT64)).plus(rest.plus(rest.times(series)));
    }
}
