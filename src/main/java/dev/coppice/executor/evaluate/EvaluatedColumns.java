package dev.coppice.executor.evaluate;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.evaluate.EvaluatePlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What the frame executor computes of each row: its hash, its label, its segments, and every version's features. */
final class EvaluatedColumns {
    private static final int HASH = 0;
    private static final int LABEL = 1;
    private static final int FIRST_SEGMENT = 2;

    private final List<Expr> results = new ArrayList<>();
    private final List<Map<String, Integer>> segmentNumbers = new ArrayList<>();

    /** Where each version's features start, and then where the last one's end. */
    private final int[] starts;

    /** {@code segmentValues} holds those of each segment column. */
    EvaluatedColumns(EvaluatePlan job, Plan rows, List<List<String>> segmentValues) {
        results.add(Hashing.row(rows.graph(), 0, Hashing.EVALUATION));
        results.addAll(rows.example(job.truth().recipe()));
        job.segments().forEach(column -> results.add(rows.groupKey(column.name())));
        for (List<String> values : segmentValues) {
            Map<String, Integer> numbers = new HashMap<>();
            values.forEach(value -> numbers.put(value, numbers.size()));
            segmentNumbers.add(numbers);
        }
        starts = new int[job.versions().size() + 1];
        starts[0] = results.size();
        for (int i = 0; i < job.versions().size(); i++) {
            results.addAll(rows.example(job.versions().get(i).recipe()));
            starts[i + 1] = results.size();
        }
    }

    List<Expr> results() {
        return results;
    }

    /** Of where each row lies in the files, so the same on any pool and device. */
    long[] hashes(Batch batch) {
        return ((Values.Longs) batch.columns().get(HASH)).values();
    }

    /** In single precision, as training and {@code score} jobs measure them. */
    float[] labels(Batch batch) {
        double[] exact = numbers(batch, LABEL);
        float[] labels = new float[batch.rows()];
        for (int row = 0; row < labels.length; row++) {
            labels[row] = (float) exact[row];
        }
        return labels;
    }

    /** Each row's place among the column's values. A missing value comes after them all. */
    int[] segments(Batch batch, int column) {
        Values values = batch.columns().get(FIRST_SEGMENT + column);
        ColumnType type = results.get(FIRST_SEGMENT + column).type();
        Map<String, Integer> numbers = segmentNumbers.get(column);
        int[] segments = new int[batch.rows()];
        Arrays.setAll(segments, row -> {
            String text = Cells.text(values, type, row);
            return text == null ? numbers.size() : requireNonNull(numbers.get(text), "a value that was not counted");
        });
        return segments;
    }

    List<double[]> features(Batch batch, int version) {
        return IntStream.range(starts[version], starts[version + 1])
                .mapToObj(column -> numbers(batch, column))
                .toList();
    }

    private static double[] numbers(Batch batch, int column) {
        return ((Values.Doubles) batch.columns().get(column)).values();
    }
}
