package dev.coppice.lib.pipeline.steps;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.stream.Stream;

/** What a fitted step learnt of one column. This is a stored format, in which the step's key says the type. */
public sealed interface Statistic
        permits Statistic.Bounds, Statistic.Scale, Statistic.Fill, Statistic.Codes, KeyedTable {
    /** The names of the entries that it is shipped with, in an archive. */
    default Stream<String> entries() {
        return Stream.empty();
    }

    /** What is shipped of it. */
    default Statistic forServing() {
        return this;
    }

    /**
     * For {@code normalize}.
     *
     * @param deviation of the sample, so 0 for a column that never varies
     */
    record Scale(double mean, double deviation) implements Statistic {}

    /**
     * For {@code fillMissing}.
     *
     * @param rows those that had a value; with none, nothing is filled
     */
    record Fill(double value, long rows) implements Statistic {}

    /** For {@code bucketize}. They ascend, and there are none for a column that never varies. */
    record Bounds(List<Double> bounds) implements Statistic {
        public Bounds {
            bounds = List.copyOf(bounds);
        }
    }

    /**
     * For {@code categorify}.
     *
     * @param vocabulary its name in an archive
     * @param size the values that have codes of their own
     */
    record Codes(String vocabulary, ColumnType type, int size) implements Statistic {
        public Codes {
            requireNonNull(vocabulary, "vocabulary");
            requireNonNull(type, "type");
        }

        @Override
        public Stream<String> entries() {
            return Stream.of(vocabulary);
        }
    }
}
