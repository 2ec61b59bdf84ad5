package dev.coppice.lib.forest.format.onnx;

import java.util.List;

/** A tensor before the trees. Its first dimension is the rows, its last the columns, and any between them is 1. */
record Columns(List<Column> all, ElementType type, int rank) implements Value {
    int width() {
        return all.size();
    }

    /** Whether an operator's {@code axis} is that of the columns. */
    boolean isColumnAxis(long axis) {
        return rank > 1 && (axis == -1 || axis == rank - 1);
    }

    /** Whether a {@code Reshape} to this shape keeps each row of so many numbers a row. A 0 copies a size, and -1 infers it. */
    static boolean keepsRows(double[] shape, int width) {
        if (shape.length == 0 || shape[0] > 0) {
            return false;
        }
        int last = shape.length - 1;
        for (int i = 1; i < last; i++) {
            if (shape[i] != 1) {
                return false;
            }
        }
        return last == 0 ? width == 1 : shape[last] == width || (shape[0] == 0 && shape[last] == -1);
    }
}
