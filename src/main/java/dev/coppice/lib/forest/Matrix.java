package dev.coppice.lib.forest;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A row-major view of numbers that the caller owns, on or off the heap and at any alignment. NaN is missing. */
public record Matrix(MemorySegment data, Precision precision, int rows, int columns) {
    /** A thread that never runs. */
    private static final Thread ANOTHER_THREAD = Thread.ofVirtual().unstarted(() -> {});

    public Matrix {
        if (rows < 0 || columns < 1 || (long) rows * columns > data.byteSize() / precision.bytes()) {
            throw new IllegalArgumentException(
                    rows + " x " + columns + " " + precision + " do not fit in " + data.byteSize() + " bytes");
        }
    }

    /** Whether other threads may touch it, so that work on it can be shared among cores. */
    public boolean isShareable() {
        return data.isAccessibleBy(ANOTHER_THREAD);
    }

    public static Matrix of(float[] values, int rows, int columns) {
        return new Matrix(MemorySegment.ofArray(values), Precision.FLOAT32, rows, columns);
    }

    public static Matrix of(double[] values, int rows, int columns) {
        return new Matrix(MemorySegment.ofArray(values), Precision.FLOAT64, rows, columns);
    }

    /** Zeros, on the heap. */
    public static Matrix allocate(Precision precision, int rows, int columns) {
        int size = Math.multiplyExact(rows, columns);
        return precision == Precision.FLOAT32
                ? of(new float[size], rows, columns)
                : of(new double[size], rows, columns);
    }

    public long rowBytes() {
        return (long) columns * precision.bytes();
    }

    public long bytes() {
        return rows * rowBytes();
    }

    public Matrix slice(int firstRow, int count) {
        Objects.checkFromIndexSize(firstRow, count, rows);
        return new Matrix(data.asSlice(firstRow * rowBytes(), count * rowBytes()), precision, count, columns);
    }

    public double get(int row, int column) {
        long index = index(row, column);
        return precision == Precision.FLOAT32
                ? data.getAtIndex(JAVA_FLOAT_UNALIGNED, index)
                : data.getAtIndex(JAVA_DOUBLE_UNALIGNED, index);
    }

    public void set(int row, int column, double value) {
        long index = index(row, column);
        if (precision == Precision.FLOAT32) {
            data.setAtIndex(JAVA_FLOAT_UNALIGNED, index, (float) value);
        } else {
            data.setAtIndex(JAVA_DOUBLE_UNALIGNED, index, value);
        }
    }

    /** Copies into a matrix of the same shape, in that one's precision. */
    public void copyTo(Matrix target) {
        if (target.rows != rows || target.columns != columns) {
            throw new IllegalArgumentException("The shapes differ");
        }
        if (target.precision == precision) {
            MemorySegment.copy(data, 0, target.data, 0, bytes());
            return;
        }
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                target.set(row, column, get(row, column));
            }
        }
    }

    void checkPredictionsOf(Matrix input, int features, int width) {
        if (input.columns != features || rows != input.rows || columns != width) {
            throw new IllegalArgumentException("The predictor maps %d features to %d numbers, not %d x %d to %d x %d"
                    .formatted(features, width, input.rows, input.columns, rows, columns));
        }
    }

    private long index(int row, int column) {
        return (long) Objects.checkIndex(row, rows) * columns + Objects.checkIndex(column, columns);
    }
}
