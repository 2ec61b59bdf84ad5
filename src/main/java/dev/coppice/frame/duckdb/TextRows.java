package dev.coppice.frame.duckdb;

import dev.coppice.frame.duckdb.TextRecords.Row;
import dev.coppice.spec.BadRows;
import dev.coppice.spec.Dialect;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The well-formed data rows of a text file: those that get a row number. */
final class TextRows {
    private final TextRecords records;
    private final String file;
    private final Dialect dialect;
    private final List<String> names;
    private final Consumer<BadRows.Sample> malformed;
    private long emptyRows;

    TextRows(TextRecords records, String file, Dialect dialect, List<String> names, Consumer<BadRows.Sample> malformed)
            throws IOException {
        this.records = records;
        this.file = file;
        this.dialect = dialect;
        this.names = names;
        this.malformed = malformed;
        if (dialect.header()) {
            var _ = records.next();
        }
    }

    @Nullable
    Row next() throws IOException {
        for (Row row = records.next(); row != null; row = records.next()) {
            // With one column, a blank line is how a missing value is written.
            if (names.size() > 1 && row.isBlankLine()) {
                continue;
            }
            if (names.size() > 1
                    && dialect.has(Dialect.Trait.EMPTY_ROWS)
                    && row.fields().getFirst().isBlank()
                    && row.filled() == 0) {
                emptyRows++;
                continue;
            }
            String fault = fault(row);
            if (fault == null) {
                return row;
            }
            malformed.accept(new BadRows.Sample(file, row.line(), fault));
        }
        return null;
    }

    /** The rows of nothing but delimiters that were passed over. */
    long emptyRows() {
        return emptyRows;
    }

    private @Nullable String fault(Row row) {
        int found = row.fields().size();
        int wanted = names.size();
        if (row.strayQuote() >= 0) {
            return "column '%s' has text after its closing quote. Mend it, or set csv.quote to \"\" if quotes are plain text"
                    .formatted(names.get(Math.min(row.strayQuote(), wanted - 1)));
        }
        if (found < wanted && !dialect.padShortRows()) {
            return "it has %d of %d fields, and ends before column '%s'. Set csv.padShortRows to read the rest as missing"
                    .formatted(found, wanted, names.get(found));
        }
        if (found > wanted && !row.fields().subList(wanted, found).stream().allMatch(String::isBlank)) {
            return "it has %d fields, where %d end with column '%s'. Quote a value that holds the delimiter, or check csv.delimiter and csv.skipLines"
                    .formatted(found, wanted, names.getLast());
        }
        return null;
    }

    /** Writes the first {@code width} fields as a line of standard CSV. */
    static void write(Row row, int width, Writer out) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < width; i++) {
            String field = i < row.fields().size() ? row.fields().get(i) : "";
            line.append(i == 0 ? "\"" : ",\"")
                    .append(field.replace("\"", "\"\""))
                    .append('"');
        }
        out.append(line.append('\n'));
    }
}
