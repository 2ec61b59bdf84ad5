package dev.coppice.forest.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.coppice.forest.Link;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Precision;
import java.lang.foreign.MemorySegment;

/**
 * Moves rows between a caller's matrix and a kernel's arrays. It copies in bulk, because a loop that reads a segment
 * slows down severalfold once it has seen more than two kinds of them.
 */
final class Transfers {
    private Transfers() {}

    /** Reads rows into {@code to}, rounded to {@code precision}. {@code spare} is at least as long. */
    static void read(Matrix from, int firstRow, int rows, Precision precision, double[] to, float[] spare) {
        int count = rows * from.columns();
        long offset = firstRow * from.rowBytes();
        if (from.precision() == Precision.FLOAT32) {
            MemorySegment.copy(from.data(), JAVA_FLOAT_UNALIGNED, offset, spare, 0, count);
            for (int i = 0; i < count; i++) {
                to[i] = spare[i];
            }
            return;
        }
        MemorySegment.copy(from.data(), JAVA_DOUBLE_UNALIGNED, offset, to, 0, count);
        if (precision == Precision.FLOAT32) {
            for (int i = 0; i < count; i++) {
                to[i] = (float) to[i];
            }
        }
    }

    /** Applies the link to row-major margins, in place, and writes the values. {@code spare} is at least as long. */
    static void write(double[] margins, int outputs, Link link, Matrix to, int firstRow, int rows, float[] spare) {
        if (link.kind() != Link.Kind.IDENTITY || link.scale() != 1) {
            for (int row = 0; row < rows; row++) {
                link.apply(margins, row * outputs, (row + 1) * outputs);
                if (to.columns() < outputs) {
                    margins[row] = margins[row * outputs];
                }
            }
        }
        int count = rows * to.columns();
        long offset = firstRow * to.rowBytes();
        if (to.precision() == Precision.FLOAT64) {
            MemorySegment.copy(margins, 0, to.data(), JAVA_DOUBLE_UNALIGNED, offset, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            spare[i] = (float) margins[i];
        }
        MemorySegment.copy(spare, 0, to.data(), JAVA_FLOAT_UNALIGNED, offset, count);
    }
}
