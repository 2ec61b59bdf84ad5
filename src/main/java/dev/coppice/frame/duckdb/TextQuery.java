package dev.coppice.frame.duckdb;

import dev.coppice.spec.Dialect;
import dev.coppice.spec.FileColumn;
import dev.coppice.table.Column;
import dev.coppice.table.ColumnType;
import java.util.ArrayList;
import java.util.List;

/** The query that turns a text file's untyped fields into the selected columns, followed by {@link #FAULT}. */
record TextQuery(Selection selection, Dialect dialect) {
    /** NULL for a good row, else the place of its first bad value, a colon and the text. */
    static final String FAULT = "fault";

    String over(String relation) {
        List<String> texts = new ArrayList<>(List.of("NULL AS nothing"));
        List<String> casts = new ArrayList<>(List.of("*"));
        List<String> outputs = new ArrayList<>();
        StringBuilder faults = new StringBuilder("CASE WHEN FALSE THEN ''");
        for (Column column : selection.schema().columns()) {
            int place = outputs.size();
            String value = SplitSql.column(place);
            int index = selection.layout().indexOf(column.name());
            if (index < 0) {
                outputs.add(selection.constant(column) + " AS " + value);
                continue;
            }
            FileColumn source = selection.layout().columns().get(index);
            ColumnType type = column.type();
            String text = "t" + place;

            String field = TextSource.withoutNulls(TextSource.field(index), dialect);
            texts.add(switch (type) {
                        case INTEGER, DOUBLE -> TextCasts.ungroup(field, dialect.thousands());
                        case TIMESTAMP -> TextCasts.strip(field);
                        case BOOLEAN, STRING, UNSUPPORTED -> field;
                    }
                    + " AS " + text);
            casts.add(TextCasts.cast(text, type, source.form(), source.declared()) + " AS " + value);
            outputs.add((type == ColumnType.DOUBLE ? Selection.withoutNan(value) : value) + " AS " + value);
            String failed = type == ColumnType.STRING
                    ? "contains(%s, chr(%d))".formatted(text, (int) TextSource.UNDECODED)
                    : TextCasts.failed(text, value, type);
            faults.append(" WHEN %s THEN '%d:' || %s".formatted(failed, place, text));
        }
        outputs.add(faults + " END AS " + FAULT);
        return "SELECT %s FROM (SELECT %s FROM (SELECT %s FROM %s))"
                .formatted(String.join(", ", outputs), String.join(", ", casts), String.join(", ", texts), relation);
    }

    /** What is wrong, and the mend. */
    String explain(String fault) {
        int colon = fault.indexOf(':');
        Column column = selection.schema().columns().get(Integer.parseInt(fault.substring(0, colon)));
        String text = fault.substring(colon + 1);
        if (text.indexOf(TextSource.UNDECODED) >= 0) {
            return "column '%s' is not %s text. Set csv.encoding, for example to windows-1252"
                    .formatted(column.name(), dialect.encoding());
        }
        String options = switch (column.type()) {
            case TIMESTAMP -> "csv.dateFormat or ";
            case DOUBLE -> "csv.decimal, csv.thousands or ";
            default -> "";
        };
        return "column '%s' holds %s, which is not exactly of type %s. Choose its type with types, or set %scsv.nullValues"
                .formatted(column.name(), Warnings.quote(text), column.type(), options);
    }
}
