package dev.coppice.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.serving.LoadedModel;
import dev.coppice.spec.CsvOptions;
import dev.coppice.table.BatchBuilder;
import dev.coppice.table.Column;
import dev.coppice.table.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a CSV field as its column's type, under the options for missing values and numbers. */
final class CsvCells {
    private static final List<String> MISSING_WORDS =
            List.of("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "\\n", "?");
    private final List<Column> columns;
    private final BatchBuilder batch;
    private final boolean trims;
    private final Set<String> nullValues;
    private final String decimal;
    private final String thousands;
    private final @Nullable DateSpelling dates;

    /** What a number must look like, where the options spell numbers in a way of their own. */
    private final @Nullable Pattern localNumber;

    CsvCells(LoadedModel loaded, CsvOptions options, BatchBuilder batch) {
        this.dates = options.dateFormat() == null ? null : new DateSpelling(options.dateFormat());
        this.columns = loaded.model().inputs().columns();
        this.batch = batch;
        this.trims = !loaded.hasPaddedCategories();
        this.nullValues = Set.copyOf(requireNonNullElse(options.nullValues(), List.of()));
        this.thousands = requireNonNullElse(options.thousands(), "");
        this.decimal = requireNonNullElse(options.decimal(), thousands.equals(".") ? "," : ".");
        String groups = thousands.isEmpty() ? "" : "|\\d{1,3}(" + Pattern.quote(thousands) + "\\d{3})+";
        this.localNumber = decimal.equals(".") && thousands.isEmpty()
                ? null
                : Pattern.compile("[-+]?(\\d*" + groups + ")(" + Pattern.quote(decimal) + "\\d*)?([eE][-+]?\\d+)?");
    }

    /** Spaces around a field are dropped, as they are when a dataset is read. */
    void set(int column, String field) {
        String stripped = field.strip();
        if ((trims ? stripped : field).isEmpty() || nullValues.contains(stripped)) {
            return;
        }
        ColumnType type = columns.get(column).type();
        if (type != ColumnType.STRING && MISSING_WORDS.contains(stripped.toLowerCase(Locale.ROOT))) {
            return;
        }
        boolean local = localNumber != null && (type == ColumnType.DOUBLE || type == ColumnType.INTEGER);
        try {
            if (dates != null && type == ColumnType.TIMESTAMP) {
                batch.setText(column, dates.toIso(stripped));
            } else {
                batch.setText(column, local ? plainNumber(column, stripped) : trims ? stripped : field);
            }
        } catch (CoppiceException e) {
            String options = switch (type) {
                case TIMESTAMP -> " The 'nullValues' and 'dateFormat' options say how values are written.";
                case INTEGER, DOUBLE ->
                    " The 'nullValues', 'decimal' and 'thousands' options say how values are written.";
                default -> " The 'nullValues' option names texts that mean missing.";
            };
            throw new CoppiceException(e.code(), e.getMessage() + options, e);
        }
    }

    private String plainNumber(int column, String text) {
        if (!requireNonNull(localNumber).matcher(text).matches()) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read row %d, column '%s': '%s' is not a number with the decimal mark '%s'."
                            .formatted(batch.rows() + 1, columns.get(column).name(), text, decimal));
        }
        return text.replace(thousands, "").replace(decimal, ".");
    }
}
