package dev.coppice.lib.xgboost;

import java.util.Arrays;

/** Takes some of a batch's rows. */
public final class RowSubsets {
    private RowSubsets() {}

    /** For each key below {@code count}, the rows that have it, in order. */
    public static int[][] byKey(int[] keys, int count) {
        int[] sizes = new int[count];
        for (int key : keys) {
            sizes[key]++;
        }
        int[][] rows = new int[count][];
        Arrays.setAll(rows, key -> new int[sizes[key]]);
        for (int row = keys.length - 1; row >= 0; row--) {
            rows[keys[row]][--sizes[keys[row]]] = row;
        }
        return rows;
    }

    public static int[] take(int[] all, int[] rows) {
        int[] taken = new int[rows.length];
        Arrays.setAll(taken, i -> all[rows[i]]);
        return taken;
    }

    /** Each of the rows that it gives counts once. */
    public static Predicted take(Predicted all, int[] rows) {
        int outputs = all.outputs();
        float[] values = new float[rows.length * outputs];
        float[] labels = new float[rows.length];
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(all.values(), rows[i] * outputs, values, i * outputs, outputs);
            labels[i] = all.labels()[rows[i]];
        }
        return new Predicted(values, labels, null);
    }
}
