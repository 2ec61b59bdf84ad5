package dev.coppice.lib.csv.inference;

import dev.coppice.lib.csv.RecordScanner;
import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.csv.RowStream;
import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FileColumn;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads on past a file's head, for the columns that the head left open: those with no value, and dates in either order. */
public final class ExtendedSample {
    /** How many values settle the type of a column that was empty in the head. */
    private static final int ENOUGH_VALUES = 10_000;

    private static final int ROWS_BETWEEN_CHECKS = 1024;

    /** {@code whole} is whether every row was read, or as many as it took to settle the columns. */
    public record Result(List<InferredColumn> columns, Warnings warnings, long bytesRead, boolean whole) {}

    private final String name;
    private final Dialect dialect;
    private final CsvOptions options;
    private final DatePatterns dates;

    public ExtendedSample(String name, Dialect dialect, CsvOptions options, DatePatterns dates) {
        this.name = name;
        this.dialect = dialect;
        this.options = options;
        this.dates = dates;
    }

    /** Gives all of the file's columns, of which those that {@code open} accepts are typed anew. */
    public Result read(
            InputStream text,
            long maxBytes,
            List<InferredColumn> columns,
            Predicate<InferredColumn> open,
            ColumnNaming naming)
            throws IOException {
        Map<Integer, Spellings> seen = new TreeMap<>();
        IntStream.range(0, columns.size())
                .filter(field -> open.test(columns.get(field)))
                .forEach(field -> seen.put(field, new Spellings()));
        SpellingClassifier classifier = new SpellingClassifier(dialect, dates);
        RowLayout layout = new RowLayout(
                dialect, columns.stream().map(InferredColumn::column).toList(), List.of());
        RowStream rows = new RowStream(text, dialect, TextHead.MAX_BYTES, maxBytes);
        boolean settled = false;
        for (long row = 1; !settled && rows.next(); row++) {
            RecordScanner in = rows.record();
            boolean cut = !in.isTerminated() && rows.bytesRead() == maxBytes;
            if (!cut && !layout.passesOver(in) && layout.shapeFault(in, 0) == null) {
                seen.forEach((field, values) -> {
                    if (field < in.fields()) {
                        classifier.add(values, in.bytes(field), in.start(field), in.end(field), rows.line());
                    }
                });
            }
            settled = row % ROWS_BETWEEN_CHECKS == 0 && seen.values().stream().allMatch(this::isSettled);
        }
        Warnings warnings = new Warnings();
        String decimal = options.decimal() == null
                        && columns.stream().anyMatch(column -> FileColumn.DECIMAL_COMMA.equals(column.form()))
                ? ","
                : options.decimal();
        TextTypes types = new TextTypes(
                List.copyOf(seen.values()),
                dialect.delimiter(),
                decimal,
                dialect.thousands(),
                dates,
                line -> "line " + line + " of " + name,
                warnings);
        List<InferredColumn> typed = new ArrayList<>(columns);
        seen.forEach((field, values) -> {
            InferredColumn head = columns.get(field);
            // A date column stays one: a stray value further down is a bad row.
            typed.set(
                    field,
                    types.field(
                            head.name(),
                            head.column(),
                            values,
                            head.type() == null ? naming.declared(head.column()) : head.type()));
        });
        return new Result(typed, warnings, rows.bytesRead(), settled || rows.bytesRead() < maxBytes);
    }

    private boolean isSettled(Spellings values) {
        return values.find(Spellings.Kind.DATE)
                .filter(found -> found.datePatterns() != 0)
                .map(found -> !dates.isAmbiguous(found.datePatterns()))
                .orElseGet(() -> values.values().stream()
                                .mapToLong(Spellings.Seen::count)
                                .sum()
                        >= ENOUGH_VALUES);
    }
}
