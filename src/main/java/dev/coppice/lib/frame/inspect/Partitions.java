package dev.coppice.lib.frame.inspect;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.csv.inference.InferredColumn;
import dev.coppice.lib.csv.inference.TextInspection;
import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.storage.Percent;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.Bytes;
import dev.coppice.lib.text.ParsedValue;
import dev.coppice.lib.text.TextFormat;
import dev.coppice.lib.text.ValueParser;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The columns that {@code key=value} folders and Delta logs give. A column of the file's own comes before a folder's. */
final class Partitions {

    /** One folder column: its text for each file that has one, by the file's place. */
    record Key(String name, String column, Map<Integer, String> texts, int firstFile) {}

    private final List<FileFacts> files;
    private final Map<String, Key> keys = new LinkedHashMap<>();
    private final Map<Integer, Map<String, String>> values = new HashMap<>();

    Partitions(List<FileFacts> files, ColumnNaming naming, DeltaFiles delta) {
        this.files = files;
        for (int place = 0; place < files.size(); place++) {
            String[] names = delta.folders(files.get(place).file()).split("/", -1);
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
            if (!text.equals(DataFile.MISSING_PARTITION)) {
                key.texts().put(place, text);
            }
        }
    }

    List<Key> keys() {
        return List.copyOf(keys.values());
    }

    /** The column as its folders alone would have it. */
    InferredColumn infer(Key key, ColumnNaming naming, DatePatterns dates, Warnings warnings) {
        return TextInspection.infer(
                key.name(),
                naming,
                key.texts(),
                dates,
                place -> "a folder of " + files.get((int) place).name(),
                warnings);
    }

    /** Reads a key's texts as the dataset's type. */
    void convert(Key key, Column column, FileColumn source) {
        ColumnType type = column.type();
        if (type == ColumnType.UNSUPPORTED) {
            return;
        }
        ValueParser parser = new ValueParser(new TextFormat(
                type,
                List.of(),
                FileColumn.DECIMAL_COMMA.equals(source.form()),
                "",
                type == ColumnType.TIMESTAMP ? source.form() : null,
                source.declared(),
                false));
        key.texts().forEach((place, folder) -> put(place, column, parser, folder, "its folder " + key.name()));
    }

    /** Reads the partition values that a log gives one file. Its strings stay as they are, like those of the files. */
    void convertLogged(int place, Schema schema) {
        FlatColumns columns = files.get(place).columns();
        for (int i = 0; i < columns.sources().size(); i++) {
            if (columns.sources().get(i) instanceof FieldSource.Logged logged && logged.text() != null) {
                InferredColumn field = columns.fields().get(i);
                Column column = schema.require(field.column(), "the dataset");
                if (column.type() != ColumnType.UNSUPPORTED) {
                    ValueParser parser =
                            new ValueParser(TextFormat.plain(column.type()).withPaddingKept(true));
                    put(place, column, parser, logged.text(), "its partition " + field.name());
                }
            }
        }
    }

    private void put(int place, Column column, ValueParser parser, String written, String source) {
        byte[] text = written.getBytes(StandardCharsets.UTF_8);
        ParsedValue value = new ParsedValue();
        ValueParser.Result result = parser.parse(text, 0, text.length, false, value);
        if (result == ValueParser.Result.BAD) {
            throw invalidData("Cannot read %s: %s=%s is not exactly of type %s. Give '%s' another type with types."
                    .formatted(files.get(place).name(), source, written, column.type(), column.name()));
        }
        if (result == ValueParser.Result.VALUE) {
            values.computeIfAbsent(place, _ -> new LinkedHashMap<>())
                    .put(
                            column.name(),
                            switch (column.type()) {
                                case BOOLEAN -> String.valueOf(value.bits() == 1);
                                case INTEGER, TIMESTAMP -> Long.toString(value.bits());
                                case DOUBLE -> Double.toString(value.asDouble());
                                case STRING, UNSUPPORTED ->
                                    parser.format().keepsPadding() ? written : Bytes.trim(written);
                            });
        }
    }

    /** A file's converted values. */
    Map<String, String> of(int place) {
        return values.getOrDefault(place, Map.of());
    }
}
