package dev.coppice.lib.frame.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The fields of Parquet structs as columns. */
class StructReadingTest extends ReadingTestBase {
    StructReadingTest(@TempDir Path temp) {
        super(temp);
    }

    @Test
    void aNullAtAnyLevelIsMissing() {
        writeParquet("p", """
                FROM (VALUES (1, {'a': 1, 'in': {'b': 'x', 'at': DATE '2024-02-29'}, 'l': [{'z': 1}]}, 1.5::DOUBLE),
                  (2, {'a': NULL, 'in': {'b': NULL, 'at': NULL}, 'l': NULL}, 2.5),
                  (3, {'a': 3, 'in': NULL, 'l': []}, 3.5), (4, NULL, 4.5)) t(id, s, y)""");
        Snapshot snapshot = register("");

        assertThat(types(snapshot))
                .isEqualTo("id:integer s.a:integer s.in.b:string s.in.at:timestamp s.l:unsupported y:double");
        assertThat(rows(snapshot))
                .containsExactly("1|1|x|2024-02-29T00:00:00|1.5", "2|~|~|~|2.5", "3|3|~|~|3.5", "4|~|~|~|4.5");
        Split split = Splits.wholeFiles(snapshot).getFirst();
        assertThat(snapshot.isFlatParquet(split, List.of("id", "y"))).isTrue();
        assertThat(snapshot.isFlatParquet(split, List.of("id", "s.a"))).isFalse();
    }

    @Test
    void aTopLevelColumnKeepsItsName() {
        writeParquet("p", "SELECT {'a': 1, 'b.c': 2, 'b': {'c': 3}} AS s, 4 AS \"s.a\", 5 AS file_row_number");
        Snapshot snapshot = register("");

        assertThat(snapshot.schema().names()).containsExactly("s.a_2", "s.b.c", "s.b.c_2", "s.a", "file_row_number");
        assertThat(read(snapshot, snapshot.schema().names(), 1))
                .isEqualTo(new Read(List.of("1|2|3|4|5"), List.of(0L), BadRows.NONE));
        assertThat(snapshot.warnings()).hasSize(2).first().asString().contains("'s.a_2'");
        assertThat(snapshot.isFlatParquet(Splits.wholeFiles(snapshot).getFirst(), List.of("s.a")))
                .isFalse();
    }

    @Test
    void filesAreUnitedByTheNamesOfFields() {
        writeParquet("1", "SELECT {'a': 1, 'b': '7'} AS s");
        writeParquet("2", "SELECT {'c': true, 'A': 2.5::DOUBLE} AS s");
        writeParquet("3", "SELECT 3 AS \"s.a\"");
        Snapshot snapshot = register("`rename`: {`s.c`: `flag`}, `types`: {`s.b`: `integer`}");

        assertThat(types(snapshot)).isEqualTo("s.a:double s.b:integer flag:boolean");
        assertThat(rows(snapshot)).containsExactly("1|7|~", "2.5|~|true", "3|~|~");
    }

    @Test
    void aStructThatIsGivenATypeStaysWhole() {
        writeParquet("p", "SELECT {'a': 1} AS s, {'in': {'b': 2}, 'c': 3} AS t, 1::VARIANT AS v, MAP {1: 2} AS m");
        Snapshot snapshot = register("`types`: {`s`: `string`, `t.in`: `string`}");

        assertThat(types(snapshot)).isEqualTo("s:string t.in:string t.c:integer v:unsupported m:unsupported");
        assertThat(rows(snapshot)).containsExactly("{'a': 1}|{'b': 2}|3");
    }

    @Test
    void anyNumberOfWorkersReadsTheSameRows() {
        writeParquet(
                "p", "SELECT CASE WHEN i % 3 > 0 THEN {'x': -i, 'in': {'n': i}} END AS s FROM range(9000) t(i)", 2048);
        Snapshot snapshot = register("");

        assertThat(read(snapshot, List.of("s.in.n"), 3).rows())
                .isEqualTo(IntStream.range(0, 9000)
                        .mapToObj(i -> i % 3 > 0 ? "" + i : "~")
                        .toList());
    }
}
