package dev.coppice.forest.cpu;

import static dev.coppice.forest.cpu.CpuForest.TILE_ROWS;

import dev.coppice.forest.Precision;
import java.util.Arrays;

/**
 * Adds the leaves that {@link Scratch#codes} name to each row's sum, four trees in a pass. A tree's table has a power
 * of two of entries, so masking a code both drops its stale high bits and spares the bounds check.
 */
sealed interface LeafSums {
    int TREES = 4;

    static LeafSums of(Precision precision, double[][] tables) {
        return precision == Precision.FLOAT32 ? new Floats(tables) : new Doubles(tables);
    }

    void start(Scratch scratch, double intercept);

    /** Adds the trees from {@code first} on. */
    void add(Scratch scratch, int first, int rows);

    /** Copies the sums to every {@code stride}-th of {@code margins}. */
    void finish(Scratch scratch, double[] margins, int first, int stride, int rows);

    private static int wideCode(byte[] codes, int at) {
        return codes[at + TREES * TILE_ROWS] << Byte.SIZE | Byte.toUnsignedInt(codes[at]);
    }

    final class Floats implements LeafSums {
        private final float[][] tables;

        Floats(double[][] values) {
            tables = new float[values.length][];
            for (int tree = 0; tree < values.length; tree++) {
                tables[tree] = new float[values[tree].length];
                for (int code = 0; code < values[tree].length; code++) {
                    tables[tree][code] = (float) values[tree][code];
                }
            }
        }

        @Override
        public void start(Scratch scratch, double intercept) {
            Arrays.fill(scratch.floatSums, (float) intercept);
        }

        @Override
        public void add(Scratch scratch, int first, int rows) {
            float[] a = tables[first];
            float[] b = tables[first + 1];
            float[] c = tables[first + 2];
            float[] d = tables[first + 3];
            byte[] codes = scratch.codes;
            float[] sums = scratch.floatSums;
            if ((a.length | b.length | c.length | d.length) >= 2 * SlicedTrees.BYTE_LEAVES) {
                for (int place = 0; place < TREES; place++) {
                    addWide(tables[first + place], codes, place * TILE_ROWS, sums, rows);
                }
                return;
            }
            for (int row = 0; row < rows; row++) {
                sums[row] = sums[row]
                        + a[codes[row] & a.length - 1]
                        + b[codes[row + TILE_ROWS] & b.length - 1]
                        + c[codes[row + 2 * TILE_ROWS] & c.length - 1]
                        + d[codes[row + 3 * TILE_ROWS] & d.length - 1];
            }
        }

        private static void addWide(float[] table, byte[] codes, int start, float[] sums, int rows) {
            for (int row = 0; row < rows; row++) {
                sums[row] += table[wideCode(codes, start + row) & table.length - 1];
            }
        }

        @Override
        public void finish(Scratch scratch, double[] margins, int first, int stride, int rows) {
            for (int row = 0; row < rows; row++) {
                margins[first + row * stride] = scratch.floatSums[row];
            }
        }
    }

    final class Doubles implements LeafSums {
        private final double[][] tables;

        Doubles(double[][] tables) {
            this.tables = tables;
        }

        @Override
        public void start(Scratch scratch, double intercept) {
            Arrays.fill(scratch.doubleSums, intercept);
        }

        @Override
        public void add(Scratch scratch, int first, int rows) {
            double[] a = tables[first];
            double[] b = tables[first + 1];
            double[] c = tables[first + 2];
            double[] d = tables[first + 3];
            byte[] codes = scratch.codes;
            double[] sums = scratch.doubleSums;
            if ((a.length | b.length | c.length | d.length) >= 2 * SlicedTrees.BYTE_LEAVES) {
                for (int place = 0; place < TREES; place++) {
                    addWide(tables[first + place], codes, place * TILE_ROWS, sums, rows);
                }
                return;
            }
            for (int row = 0; row < rows; row++) {
                sums[row] = sums[row]
                        + a[codes[row] & a.length - 1]
                        + b[codes[row + TILE_ROWS] & b.length - 1]
                        + c[codes[row + 2 * TILE_ROWS] & c.length - 1]
                        + d[codes[row + 3 * TILE_ROWS] & d.length - 1];
            }
        }

        private static void addWide(double[] table, byte[] codes, int start, double[] sums, int rows) {
            for (int row = 0; row < rows; row++) {
                sums[row] += table[wideCode(codes, start + row) & table.length - 1];
            }
        }

        @Override
        public void finish(Scratch scratch, double[] margins, int first, int stride, int rows) {
            for (int row = 0; row < rows; row++) {
                margins[first + row * stride] = scratch.doubleSums[row];
            }
        }
    }
}
