package dev.coppice.lib.table;

import java.util.Arrays;
import java.util.List;

/** Some rows of a table, by column. */
public record Batch(Schema schema, List<Values> columns, int rows) {
    public Batch {
        if (columns.size() != schema.size()) {
            throw new IllegalArgumentException(columns.size() + " columns of values for " + schema);
        }
    }

    /** The rows from {@code from} to below {@code to}. They are copied unless they start at the first. */
    public Batch slice(int from, int to) {
        return new Batch(
                schema,
                from == 0
                        ? columns
                        : columns.stream()
                                .map(values -> slice(values, from, to))
                                .toList(),
                to - from);
    }

    private static Values slice(Values values, int from, int to) {
        return switch (values) {
            case Values.Doubles doubles -> new Values.Doubles(Arrays.copyOfRange(doubles.values(), from, to));
            case Values.Strings strings -> new Values.Strings(Arrays.copyOfRange(strings.values(), from, to));
            case Values.Longs longs ->
                new Values.Longs(
                        Arrays.copyOfRange(longs.values(), from, to), Arrays.copyOfRange(longs.missing(), from, to));
        };
    }
}
