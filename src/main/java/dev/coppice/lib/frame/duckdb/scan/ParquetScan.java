package dev.coppice.lib.frame.duckdb.scan;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.dataset.DeletionVector;
import dev.coppice.lib.dataset.FieldPath;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.delta.DeletedRows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.binding.DuckDbErrors;
import dev.coppice.lib.frame.duckdb.binding.RowFilters;
import dev.coppice.lib.storage.LocalFile;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.text.ValueParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The query of a run of Parquet row groups, without any deleted rows. A value that the dataset's type cannot hold fails it. */
public final class ParquetScan implements AutoCloseable {
    static final String INT96 = "INT96";

    private static final String ROW = "file_row_number";
    private static final long JULIAN_DAY_ZERO_MICROS = -2_440_588L * 86_400_000_000L;
    private static final long UNSIGNED_DAY_ERROR_MICROS = (86_400_000_000L % (1L << 32)) << 32;

    private final DuckDb db;
    private final Selection selection;
    private final long rows;
    private final RowFilters.@Nullable Filter live;
    private final LocalFile local;

    /** The query can be run until this is closed. */
    ParquetScan(DuckDb db, SplitFiles files, Selection selection) {
        this.db = db;
        this.selection = selection;
        Split split = selection.split();
        DeletionVector vector = selection.file().deleted();
        DeletedRows deleted = vector == null
                ? null
                : DeletedRows.of(files.storage(), vector, selection.file().file(), split);
        rows = split.rows() - (deleted == null ? 0 : deleted.count());
        local = files.open(split, selection.schema().names());
        try {
            live = deleted == null ? null : db.rowFilter(row -> !deleted.contains(row));
        } catch (RuntimeException | Error e) {
            local.close();
            throw e;
        }
    }

    /** How many rows the query gives. */
    long rows() {
        return rows;
    }

    /** The selected columns, then {@link SplitSql#ROW}. */
    String query() {
        Layout layout = selection.layout();
        List<String> outputs = new ArrayList<>();
        for (Column column : selection.schema().columns()) {
            int index = layout.indexOf(column.name());
            String value = index < 0
                    ? selection.constant(column)
                    : convert(field(layout.path(index)), layout.columns().get(index), column.type());
            outputs.add((column.type() == ColumnType.DOUBLE ? Selection.withoutNan(value) : value) + " AS "
                    + SplitSql.column(outputs.size()));
        }
        outputs.add(ROW + " AS " + SplitSql.ROW);
        String aliases = IntStream.range(
                        0,
                        Objects.requireNonNullElse(
                                layout.width(), layout.columns().size()))
                .mapToObj(i -> "v" + i)
                .collect(Collectors.joining(", "));
        String file = DuckDb.literal(db.plainName(local.path()));
        return "SELECT %s FROM read_parquet(%s, hive_partitioning = false) AS file(%s)%s"
                .formatted(String.join(", ", outputs), file, aliases, where());
    }

    private String where() {
        Split split = selection.split();
        List<String> conditions = new ArrayList<>();
        if (split.rows() != selection.file().rows()) {
            conditions.add(
                    "%1$s >= %2$d AND %1$s < %3$d".formatted(ROW, split.firstRow(), split.firstRow() + split.rows()));
        }
        if (live != null) {
            conditions.add(live.sql(ROW));
        }
        return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
    }

    /** By position, since DuckDB changes names that differ only in case. */
    private static String field(FieldPath path) {
        String field = "v" + path.positions().getFirst();
        for (int position : path.positions().subList(1, path.positions().size())) {
            field = "struct_extract_at(%s, %d)".formatted(field, position + 1);
        }
        return field;
    }

    @Override
    public void close() {
        try (local) {
            if (live != null) {
                live.close();
            }
        }
    }

    /** Whether a request's {@code types} can turn the one into the other. */
    public static boolean converts(ColumnType from, ColumnType to) {
        if (from == to || from == ColumnType.STRING || to == ColumnType.STRING) {
            return true;
        }
        return from != ColumnType.UNSUPPORTED && from != ColumnType.TIMESTAMP && to != ColumnType.TIMESTAMP;
    }

    private String convert(String field, FileColumn source, ColumnType to) {
        String file = selection.fileName();
        String form = Objects.requireNonNull(source.form());
        ColumnType from = source.type();
        if (form.equals(ParquetFooter.LONG_DECIMAL)) {
            throw invalidData("Cannot read %s: column '%s' is a decimal of more than 38 digits. Write it as a double."
                    .formatted(file, source.column()));
        }
        String value = switch (form) {
            case INT96 -> unwrap(field);
            case ParquetFooter.NO_VALUES -> "NULL";
            case "TIMESTAMP WITH TIME ZONE" -> "make_timestamp(epoch_us(" + field + "))";
            case "BLOB" -> "decode(" + field + ")";
            default -> field;
        };
        String cast = "TRY_CAST(%s AS %s)".formatted(value, Selection.sqlType(to));
        String lost;
        if (from == ColumnType.STRING && to != ColumnType.STRING) {
            cast = db.parser(to).value(value);
            lost = db.parser(to).is(value, ValueParser.Result.BAD);
        } else if (to == ColumnType.STRING) {
            return from == ColumnType.DOUBLE ? "nullif(" + cast + ", 'nan')" : cast;
        } else if (to == ColumnType.DOUBLE) {
            boolean longWhole = form.endsWith("BIGINT") || form.matches("DECIMAL\\((1[6-9]|[23]\\d),0\\)");
            if (!longWhole || source.declared()) {
                return cast;
            }
            lost = "CASE WHEN abs(%1$s) >= 9007199254740992 THEN CAST(%1$s AS HUGEINT) <> CAST(%2$s AS HUGEINT) END"
                    .formatted(cast, value);
        } else if (from != to || form.equals("UBIGINT")) {
            lost = "NOT isnan(CAST(%2$s AS DOUBLE)) AND CAST(%1$s AS BIGINT) IS DISTINCT FROM %2$s"
                    .formatted(cast, value);
        } else {
            return "CAST(%s AS %s)".formatted(value, Selection.sqlType(to));
        }
        String message = "%s || (%s + 1) || %s || left(CAST(%s AS VARCHAR), 60) || %s"
                .formatted(
                        DuckDb.literal("Cannot read " + file + ": row "),
                        ROW,
                        DuckDb.literal(": column '" + source.column() + "' holds '"),
                        value,
                        DuckDb.literal("', which is not exactly of type " + to + ". Choose its type with types."));
        // DuckDB may test a pipeline's filter on a row before it has found that row deleted.
        String bad = live == null ? lost : "(%s) AND %s".formatted(lost, live.sql(ROW));
        return "CASE WHEN %s THEN %s ELSE %s END".formatted(bad, DuckDbErrors.raise(message), cast);
    }

    /**
     * Spark writes its latest timestamps with a day number that has overflowed to a negative one, and reads them back
     * by overflowing again. DuckDB takes that number as unsigned, and so lands long before the calendar's first day.
     */
    private static String unwrap(String field) {
        return ("CASE WHEN epoch_us(%1$s) < %2$d"
                        + " THEN make_timestamp(CAST(CAST(epoch_us(%1$s) AS HUGEINT) - %3$d + 18446744073709551616 AS BIGINT))"
                        + " ELSE %1$s END")
                .formatted(field, JULIAN_DAY_ZERO_MICROS, UNSIGNED_DAY_ERROR_MICROS);
    }
}
