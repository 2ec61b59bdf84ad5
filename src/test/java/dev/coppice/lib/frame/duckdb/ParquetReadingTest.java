package dev.coppice.lib.frame.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetReadingTest extends ReadingTestBase {
    ParquetReadingTest(@TempDir Path temp) {
        super(temp);
    }

    @Test
    void readsEachStoredTypeAndListsTheOthers() {
        writeParquet("up[load]", """
                SELECT 200::UTINYINT AS i, {'x': 1, 'y': [2]} AS nested, 1.25::DECIMAL(9, 2) AS dec, 'nan'::FLOAT AS f,
                  ' NA ' AS "it's ""s"" ", DATE '2024-02-29' AS d, TIMESTAMPTZ '2024-01-01 10:00:00+02' AS z,
                  TIMESTAMP_NS '2024-01-01 00:00:00.000001' AS ns, TRUE AS file_row_number, TIME '10:00:00' AS t""");
        Snapshot snapshot = register("");

        assertThat(snapshot.format()).isEqualTo(FileFormat.PARQUET);
        assertThat(types(snapshot))
                .isEqualTo(
                        "i:integer nested.x:integer nested.y:unsupported dec:double f:double it's \"s\":string d:timestamp z:timestamp"
                                + " ns:timestamp file_row_number:boolean t:unsupported");
        assertThat(rows(snapshot))
                .containsExactly(
                        "200|1|1.25|~| NA |2024-02-29T00:00:00|2024-01-01T08:00:00|2024-01-01T00:00:00.000001|true")
                .isEqualTo(lines(head(snapshot, 5)));
        assertThatThrownBy(() -> stream(snapshot, List.of("nested.y"), 1))
                .hasMessageStartingWith("Cannot use column 'nested.y': its type is unsupported.");
    }

    @Test
    void anyNumberOfWorkersReadsTheSameNumberedRows() {
        writeParquet("p", "SELECT i AS n, -1 AS file_row_number FROM range(20000) t(i)", 2048);
        Snapshot snapshot = register("");
        List<Long> numbers = LongStream.range(0, 20_000).boxed().toList();
        for (int workers : new int[] {1, 3, 16}) {
            assertThat(splits(snapshot, workers)).hasSize(Math.min(workers, 10));
            Read read = read(snapshot, List.of("N"), workers);
            assertThat(read.numbers()).isEqualTo(numbers);
            assertThat(read.rows())
                    .isEqualTo(numbers.stream().map(String::valueOf).toList());
        }
        assertThat(read(snapshot, List.of(), 2).numbers()).isEqualTo(numbers);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            2.0::DOUBLE     | integer   | 2
            'nan'::DOUBLE   | integer   | ~
            7               | string    | 7
            1               | boolean   | true
            TRUE            | integer   | 1
            '007'           | integer   | 7
            '2024-01-01'    | timestamp | 2024-01-01T00:00:00
            'abc'::BLOB     | string    | abc
            """)
    void typesConverts(String value, String type, String expected) {
        writeParquet("p", "SELECT " + value + " AS v");
        assertThat(rows(register("`types`: {`v`: `" + type + "`}"))).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1.5::DOUBLE                        | `v`: `integer`
            2                                  | `v`: `boolean`
            'x'                                | `v`: `double`
            18446744073709551615::UBIGINT      | ""
            9007199254740993::DECIMAL(38, 0)   | ""
            """)
    void aValueThatWouldChangeFails(String value, String types) {
        writeParquet("p", "SELECT " + value + " AS v");
        Snapshot snapshot = register("`types`: {" + types + "}");
        assertThatThrownBy(() -> rows(snapshot))
                .hasMessageStartingWith("Cannot read " + uri("p") + ": row 1: column 'v' holds '");
    }

    /** The file is pyarrow's, with a column of the null type and 1.5 as a decimal of 60 digits. */
    @Test
    void aNullColumnTakesTheOtherFilesTypeAndALongDecimalIsNotMisread() throws IOException {
        try (InputStream in =
                Objects.requireNonNull(getClass().getResourceAsStream("/parquet/null-and-long-decimal.parquet"))) {
            write("a", in.readAllBytes());
        }
        writeParquet("b", "SELECT DATE '2024-01-01' AS nothing");
        Snapshot snapshot = register("");
        assertThat(types(snapshot)).isEqualTo("nothing:timestamp long:unsupported");
        assertThat(rows(snapshot)).containsExactly("~", "2024-01-01T00:00:00");
        assertThatThrownBy(() -> rows(register("`types`: {`long`: `string`}")))
                .hasMessageContaining("more than 38 digits");
    }

    @Test
    void aNumberIsNotTakenForATime() {
        writeParquet("p", "SELECT 1 AS v");
        assertThatThrownBy(() -> register("`types`: {`v`: `timestamp`}"))
                .hasMessageContaining("it is stored as integer");
    }

    @Test
    void aFileWithNoRowsGivesItsColumns() {
        writeParquet("p", "SELECT 1 AS v WHERE FALSE");
        Snapshot snapshot = register("");
        assertThat(types(snapshot)).isEqualTo("v:integer");
        assertThat(head(snapshot, 5).rows()).isZero();
    }

    @Test
    void aCutFileIsNamedAmongMany() throws IOException {
        writeParquet("p00", "SELECT 1 AS v");
        byte[] whole = Files.readAllBytes(folder.resolve("p00"));
        for (int i = 1; i < 40; i++) {
            write("p%02d".formatted(i), i == 17 ? Arrays.copyOf(whole, whole.length - 9) : whole);
        }
        assertThatThrownBy(() -> register(""))
                .hasMessageStartingWith("Cannot read " + uri("p17") + ": it starts as Parquet but has no footer");
    }
}
