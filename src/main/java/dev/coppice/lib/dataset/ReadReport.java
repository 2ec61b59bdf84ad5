package dev.coppice.lib.dataset;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a pass over files has to say of their rows: the text that it skipped, and where it decoded the rest.
 *
 * @param dropped if it selected rows by a chain of filters, how many each one dropped; otherwise empty
 */
public record ReadReport(BadRows badRows, TextRows textRows, List<Long> dropped) {
    public static final ReadReport NONE = new ReadReport(BadRows.NONE, TextRows.NONE);

    public ReadReport(BadRows badRows, TextRows textRows) {
        this(badRows, textRows, List.of());
    }

    public ReadReport withDropped(List<Long> counts) {
        return new ReadReport(badRows, textRows, counts);
    }

    public ReadReport plus(ReadReport other) {
        List<Long> both = dropped.isEmpty() || other.dropped.isEmpty()
                ? Stream.concat(dropped.stream(), other.dropped.stream()).toList()
                : IntStream.range(0, dropped.size())
                        .mapToObj(i -> dropped.get(i) + other.dropped.get(i))
                        .toList();
        return new ReadReport(badRows.plus(other.badRows), textRows.plus(other.textRows), both);
    }

    /** The counts as a job's result has them, which is null if no text was read. */
    public @Nullable TextRows textRowsIfAny() {
        return textRows.equals(TextRows.NONE) ? null : textRows;
    }
}
