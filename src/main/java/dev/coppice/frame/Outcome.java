package dev.coppice.frame;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What came of a whole-table step, or of a part of one.
 *
 * @param inputs for each side, the rows that were read and those that reached the step; none from a gather
 * @param unmatched the rows of a join's first side that matched no row
 * @param multiplied those that matched several
 * @param onHost the partitions that did not fit on the GPU, and that DuckDB ran
 */
public record Outcome(List<Written> inputs, long rows, long unmatched, long multiplied, int onHost) {
    public static final Outcome NONE = new Outcome(List.of(), 0, 0, 0, 0);

    public static Outcome ofRows(long rows) {
        return new Outcome(List.of(), rows, 0, 0, 0);
    }

    public static Outcome ofInputs(List<Written> inputs) {
        return new Outcome(inputs, 0, 0, 0, 0);
    }

    public Outcome plus(Outcome other) {
        List<Written> both = inputs.isEmpty() || other.inputs.isEmpty()
                ? Stream.concat(inputs.stream(), other.inputs.stream()).toList()
                : IntStream.range(0, inputs.size())
                        .mapToObj(side -> inputs.get(side).plus(other.inputs.get(side)))
                        .toList();
        return new Outcome(
                both,
                rows + other.rows,
                unmatched + other.unmatched,
                multiplied + other.multiplied,
                onHost + other.onHost);
    }
}
