package dev.coppice.executor.profile;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.datasketches.common.ArrayOfItemsSerDe;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.FrequentItemsSketch;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.HllUnion;
import org.jspecify.annotations.Nullable;

/** Counts every value exactly until its table is full. From then on it keeps the commonest, and estimates the rest. */
final class ValueSketch<T extends Comparable<T>> {
    /** {@code distinct} is null while the counts are exact. */
    record State(byte[] counts, byte @Nullable [] distinct, long uncounted) {}

    record Counted<T>(T value, long count) {}

    private final ArrayOfItemsSerDe<T> form;
    private final FrequentItemsSketch<T> counts;
    private final int distinctBits;
    private final ObjLongConsumer<T> overflow;
    private @Nullable HllUnion distinct;

    /** The most occurrences of any one value that {@link #addToBatch} can have left out of the counts. */
    private long uncounted;

    /** Once the table is full, {@code overflow} is given what it held, and every later value. */
    ValueSketch(ArrayOfItemsSerDe<T> form, int slots, int distinctBits, ObjLongConsumer<T> overflow) {
        this.form = form;
        this.counts = new FrequentItemsSketch<>(slots);
        this.distinctBits = distinctBits;
        this.overflow = overflow;
    }

    boolean isExact() {
        return distinct == null;
    }

    void add(T value, long count) {
        if (distinct != null
                || (counts.getNumActiveItems() == counts.getMaximumMapCapacity() && counts.getEstimate(value) == 0)) {
            estimate(value, count);
        }
        counts.update(value, count);
    }

    /** Whether so many distinct values are sure to overflow the table. */
    boolean overflows(int values) {
        return values > counts.getMaximumMapCapacity();
    }

    /**
     * Starts a batch of distinct values that {@link #overflows}, and gives the count up to which a value of it is rare. No
     * more values can exceed that than the table holds. Counting the others would only push them out again.
     */
    long startBatch(long rows) {
        long rare = Math.ceilDiv(rows, counts.getMaximumMapCapacity());
        var _ = estimating();
        uncounted += rare;
        return rare;
    }

    /**
     * Adds a value of that batch. If it is rare, it counts only as one more distinct value. Unlike {@link #add}, this tells
     * {@code overflow} nothing.
     */
    void addToBatch(T value, long count, long rare) {
        addDistinct(value);
        if (count > rare) {
            counts.update(value, count);
        }
    }

    private void addDistinct(T value) {
        if (value instanceof Long number) {
            estimating().update(number.longValue());
        } else {
            estimating().update(value.toString());
        }
    }

    private HllUnion estimating() {
        if (distinct == null) {
            distinct = new HllUnion(distinctBits);
            rows(counts, ErrorType.NO_FALSE_NEGATIVES).forEach(row -> estimate(row.value(), row.count()));
        }
        return requireNonNull(distinct);
    }

    private void estimate(T value, long count) {
        addDistinct(value);
        overflow.accept(value, count);
    }

    State state() {
        return new State(counts.toByteArray(form), distinct == null ? null : distinct.toCompactByteArray(), uncounted);
    }

    void merge(State other) {
        FrequentItemsSketch<T> theirs = FrequentItemsSketch.getInstance(MemorySegment.ofArray(other.counts()), form);
        if (other.distinct() == null) {
            rows(theirs, ErrorType.NO_FALSE_NEGATIVES).forEach(row -> add(row.value(), row.count()));
        } else {
            estimating().update(HllSketch.heapify(other.distinct()));
            counts.merge(theirs);
            uncounted += other.uncounted();
        }
    }

    long distinct() {
        return distinct == null ? counts.getNumActiveItems() : Math.round(distinct.getEstimate());
    }

    /** Every value if the counts are exact, else those that surely stand out. */
    Stream<Counted<T>> counted() {
        return rows(counts, isExact() ? ErrorType.NO_FALSE_NEGATIVES : ErrorType.NO_FALSE_POSITIVES)
                .filter(row -> row.count() > uncounted);
    }

    /** The commonest values. Of values with equal counts, the least comes first. */
    List<Counted<T>> commonest(int most) {
        return counted()
                .sorted(Comparator.<Counted<T>>comparingLong(row -> -row.count())
                        .thenComparing(Counted::value))
                .limit(most)
                .toList();
    }

    private static <T> Stream<Counted<T>> rows(FrequentItemsSketch<T> sketch, ErrorType which) {
        return Stream.of(sketch.getFrequentItems(which)).map(row -> new Counted<>(row.getItem(), row.getLowerBound()));
    }
}
