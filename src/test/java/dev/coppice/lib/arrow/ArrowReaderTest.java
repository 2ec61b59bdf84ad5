package dev.coppice.lib.arrow;

import static dev.coppice.lib.arrow.ArrowTables.fixture;
import static dev.coppice.lib.arrow.ArrowTables.read;
import static dev.coppice.lib.arrow.ArrowTables.texts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.TextFormat;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files are written by src/test/peers/make_arrow_fixtures.py. */
class ArrowReaderTest {
    private static final List<String> TEXT = Arrays.asList("é,\n", null, "", "longer than twelve bytes");
    private static final String TIMES = "2024-02-29T23:59:58 null 1969-12-31T23:59:59 1970-01-01T00:00:00";

    private static String line(ArrowColumn column) {
        return texts(column).stream().map(String::valueOf).collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"types.arrows", "types-zstd.arrows", "types-lz4.arrow"})
    void readsEveryTypeAndWritesItBack(String file) {
        Map<String, ArrowColumn> first = read(fixture(file));
        for (Map<String, ArrowColumn> table : List.of(first, read(ArrowTables.write(first)))) {
            assertThat(table).hasSize(30);
            table.forEach((name, column) -> assertThat(line(column)).as(name).isEqualTo(expected(name)));
            assertThat(table.get("zoned").type())
                    .isEqualTo(new ArrowType.Timestamp(TimeUnit.NANOSECONDS, "Asia/Tokyo"));
        }
    }

    private static String expected(String column) {
        return switch (column.replaceFirst("(?<=float|decimal|date|timestamp).*", "")) {
            case "null" -> "null null null null";
            case "int8" -> "-128 null 127 0";
            case "int16" -> "-32768 null 32767 0";
            case "int32" -> "-2147483648 null 2147483647 0";
            case "int64" -> "-9223372036854775808 null 9223372036854775807 0";
            case "uint8" -> "255 null 1 0";
            case "uint16" -> "65535 null 1 0";
            case "uint32" -> "4294967295 null 1 0";
            case "uint64" -> "18446744073709551615 null 1 0";
            case "float" -> "1.5 null -inf null";
            case "decimal" -> "12.30 null -0.01 7.00";
            case "timestamp" -> TIMES;
            case "zoned" -> "1970-01-01T00:00:01.000000999Z null 1969-12-31T23:59:59.999999999Z 1970-01-01T00:00:00Z";
            case "date" -> "2024-02-29 null 1969-12-31 1970-01-01";
            case "bool" -> "true null false true";
            case "codes" -> "20 null 10 20";
            case "struct.n" -> "1 null null 4";
            default -> "é,\n null  longer than twelve bytes";
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"pandas.arrows", "polars.arrows", "polars.arrow"})
    void readsDataFrames(String file) {
        Map<String, ArrowColumn> table = read(fixture(file));

        assertThat(texts(table.get("text"))).isEqualTo(TEXT);
        assertThat(texts(table.get("category"))).isEqualTo(TEXT);
        assertThat(line(table.get("number"))).isEqualTo("1 null 3 4");
        assertThat(line(table.get("time"))).isEqualTo(TIMES);
        assertThat(line(table.get("nothing"))).isEqualTo("null null null null");
    }

    @Test
    void followsDictionariesThatGrowOrAreReplaced() {
        assertThat(line(read(fixture("dictionaries.arrows")).get("c"))).isEqualTo("b a c a z z");
    }

    @Test
    void readsLinkedLz4Blocks() {
        assertThat(texts(read(fixture("long-lz4.arrows")).get("a")))
                .isEqualTo(IntStream.range(0, 30_000).mapToObj(i -> "" + i % 7).toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int32       | DOUBLE    | -2147483648 null 2147483647 0
            int8        | STRING    | -128 null 127 0
            uint64      | DOUBLE    | 1.8446744073709552e+19 null 1 0
            uint64      | STRING    | 18446744073709551615 null 1 0
            uint64      | INTEGER   | row 1, column 'c': '18446744073709551615' is not a whole number
            float32     | INTEGER   | row 1, column 'c': '1.5' is not a whole number
            decimal128  | DOUBLE    | 12.3 null -0.01 7
            decimal128  | STRING    | 12.3 null -0.01 7
            bool        | DOUBLE    | 1 null 0 1
            bool        | STRING    | true null false true
            zoned       | TIMESTAMP | 1970-01-01T00:00:01 null 1969-12-31T23:59:59.999999 1970-01-01T00:00:00
            timestamp_s | TIMESTAMP | 2024-02-29T23:59:58 null 1969-12-31T23:59:59 1970-01-01T00:00:00
            date32      | TIMESTAMP | 2024-02-29T00:00:00 null 1969-12-31T00:00:00 1970-01-01T00:00:00
            date64      | STRING    | 2024-02-29 null 1969-12-31 1970-01-01
            date32      | DOUBLE    | row 1, column 'c': '2024-02-29' is not a number
            null        | INTEGER   | null null null null
            """)
    void convertsAsJsonWould(String name, ColumnType type, String expected) {
        ArrowColumn column = read(fixture("types.arrows")).get(name);
        if (expected.startsWith("row")) {
            assertThatThrownBy(() -> converted(column, type)).hasMessageContaining(expected);
        } else {
            assertThat(converted(column, type)).isEqualTo(expected);
        }
    }

    private static String converted(ArrowColumn column, ColumnType type) {
        Values values = column.as(new Column("c", type), TextFormat.plain(type));
        return IntStream.range(0, column.rows())
                .mapToObj(row -> String.valueOf(Cells.text(values, type, row)))
                .collect(Collectors.joining(" "));
    }

    @Test
    void refusesATimeThatMicrosecondsCannotHold() {
        Values seconds = new Values.Longs(new long[] {1L << 50}, new boolean[1]);
        ArrowColumn column = new ArrowColumn(new ArrowType.Timestamp(TimeUnit.SECONDS, null), seconds, 1);

        assertThatThrownBy(() -> converted(column, ColumnType.TIMESTAMP)).hasMessageContaining("is not a timestamp");
    }

    @Test
    void namesWhatItRefuses() {
        byte[] stream = fixture("types.arrows");
        ArrowReader reader = new ArrowReader(ArrowSource.of(stream), "the table", _ -> {});
        assertThat(reader.next()).isTrue();

        assertThatThrownBy(() -> reader.column(1)).hasMessageContaining("column 'list' has the type List");
        assertThatThrownBy(() -> read(Bytes.concat(stream, stream))).hasMessageContaining("more follows the end");
        assertThatThrownBy(() -> read(Arrays.copyOf(stream, stream.length - 9))).hasMessageContaining("cut short");
        assertThatThrownBy(() -> read(new byte[0])).hasMessageContaining("does not start as an Arrow");
        byte[] latin =
                new String(stream, ISO_8859_1).replace("longer", "l\u00f6nger").getBytes(ISO_8859_1);
        assertThatThrownBy(() -> read(latin)).hasMessageContaining("column 'string' holds text that is not UTF-8");
    }

    @Test
    void asksBeforeItAllocatesForAFewBytes() {
        Values none = new Values.Strings(new String[1_000_000]);
        byte[] nulls = ArrowTables.write(Map.of("a", new ArrowColumn(new ArrowType.Null(), none, 1_000_000)));

        for (byte[] small : List.of(nulls, fixture("long-lz4.arrows"))) {
            assertThat(small.length).isLessThan(10_000);
            assertThatThrownBy(() -> read(small, ArrowFuzzer.limit(200_000))).hasMessage("over the limit");
        }
    }

    @Test
    void readsOrRefusesDamagedFiles() throws IOException {
        Random random = new Random(1);
        for (byte[] file : ArrowFuzzer.seeds()) {
            for (int trial = 0; trial < 40; trial++) {
                byte[] damaged = file.clone();
                for (int i = 0; i < 3; i++) {
                    damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
                }
                assertThatNoException().isThrownBy(() -> ArrowFuzzer.fuzzerTestOneInput(damaged));
            }
        }
    }
}
