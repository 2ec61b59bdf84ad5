package dev.coppice.frame.duckdb;

import dev.coppice.storage.Storage;
import dev.coppice.storage.StoredFile;
import dev.coppice.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Learns a Parquet file's columns and row groups from its footer. */
final class ParquetFooter {
    private static final String NO_VALUES = "\"NULL\"";

    /** A node of the schema's tree, which is stored depth first. */
    private record Node(String name, int children, String form) {}

    private record Group(long rows, @Nullable String lacking) {}

    private ParquetFooter() {}

    static FileFacts inspect(DuckDb db, Storage storage, StoredFile file, ColumnNaming naming) {
        String name = file.location().uri();
        String path = db.scratch().fileLiteral(storage.localPath(file));
        List<Node> nodes = topLevel(
                db.list("""
                SELECT name, coalesce(num_children, 0), CASE WHEN num_children > 0 OR repetition_type = 'REPEATED' THEN 'NESTED'
                  WHEN type = 'INT96' THEN type ELSE coalesce(duckdb_type, 'NESTED') END
                FROM parquet_schema(%s)""".formatted(path), row -> new Node(row.getString(1), row.getInt(2), row.getString(3))));
        List<Group> groups = db.list("""
                SELECT any_value(row_group_num_rows), min(CASE WHEN compression IN ('LZ4', 'LZO') THEN compression
                  WHEN contains(encodings, 'BYTE_STREAM_SPLIT') AND type NOT IN ('FLOAT', 'DOUBLE')
                  THEN 'BYTE_STREAM_SPLIT on ' || type END || ' (column ''' || path_in_schema || ''')')
                FROM parquet_metadata(%s) GROUP BY row_group_id ORDER BY row_group_id""".formatted(path), row -> new Group(row.getLong(1), row.getString(2)));

        Warnings warnings = new Warnings();
        groups.stream()
                .filter(group -> group.lacking() != null)
                .findFirst()
                .ifPresent(group -> warnings.add(
                        "encoding",
                        "%s uses %s, which DuckDB cannot decode. Write it again with default encodings, and snappy or zstd."
                                .formatted(name, group.lacking())));
        List<String> columns = naming.columns(nodes.stream().map(Node::name).toList(), name, warnings);
        List<FileFacts.Field> fields = new ArrayList<>();
        for (Node node : nodes) {
            fields.add(new FileFacts.Field(node.name(), columns.get(fields.size()), type(node.form()), node.form(), 0));
        }
        List<Long> rows = groups.stream().map(Group::rows).toList();
        return new FileFacts(
                file, fields, null, rows.stream().mapToLong(Long::longValue).sum(), true, rows, warnings);
    }

    private static List<Node> topLevel(List<Node> tree) {
        List<Node> top = new ArrayList<>();
        int descendants = 0;
        for (Node node : tree.subList(1, tree.size())) {
            if (descendants == 0) {
                top.add(node);
            } else {
                descendants--;
            }
            descendants += node.children();
        }
        return top;
    }

    private static @Nullable ColumnType type(String form) {
        return switch (form) {
            case NO_VALUES -> null;
            case "BOOLEAN" -> ColumnType.BOOLEAN;
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT" ->
                ColumnType.INTEGER;
            case "FLOAT", "DOUBLE" -> ColumnType.DOUBLE;
            case "VARCHAR", "JSON" -> ColumnType.STRING;
            case "DATE", ParquetScan.INT96 -> ColumnType.TIMESTAMP;
            case String other when other.startsWith("TIMESTAMP") -> ColumnType.TIMESTAMP;
            case String other when other.startsWith("DECIMAL") -> ColumnType.DOUBLE;
            default -> ColumnType.UNSUPPORTED;
        };
    }
}
