package dev.coppice.lib.csv;

import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.text.Bytes;
import java.util.List;

/**
 * Why a record cannot be read.
 *
 * @param line where it starts in the text that was decoded, from 0
 * @param record its position among that text's records, from 0
 * @param index the output of a bad value, the field of a stray quote, or else the number of fields
 * @param value the text of a bad value, or what is wrong with a line of JSON
 */
public record RowFault(Kind kind, int line, int record, int index, String value) {
    private static final String PLAIN_QUOTES = "Fix it, or set csv.quote to \"\" if quotes are plain text";

    /** What is wrong. */
    public enum Kind {
        OPEN_QUOTE,
        TOO_LONG,
        STRAY_QUOTE,
        TOO_FEW_FIELDS,
        TOO_MANY_FIELDS,
        NOT_TEXT,
        BAD_JSON,
        BAD_VALUE;

        /** Such a record is never skipped, since nobody can tell how many rows it has swallowed. */
        public boolean isFatal() {
            return this == OPEN_QUOTE || this == TOO_LONG;
        }
    }

    static RowFault ofValue(RecordScanner in, int record, int output, int field) {
        boolean text = Bytes.firstUndecoded(in.bytes(field), in.start(field), in.end(field)) < 0;
        return new RowFault(
                text ? Kind.BAD_VALUE : Kind.NOT_TEXT, in.recordLine(), record, output, Bytes.trim(in.string(field)));
    }

    /** The fault and its fix, in the words of a dataset's options. */
    public String explain(RowLayout layout) {
        List<String> names = layout.names();
        return switch (kind) {
            case OPEN_QUOTE -> "a quote opens and is not closed. " + PLAIN_QUOTES;
            case TOO_LONG -> "it is longer than " + RecordScanner.MAX_RECORD_BYTES + " bytes";
            case STRAY_QUOTE ->
                "column '%s' has text after its closing quote. %s"
                        .formatted(names.get(Math.min(index, names.size() - 1)), PLAIN_QUOTES);
            case TOO_FEW_FIELDS ->
                "it has %d of %d fields, and ends before column '%s'. Set csv.padShortRows to read the rest as missing, or csv.footerLines if it is a note below the table"
                        .formatted(index, names.size(), names.get(index));
            case TOO_MANY_FIELDS ->
                "it has %d fields, where %d end with column '%s'. Quote a value that holds the delimiter, or check csv.delimiter and csv.skipLines"
                        .formatted(index, names.size(), names.getLast());
            case NOT_TEXT ->
                "column '%s' is not %s text. Set csv.encoding, for example to windows-1252"
                        .formatted(
                                layout.outputs().get(index).name(),
                                layout.dialect().encoding());
            case BAD_JSON -> value;
            case BAD_VALUE -> explainValue(layout.outputs().get(index), layout.dialect());
        };
    }

    private String explainValue(RowLayout.Output output, Dialect dialect) {
        Column column = output.column();
        String options = column.type() == ColumnType.TIMESTAMP
                ? "csv.dateFormat or "
                : column.type() == ColumnType.DOUBLE && !dialect.has(Dialect.Trait.JSON_LINES)
                        ? "csv.decimal, csv.thousands or "
                        : "";
        return "column '%s' holds %s, which is not exactly of type %s. Choose its type with types, or set %scsv.nullValues"
                .formatted(output.name(), Warnings.quote(value), column.type(), options);
    }
}
