package dev.coppice.lib.csv;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FieldPath;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.ValueParser;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the rows of one text file hold, and which columns are wanted of them.
 *
 * @param names of all its fields
 * @param keys where each field lies in a line of JSON; empty if lines are not to be parsed as JSON
 */
public record RowLayout(Dialect dialect, List<String> names, List<Output> outputs, List<FieldPath> keys) {
    public RowLayout(Dialect dialect, List<String> names, List<Output> outputs) {
        this(dialect, names, outputs, List.of());
    }

    /** A wanted column. */
    public sealed interface Output {
        Column column();

        /** What messages call it. */
        default String name() {
            return column().name();
        }
    }

    /** Comes from the field at {@code index}. */
    public record Field(Column column, String name, int index, ValueParser parser) implements Output {}

    /** Is not in the file. The value is its folder's, in the form of {@link DataFile#partition}, or else missing. */
    public record Constant(Column column, @Nullable String value) implements Output {

        /** The last value read, unless it is a string, as {@link dev.coppice.lib.text.ParsedValue#bits}. */
        public long bits() {
            String text = requireNonNull(value);
            return switch (column.type()) {
                case DOUBLE -> Double.doubleToRawLongBits(Double.parseDouble(text));
                case BOOLEAN -> Boolean.parseBoolean(text) ? 1 : 0;
                case INTEGER, TIMESTAMP -> Long.parseLong(text);
                case STRING, UNSUPPORTED -> 0;
            };
        }
    }

    public static RowLayout of(Layout layout, DataFile file, Schema wanted) {
        List<String> names = layout.columns().stream().map(FileColumn::column).toList();
        List<Output> outputs = wanted.columns().stream()
                .map(column -> layout.textColumn(column.name())
                        .<Output>map(text -> new Field(
                                column, names.get(text.field()), text.field(), new ValueParser(text.format())))
                        .orElseGet(() -> new Constant(column, file.partition().get(column.name()))))
                .toList();
        Dialect dialect = requireNonNull(layout.dialect());
        List<FieldPath> keys = dialect.has(Dialect.Trait.JSON_LINES)
                ? IntStream.range(0, names.size()).mapToObj(layout::path).toList()
                : List.of();
        return new RowLayout(dialect, names, outputs, keys);
    }

    /** For numbering rows. Every line of JSON that is not blank has a number, so none needs parsing. */
    public RowLayout forCounting() {
        return new RowLayout(dialect.skippingBadRows(), names, outputs);
    }

    /** Whether the record is no row. In CSV of one column, a blank line is how a missing value is written. */
    public boolean passesOver(RecordScanner record) {
        return (names.size() > 1 || dialect.has(Dialect.Trait.JSON_LINES))
                && record.isBlank(0)
                && (record.fields() == 1 || (dialect.has(Dialect.Trait.EMPTY_ROWS) && record.isBlankFrom(1)))
                && record.fatal() == null
                && record.strayQuote() < 0;
    }

    /** What keeps the record from being a row of this layout, if anything. A delimiter at its end starts no field. */
    public @Nullable RowFault shapeFault(RecordScanner record, int position) {
        int found = record.fields();
        RowFault.Kind kind = record.fatal();
        if (kind == null && dialect.has(Dialect.Trait.JSON_LINES)) {
            return null;
        } else if (kind == null && record.strayQuote() >= 0) {
            return new RowFault(RowFault.Kind.STRAY_QUOTE, record.recordLine(), position, record.strayQuote(), "");
        } else if (kind == null && found < names.size() && !dialect.padShortRows()) {
            kind = RowFault.Kind.TOO_FEW_FIELDS;
        } else if (kind == null && !record.isBlankFrom(names.size())) {
            kind = RowFault.Kind.TOO_MANY_FIELDS;
        }
        return kind == null ? null : new RowFault(kind, record.recordLine(), position, found, "");
    }
}
