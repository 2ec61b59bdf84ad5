package dev.coppice.lib.arrow;

import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Whole Arrow tables, as columns by name. */
public final class ArrowTables {
    private ArrowTables() {}

    public static byte[] fixture(String name) {
        try {
            return Files.readAllBytes(Path.of("src/test/resources/arrow", name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Map<String, ArrowColumn> read(byte[] bytes) {
        return read(bytes, _ -> {});
    }

    /** Leaves out the columns that cannot be read. */
    public static Map<String, ArrowColumn> read(byte[] bytes, LongConsumer memory) {
        ArrowReader reader = new ArrowReader(ArrowSource.of(bytes), "the table", memory);
        List<ArrowField> fields = reader.fields();
        Map<Integer, List<ArrowColumn>> parts = new LinkedHashMap<>();
        IntStream.range(0, fields.size())
                .filter(i -> !(fields.get(i).type() instanceof ArrowType.Unsupported))
                .forEach(i -> parts.put(i, new ArrayList<>()));
        while (reader.next()) {
            parts.forEach((i, earlier) -> earlier.add(reader.column(i)));
        }
        Map<String, ArrowColumn> columns = new LinkedHashMap<>();
        parts.forEach((i, all) -> columns.put(
                fields.get(i).name(), ArrowColumn.concat(fields.get(i).type(), all)));
        return columns;
    }

    public static byte[] write(Map<String, ArrowColumn> columns) {
        return ArrowWriter.toBytes(
                columns.entrySet().stream()
                        .map(each ->
                                new ArrowField(each.getKey(), each.getValue().type()))
                        .toList(),
                List.copyOf(columns.values()),
                Map.of());
    }

    public static List<String> texts(ArrowColumn column) {
        return IntStream.range(0, column.rows()).mapToObj(column::text).toList();
    }

    public static double[] numbers(ArrowColumn column) {
        return ((Values.Doubles) column.values()).values();
    }

    public static ArrowColumn doubles(double... values) {
        return new ArrowColumn(ArrowType.of(ColumnType.DOUBLE), new Values.Doubles(values), values.length);
    }

    public static ArrowColumn strings(String... values) {
        return new ArrowColumn(ArrowType.of(ColumnType.STRING), new Values.Strings(values), values.length);
    }
}
