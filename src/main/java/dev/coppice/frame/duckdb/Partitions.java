package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.CsvOptions;
import dev.coppice.spec.FileColumn;
import dev.coppice.storage.Percent;
import dev.coppice.table.Column;
import dev.coppice.table.ColumnType;
import dev.coppice.table.Schema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The columns that {@code key=value} folders give. A column of the file's own comes before a folder's. */
final class Partitions {
    private static final String NULL_MARKER = "__HIVE_DEFAULT_PARTITION__";

    /** One folder column: its text for each file that has one, by the file's place. */
    record Key(String name, String column, Map<Integer, String> texts, int firstFile) {}

    private final DuckDb db;
    private final List<FileFacts> files;
    private final Map<String, Key> keys = new LinkedHashMap<>();
    private final Map<Integer, Map<String, String>> values = new HashMap<>();

    Partitions(DuckDb db, List<FileFacts> files, ColumnNaming naming) {
        this.db = db;
        this.files = files;
        for (int place = 0; place < files.size(); place++) {
            String[] names = files.get(place).file().location().path().split("/", -1);
            for (int i = 0; i < names.length - 1; i++) {
                int equals = names[i].indexOf('=');
                if (equals > 0 && !names[i].substring(0, equals).isBlank()) {
                    // Writers escape a folder's name once more than its URI does.
                    String name = Percent.decode(names[i].substring(0, equals));
                    add(place, name, naming.renamed(name), Percent.decode(names[i].substring(equals + 1)));
                }
            }
        }
    }

    private void add(int place, String name, String column, String text) {
        String id = Schema.key(column);
        if (files.get(place).fields().stream()
                .noneMatch(field -> Schema.key(field.column()).equals(id))) {
            Key key = keys.computeIfAbsent(id, _ -> new Key(name, column, new TreeMap<>(), place));
            if (!text.equals(NULL_MARKER)) {
                key.texts().put(place, text);
            }
        }
    }

    List<Key> keys() {
        return List.copyOf(keys.values());
    }

    /** The column as its folders alone would have it. */
    FileFacts.Field infer(Key key, ColumnNaming naming, DatePatterns dates, Warnings warnings) {
        List<Spellings> spellings = Spellings.of(db, cells(key), 1, "", dates);
        return new TextTypes(
                        spellings,
                        CsvOptions.NONE,
                        dates,
                        row -> "a folder of " + files.get((int) row).name(),
                        warnings)
                .field(key.name(), key.column(), spellings.getFirst(), naming.declared(key.column()));
    }

    /** Reads a key's texts as the dataset's type. */
    void convert(Key key, Column column, FileColumn source) {
        ColumnType type = column.type();
        if (type == ColumnType.UNSUPPORTED) {
            return;
        }
        String sql = "SELECT row, CAST(%s AS VARCHAR), %s FROM (SELECT *, %s AS value FROM (%s)) ORDER BY row"
                .formatted(
                        type == ColumnType.TIMESTAMP ? "epoch_us(value)" : "value",
                        TextCasts.failed("cell", "value", type),
                        TextCasts.cast("cell", type, source.form(), source.declared()),
                        cells(key));
        var _ = db.list(sql, row -> {
            int place = row.getInt(1);
            String value = row.getString(2);
            if (row.getBoolean(3)) {
                throw new CoppiceException(
                        ErrorCode.INVALID_DATA,
                        "Cannot read %s: its folder %s=%s is not exactly of type %s. Give '%s' another type with types."
                                .formatted(
                                        files.get(place).name(),
                                        key.name(),
                                        key.texts().get(place),
                                        type,
                                        column.name()));
            }
            if (value != null && !(type == ColumnType.DOUBLE && value.endsWith("nan"))) {
                values.computeIfAbsent(place, _ -> new LinkedHashMap<>())
                        .put(column.name(), type == ColumnType.DOUBLE ? value.replace("inf", "Infinity") : value);
            }
            return place;
        });
    }

    /** A file's converted values. */
    Map<String, String> of(int place) {
        return values.getOrDefault(place, Map.of());
    }

    private static String cells(Key key) {
        return "SELECT 0 AS place, unnest(CAST([%s] AS BIGINT[])) AS row, unnest(CAST([%s] AS VARCHAR[])) AS cell"
                .formatted(
                        key.texts().keySet().stream().map(String::valueOf).collect(Collectors.joining(", ")),
                        key.texts().values().stream().map(DuckDb::literal).collect(Collectors.joining(", ")));
    }
}
