package dev.coppice.lib.frame.duckdb.scan;

import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.dataset.FieldPath;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.inspect.FieldNode;
import dev.coppice.lib.frame.inspect.FieldSource;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.ColumnType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Learns Parquet files' columns and row groups from their footers. */
public final class ParquetFooter {
    /** The form of a column of Parquet's null type. */
    static final String NO_VALUES = "\"NULL\"";

    /** The form of a decimal of more than 38 digits, for which DuckDB gives wrong values. */
    static final String LONG_DECIMAL = "LONG DECIMAL";

    private static final String STRUCT = "STRUCT";
    private static final String NESTED = "NESTED";

    /** {@code path} is a Parquet file that has this one's footer, and none of its rows. */
    public record Copy(StoredFile file, Path path) {}

    /** What a footer says. {@code rowGroups} are the rows in each. */
    public record Contents(StoredFile file, List<FieldNode> columns, List<Long> rowGroups, Warnings warnings) {}

    /** A node of the schema's tree, which is stored depth first. */
    private record Node(
            String path,
            String name,
            int children,
            String form,
            @Nullable Integer id) {}

    private record Group(String path, long rows, @Nullable String lacking) {}

    private ParquetFooter() {}

    /** Takes many files at once, because planning a query costs far more than reading a footer. */
    public static List<Contents> inspect(DuckDb db, List<Copy> files) {
        List<String> paths = files.stream().map(file -> file.path().toString()).toList();
        String list = paths.stream().map(DuckDb::literal).collect(Collectors.joining(", "));
        Map<String, List<Node>> nodes;
        Map<String, List<Group>> groups;
        db.reading(files.getFirst().file().location().label());
        try {
            nodes = db
                    .list(
                            nodesQuery(list),
                            row -> new Node(
                                    row.getString(1), row.getString(2), row.getInt(3), row.getString(4), (Integer)
                                            row.getObject(5)))
                    .stream()
                    .collect(Collectors.groupingBy(Node::path));
            groups =
                    db
                            .list(
                                    groupsQuery(list),
                                    row -> new Group(row.getString(1), row.getLong(2), row.getString(3)))
                            .stream()
                            .collect(Collectors.groupingBy(Group::path));
        } catch (CoppiceException e) {
            if (files.size() == 1) {
                throw e;
            }
            // One at a time, so that the failure names its own file.
            return files.stream()
                    .flatMap(file -> inspect(db, List.of(file)).stream())
                    .toList();
        }
        return IntStream.range(0, files.size())
                .mapToObj(i -> contents(
                        files.get(i).file(),
                        Objects.requireNonNull(nodes.get(paths.get(i))).iterator(),
                        groups.getOrDefault(paths.get(i), List.of())))
                .toList();
    }

    private static String nodesQuery(String files) {
        return """
            SELECT file_name, name, coalesce(num_children, 0),
              CASE WHEN repetition_type = 'REPEATED' THEN 'NESTED'
              WHEN num_children > 0 AND converted_type IS NULL AND logical_type IS NULL THEN 'STRUCT'
              WHEN num_children > 0 THEN 'NESTED'
              WHEN precision > 38 THEN '%s' WHEN type = 'INT96' THEN type ELSE coalesce(duckdb_type, 'NESTED') END,
              CAST(field_id AS INTEGER)
            FROM parquet_schema([%s]) ORDER BY file_name, column_id""".formatted(LONG_DECIMAL, files);
    }

    private static String groupsQuery(String files) {
        return """
            SELECT file_name, any_value(row_group_num_rows),
              min(CASE WHEN compression IN ('LZ4', 'LZO') THEN compression
              WHEN contains(encodings, 'BYTE_STREAM_SPLIT') AND type NOT IN ('FLOAT', 'DOUBLE')
              THEN 'BYTE_STREAM_SPLIT on ' || type END || ' (column ''' || path_in_schema || ''')')
            FROM parquet_metadata([%s]) GROUP BY file_name, row_group_id ORDER BY file_name, row_group_id""".formatted(files);
    }

    private static Contents contents(StoredFile file, Iterator<Node> nodes, List<Group> groups) {
        String name = file.location().label();
        Warnings warnings = new Warnings();
        groups.stream()
                .filter(group -> group.lacking() != null)
                .findFirst()
                .ifPresent(group -> warnings.add(
                        "encoding",
                        "%s uses %s, which DuckDB cannot decode. Write it again with default encodings, and snappy or zstd."
                                .formatted(name, group.lacking())));
        List<FieldNode> columns = fields(nodes, nodes.next().children(), FieldPath.ROOT);
        return new Contents(file, columns, groups.stream().map(Group::rows).toList(), warnings);
    }

    /** Takes so many nodes, each with all that is below it. */
    private static List<FieldNode> fields(Iterator<Node> nodes, int count, FieldPath parent) {
        List<FieldNode> fields = new ArrayList<>();
        while (fields.size() < count) {
            Node node = nodes.next();
            FieldPath path = parent.child(node.name(), fields.size());
            boolean struct = node.form().equals(STRUCT);
            List<FieldNode> children = List.of();
            if (struct && path.names().size() < FieldNode.MAX_DEPTH) {
                children = fields(nodes, node.children(), path);
            } else {
                for (long left = node.children(); left > 0; left--) {
                    left += nodes.next().children();
                }
            }
            String form = struct ? NESTED : node.form();
            fields.add(new FieldNode(
                    node.name(),
                    type(form),
                    form,
                    new FieldSource.Stored(path, type(form), node.id()),
                    isVariant(children) ? List.of() : children));
        }
        return fields;
    }

    /** DuckDB does not show the annotation of a variant, whose fields are its encoding. */
    private static boolean isVariant(List<FieldNode> fields) {
        return fields.stream().anyMatch(field -> field.name().equals("metadata") && "BLOB".equals(field.form()))
                && fields.stream().allMatch(field -> field.name().matches("metadata|value|typed_value"));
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
