package dev.coppice.lib.drift;

import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Cuts a sketch into the bins of a histogram. */
final class Binning {
    private static final int NUMBER_BINS = 10;
    private static final int CATEGORY_BINS = 20;

    /** Libraries and devices may round a prediction apart by so much. */
    private static final float SLACK = 1e-5f;

    private Binning() {}

    /** Deciles, between two empty bins for what lies outside the sample's range. */
    static Histogram numbers(String name, ColumnSketch column) {
        List<ValueRun> runs = ValueRun.group(column.runs(), NUMBER_BINS, _ -> false);
        if (runs.isEmpty()) {
            return histogram(name, column, new float[0], null, DoubleStream.of(0, 0, column.missing()));
        }
        float[] edges = new float[runs.size() + 1];
        edges[0] = outside(runs.getFirst().low(), -1);
        float highest = runs.getFirst().high();
        for (int i = 1; i < runs.size(); i++) {
            // Halfway, so that a value that many rows share is near no edge.
            float low = runs.get(i).low();
            float middle = highest / 2 + low / 2;
            edges[i] = highest < middle && middle < low ? middle : low;
            highest = Math.max(highest, runs.get(i).high());
        }
        edges[runs.size()] = outside(highest, 1);
        // At the largest float there is no room for an edge above.
        int count = edges[runs.size()] > highest ? edges.length : runs.size();
        DoubleStream bins =
                DoubleStream.concat(DoubleStream.of(0), runs.stream().mapToDouble(ValueRun::rows));
        DoubleStream rest =
                count == edges.length ? DoubleStream.of(0, 0, column.missing()) : DoubleStream.of(0, column.missing());
        return histogram(name, column, Arrays.copyOf(edges, count), null, DoubleStream.concat(bins, rest));
    }

    private static float outside(float value, int direction) {
        float gap = value == 0 && direction < 0 ? 0 : Math.max(SLACK * Math.abs(value), Float.MIN_NORMAL);
        return FeatureEvaluator.finite(value + direction * gap);
    }

    /**
     * A bin for each category or, where they are many, for each common one and for each range of the others. An unseen
     * category is sketched as {@link CategoryCodes#unseen}, also where that is {@link CategoryCodes#NONE}.
     */
    static Histogram categories(String name, ColumnSketch column, CategoryCodes codes) {
        List<ValueRun> runs = ValueRun.group(
                column.runs().stream()
                        .filter(run -> !run.isOnly(codes.missing()) && !run.isOnly(codes.unseen()))
                        .toList(),
                CATEGORY_BINS,
                _ -> false);
        List<ValueRun> bins = runs.isEmpty() ? List.of(new ValueRun(0, 0, 0, 0)) : runs;
        float[] edges = new float[bins.size() - 1];
        for (int i = 0; i < edges.length; i++) {
            edges[i] = bins.get(i + 1).low();
        }
        Histogram.Categories categories = new Histogram.Categories(
                codes.size(),
                codes.missing(),
                codes.unseen(),
                runs.isEmpty()
                        ? List.of("(any)")
                        : runs.stream().map(run -> label(run, codes)).toList(),
                shares(column, bins.stream().mapToDouble(ValueRun::rare)));
        return histogram(
                name,
                column,
                edges,
                categories,
                DoubleStream.concat(
                        bins.stream().mapToDouble(ValueRun::rows),
                        DoubleStream.of(
                                rowsOf(column, codes.unseen()),
                                column.missing()
                                        + (codes.missing() == CategoryCodes.NONE
                                                ? 0
                                                : rowsOf(column, codes.missing())))));
    }

    private static String label(ValueRun run, CategoryCodes codes) {
        String first = codes.names().apply((int) run.low());
        return run.low() == run.high() ? first : first + " … " + codes.names().apply((int) run.high());
    }

    private static double rowsOf(ColumnSketch column, int code) {
        return column.runs().stream()
                .filter(run -> run.isOnly(code))
                .mapToDouble(ValueRun::rows)
                .sum();
    }

    private static Histogram histogram(
            String name,
            ColumnSketch column,
            float[] edges,
            Histogram.@Nullable Categories categories,
            DoubleStream rows) {
        return new Histogram(name, edges, categories, shares(column, rows), column.effectiveRows());
    }

    private static double[] shares(ColumnSketch column, DoubleStream rows) {
        double all = Math.max(1, column.rows());
        return rows.map(some -> Math.round(1e6 * some / all) / 1e6).toArray();
    }
}
