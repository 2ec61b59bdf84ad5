package dev.coppice.lib.xgboost;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.PredictionIntervals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Split conformal prediction. Held-out rows are cut into bands by their predictions, and each band's intervals end at two of its
 * residuals, so that as many new labels fall below as above.
 */
final class ConformalIntervals {
    private static final int MAX_ROWS = 200_000;
    private static final int MAX_BANDS = 10;

    /** A band has rows enough for so many to fall outside its intervals. With fewer, its ends would be noisy. */
    private static final int MISSES_A_BAND = 40;

    /** Many rows may share a prediction, whose last digits differ between devices. A band ends only in a gap of more than this share. */
    private static final double ROUNDING = 1e-5;

    private record Row(double prediction, double label) {}

    /** The {@code coverage} and the mean {@code intervalWidth} of some intervals. */
    static final class Coverage {
        private final double[] sums = new double[3];

        void add(PredictionIntervals intervals, Predicted rows) {
            counted(rows).forEach(row -> add(intervals, row));
        }

        private void add(PredictionIntervals intervals, Row row) {
            float lower = (float) intervals.lower(row.prediction);
            float upper = (float) intervals.upper(row.prediction);
            sums[0]++;
            sums[1] += lower <= row.label && row.label <= upper ? 1 : 0;
            sums[2] += upper - lower;
        }

        Map<String, Double> overAll(Collective workers) {
            return metrics(workers.sum(sums));
        }

        private static Map<String, Double> metrics(double[] sums) {
            return Metrics.finite(new TreeMap<>(
                    Map.of(Metrics.COVERAGE, sums[1] / sums[0], Metrics.INTERVAL_WIDTH, sums[2] / sums[0])));
        }
    }

    private final List<Row> sample;
    private final double coverage;
    private final @Nullable Double least;

    /** {@code rows} are this worker's values. Every worker calls this together, and gets the same sample. */
    ConformalIntervals(List<Predicted> rows, double coverage, @Nullable Double least, Collective workers) {
        this.coverage = coverage;
        this.least = least;
        long own = rows.stream().flatMap(ConformalIntervals::counted).count();
        long all = workers.sum(new long[] {own})[0];
        long needed = 2 * (long) Math.ceil(2 / (1 - coverage) - 1 - 1e-9);
        if (all < needed) {
            throw CoppiceException.invalidData(
                    "Cannot find 'intervals' with a coverage of %s from %d validation rows: that takes %d. Widen 'validation', or lower the coverage."
                            .formatted(coverage, all, needed));
        }
        long stride = Math.ceilDiv(all, MAX_ROWS);
        double[] pairs = new double[2 * (int) Math.ceilDiv(all, stride)];
        AtomicLong next = new AtomicLong(workers.sumBefore(own));
        rows.stream().flatMap(ConformalIntervals::counted).forEach(row -> {
            long place = next.getAndIncrement();
            if (place % stride == 0) {
                pairs[(int) (2 * place / stride)] = row.prediction;
                pairs[(int) (2 * place / stride) + 1] = row.label;
            }
        });
        double[] gathered = workers.sum(pairs);
        List<Row> shuffled = IntStream.range(0, gathered.length / 2)
                .mapToObj(i -> new Row(gathered[2 * i], gathered[2 * i + 1]))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(shuffled, new SplittableRandom(0));
        sample = shuffled;
    }

    private static Stream<Row> counted(Predicted rows) {
        return IntStream.range(0, rows.rows())
                .filter(row -> rows.weight(row) > 0)
                .mapToObj(row -> new Row(rows.values()[row], rows.labels()[row]));
    }

    PredictionIntervals intervals() {
        return fit(sample);
    }

    /** Each half of the rows is measured with intervals from the other half, since intervals always cover the rows that made them. */
    Map<String, Double> crossFitted() {
        List<List<Row>> halves =
                List.of(sample.subList(0, sample.size() / 2), sample.subList(sample.size() / 2, sample.size()));
        Coverage measured = new Coverage();
        for (int half = 0; half < 2; half++) {
            PredictionIntervals others = fit(halves.get(1 - half));
            halves.get(half).forEach(row -> measured.add(others, row));
        }
        return Coverage.metrics(measured.sums);
    }

    private PredictionIntervals fit(List<Row> rows) {
        List<Row> sorted = rows.stream()
                .sorted(Comparator.comparingDouble(Row::prediction))
                .toList();
        int fewest = Math.max((int) Math.round(MISSES_A_BAND / (1 - coverage)), sorted.size() / MAX_BANDS);
        List<PredictionIntervals.Band> bands = new ArrayList<>();
        int from = 0;
        for (int to = fewest; to <= sorted.size() - fewest; to++) {
            double below = sorted.get(to - 1).prediction;
            double above = sorted.get(to).prediction;
            if (to - from >= fewest && above - below > ROUNDING * Math.abs(above)) {
                bands.add(band(sorted.subList(from, to), (below + above) / 2));
                from = to;
            }
        }
        bands.add(band(sorted.subList(from, sorted.size()), null));
        return new PredictionIntervals(coverage, bands, least);
    }

    private PredictionIntervals.Band band(List<Row> rows, @Nullable Double upTo) {
        double[] residuals = rows.stream()
                .mapToDouble(row -> row.label - row.prediction)
                .sorted()
                .toArray();
        int rank = (int) Math.ceil((residuals.length + 1) * (1 + coverage) / 2 - 1e-9);
        return new PredictionIntervals.Band(upTo, residuals[residuals.length - rank], residuals[rank - 1]);
    }
}
