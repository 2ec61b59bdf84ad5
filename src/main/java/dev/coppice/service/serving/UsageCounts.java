package dev.coppice.service.serving;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a version did with some requests. This is a stored format.
 *
 * @param nanos of the answered requests together
 * @param latencies those requests, by {@link #bucket}
 * @param errors the other requests, by their code
 * @param dropped copies that a shadow had no time or room for
 * @param skipped copies that were tensors of other features than the shadow's
 * @param tensors the answered requests that sent features, and so skipped the pipeline
 */
public record UsageCounts(
        long rows,
        long nanos,
        Map<Integer, Long> latencies,
        Map<String, Long> errors,
        @Nullable String lastError,
        long dropped,
        long skipped,
        long tensors,
        ShadowDifference difference) {
    static final UsageCounts NONE = new UsageCounts(0, 0, Map.of(), Map.of(), null, 0, 0, 0, ShadowDifference.NONE);
    static final int BUCKETS = Long.SIZE * 8;

    /** Eight buckets to each doubling, so a bucket's middle is within 7% of its values. */
    static int bucket(long nanos) {
        int shift = Math.max(0, 60 - Long.numberOfLeadingZeros(nanos));
        return 8 * shift + (int) (nanos >> shift);
    }

    private static double middle(int bucket) {
        return bucket < 16 ? bucket : Math.scalb(8.5 + bucket % 8, bucket / 8 - 1);
    }

    public long answered() {
        return total(latencies);
    }

    public long failed() {
        return total(errors);
    }

    /** The nanoseconds within which this share of the answered requests ended. */
    public double latency(double share) {
        long left = (long) Math.ceil(share * answered());
        for (Map.Entry<Integer, Long> bucket : new TreeMap<>(latencies).entrySet()) {
            left -= bucket.getValue();
            if (left <= 0) {
                return middle(bucket.getKey());
            }
        }
        return Double.NaN;
    }

    /** The answered requests that took longer than this, to within a bucket. */
    public long slowerThan(double limitNanos) {
        return latencies.entrySet().stream()
                .filter(bucket -> middle(bucket.getKey()) > limitNanos)
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    UsageCounts plus(UsageCounts later) {
        return new UsageCounts(
                rows + later.rows,
                nanos + later.nanos,
                sum(latencies, later.latencies),
                sum(errors, later.errors),
                later.lastError != null ? later.lastError : lastError,
                dropped + later.dropped,
                skipped + later.skipped,
                tensors + later.tensors,
                difference.plus(later.difference));
    }

    private static long total(Map<?, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    private static <K> Map<K, Long> sum(Map<K, Long> some, Map<K, Long> more) {
        Map<K, Long> sum = new TreeMap<>(some);
        more.forEach((key, count) -> sum.merge(key, count, Long::sum));
        return sum;
    }
}
