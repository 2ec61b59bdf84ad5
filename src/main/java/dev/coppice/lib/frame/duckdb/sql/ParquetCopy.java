package dev.coppice.lib.frame.duckdb.sql;

import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.duckdb.binding.Chunk;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes relations as the Parquet files that users read. */
public final class ParquetCopy {
    private static final long USUAL_GROUP_ROWS = 122_880;

    /** What a cell may take in a thread's buffers, with room for a short string and for the encoder's copies. */
    private static final long CELL_BYTES = 512;

    /** What a thread sets aside for the dictionary of each column of strings, however few they are. */
    private static final long DICTIONARY_BYTES = 1 << 20;

    private ParquetCopy() {}

    /** The relation's first columns are the {@link ProgramSql#result}s that the schema names. Gives the rows written. */
    public static long write(DuckDb db, String relation, Schema schema, Path file) {
        String columns = IntStream.range(0, schema.size())
                .mapToObj(i -> named(ProgramSql.result(i), schema.columns().get(i)))
                .collect(Collectors.joining(", "));
        return db.update("COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, ROW_GROUP_SIZE %d%s)"
                .formatted(
                        columns,
                        relation,
                        DuckDb.literal(file.toAbsolutePath().toString()),
                        groupRows(db, schema.size()),
                        dictionaryLimit(db.settings(), schema)));
    }

    /** An option that shrinks the dictionaries if they would take over a quarter of the budget, or else nothing. */
    private static String dictionaryLimit(FrameSettings settings, Schema schema) {
        long strings = schema.columns().stream()
                .filter(column -> column.type() == ColumnType.STRING)
                .count();
        long bytes = settings.memoryBytes() / 4 / settings.threads() / Math.max(1, strings);
        return bytes >= DICTIONARY_BYTES ? "" : ", STRING_DICTIONARY_PAGE_SIZE_LIMIT " + Math.max(1, bytes);
    }

    /** Each thread holds a whole row group while it encodes it. */
    static long groupRows(DuckDb db, long cellsARow) {
        FrameSettings settings = db.settings();
        return Math.clamp(
                settings.memoryBytes() / settings.threads() / cellsARow / CELL_BYTES, Chunk.MAX_ROWS, USUAL_GROUP_ROWS);
    }

    /** The file must bear the columns' own names, and DuckDB takes those only as identifiers. */
    private static String named(String value, Column column) {
        return (column.type() == ColumnType.TIMESTAMP ? "make_timestamp(" + value + ")" : value) + " AS \""
                + column.name().replace("\"", "\"\"").replace('\0', ' ') + '"';
    }
}
