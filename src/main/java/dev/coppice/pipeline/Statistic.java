package dev.coppice.pipeline;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.table.ColumnType;

/** What a fitted step learnt of one column. This is a stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
@JsonSubTypes({
    @JsonSubTypes.Type(Statistic.Scale.class),
    @JsonSubTypes.Type(Statistic.Fill.class),
    @JsonSubTypes.Type(Statistic.Codes.class)
})
public sealed interface Statistic {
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
    }
}
