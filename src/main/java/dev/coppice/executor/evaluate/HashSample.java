package dev.coppice.executor.evaluate;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * The rows with the lowest hashes, and of equal hashes the earlier. That is a uniform sample of a fixed size, which does
 * not depend on how the rows are shared among workers.
 */
public final class HashSample {
    /** {@code features} has each version's. */
    public record Row(long hash, double[][] features) {}

    private record Entry(Row row, long arrival) {}

    private static final Comparator<Entry> ORDER =
            Comparator.<Entry>comparingLong(entry -> entry.row.hash).thenComparingLong(Entry::arrival);

    private final PriorityQueue<Entry> kept = new PriorityQueue<>(ORDER.reversed());
    private final int size;
    private long arrivals;

    public HashSample(int size) {
        this.size = size;
    }

    /** Whether a row with this hash would be kept, for now. */
    boolean takes(long hash) {
        return kept.size() < size || (size > 0 && hash < kept.element().row.hash);
    }

    /** Rows with equal hashes must come in the dataset's order. */
    public void add(long hash, double[][] features) {
        kept.add(new Entry(new Row(hash, features), arrivals++));
        if (kept.size() > size) {
            kept.remove();
        }
    }

    /** One version's features, by feature and then by row. There must be a row. */
    public static List<double[]> byFeature(List<Row> sample, int version) {
        return IntStream.range(0, sample.getFirst().features()[version].length)
                .mapToObj(feature -> sample.stream()
                        .mapToDouble(row -> row.features()[version][feature])
                        .toArray())
                .toList();
    }

    public List<Row> rows() {
        return kept.stream().sorted(ORDER).map(Entry::row).toList();
    }
}
