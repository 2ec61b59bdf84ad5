package dev.coppice.lib.frame.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.duckdb.ReadingTestBase;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileUnionTest extends ReadingTestBase {
    FileUnionTest(@TempDir Path temp) {
        super(temp);
    }

    @Test
    void unitesTextByNameAndWidens() {
        write("a", "id, fare,code,late\n1,7,150,\n");
        write("b", "CODE;Cost;ID;late;extra\nx;2,5;2;true;9\n");
        write("c", "id,fare\n");
        write("d", "\n");
        Snapshot snapshot = register("`rename`: {`cost`: `fare`, `cots`: `other`}");

        assertThat(types(snapshot)).isEqualTo("id:integer fare:double code:string late:boolean extra:integer");
        assertThat(rows(snapshot))
                .containsExactly("1|7|150|~|~", "2|2.5|x|true|9")
                .isEqualTo(lines(head(snapshot, 9)));
        assertThat(read(snapshot, List.of("extra"), 1).rows()).containsExactly("~", "9");
        assertThat(snapshot.rename()).isEqualTo(Map.of("cost", "fare"));
        assertThat(snapshot.warnings())
                .containsExactly(
                        "Column 'fare' is integer in %s and double in %s, and so is double in the dataset."
                                .formatted(uri("a"), uri("b")),
                        "Column 'code' is integer in %s and string in %s, and so is string in the dataset."
                                .formatted(uri("a"), uri("b")),
                        "rename: no file has a column 'cots'. Did you mean 'code'?");
    }

    @Test
    void unitesParquetOfOtherOrdersAndWidths() {
        writeParquet("a", "SELECT 1::TINYINT AS n, 2 AS x, 5 AS s, 1 AS odd");
        writeParquet("b", "SELECT [1] AS odd, 'k' AS S, 0.5::FLOAT AS x, 5000000000 AS n");
        Snapshot snapshot = register("");
        assertThat(types(snapshot)).isEqualTo("n:integer x:double s:string odd:unsupported");
        assertThat(snapshot.doubts()).containsOnlyKeys("s");
        assertThat(rows(register("`types`: {`s`: `string`}"))).containsExactly("1|2|5", "5000000000|0.5|k");
        assertThat(snapshot.warnings()).hasSize(3);
    }

    @Test
    void wideningRoundsNoInteger() {
        writeParquet("a", "SELECT 9007199254740993 AS n");
        writeParquet("b", "SELECT 0.5::DOUBLE AS n");
        assertThatThrownBy(() -> rows(register("")))
                .hasMessageContaining("holds '9007199254740993', which is not exactly of type double");
    }

    @Test
    void aRealConflictNamesTheFilesAndTheColumn() {
        writeParquet("a", "SELECT 1 AS v");
        writeParquet("b", "SELECT DATE '2024-01-01' AS v");
        Snapshot conflicting = register("");
        assertThat(conflicting.warnings())
                .containsExactly(
                        "Column 'v' is integer in %s and timestamp in %s, so no job can use it. Choose its type with types; string takes any value."
                                .formatted(uri("a"), uri("b")));
        assertThatThrownBy(() -> stream(conflicting, List.of("v"), 1)).hasMessageStartingWith("Cannot use column 'v'");
        assertThat(rows(register("`types`: {`v`: `string`}"))).containsExactly("1", "2024-01-01");
    }

    @Test
    void aConflictInOneColumnLeavesTheOthersUsable() {
        write("a", "n,v\n1,5\n");
        write("b", "n,v\n2,2024-01-01\n");

        assertThat(rows(register(""))).containsExactly("1", "2");
    }

    @Test
    void typesTakesEitherSideOfARenameAndNoOtherName() {
        write("a", "old,b\n1,2\n");
        assertThat(types(register("`rename`: {`old`: `new`}, `types`: {`OLD`: `string`}")))
                .startsWith("new:string");
        assertThat(types(register("`rename`: {`old`: `b`, `b`: `old`}, `types`: {`old`: `string`}")))
                .isEqualTo("b:integer old:string");
        assertThatThrownBy(() -> register("`types`: {`olb`: `string`}"))
                .hasMessage("Unknown column 'olb' in types. Did you mean 'old'?");
        assertThatThrownBy(() -> register("`rename`: {`old`: `B`}"))
                .hasMessageContaining("rename leaves both 'old' and 'b'");
    }

    @Test
    void foldersBecomeTypedColumns() {
        writeParquet("year=2014/day=2014-01-31/city=New%20York/rate=0.5/p", "SELECT 1 AS n");
        writeParquet("year=2015/day=__HIVE_DEFAULT_PARTITION__/city=it's/rate=2/p", "SELECT 2 AS n");
        writeParquet("year=2016/none=__HIVE_DEFAULT_PARTITION__/p=q", "SELECT 3 AS n, 1999 AS year");
        Snapshot snapshot = register("`rename`: {`rate`: `r`}");

        assertThat(types(snapshot)).isEqualTo("n:integer year:integer day:timestamp city:string r:double none:string");
        assertThat(rows(snapshot))
                .containsExactly("1|2014|2014-01-31T00:00:00|New York|0.5|~", "2|2015|~|it's|2|~", "3|1999|~|~|~|~");
        assertThat(snapshot.warnings()).isEmpty();
    }

    @Test
    void aFolderKeepsItsLeadingZeroUnlessTold() {
        write("month=01/t", "n\n1\n");
        assertThat(rows(register(""))).containsExactly("1|01");
        assertThat(rows(register("`types`: {`month`: `integer`}"))).containsExactly("1|1");
        write("month=all/t", "n\n1\n");
        assertThatThrownBy(() -> register("`types`: {`month`: `integer`}"))
                .hasMessageContaining("its folder month=all is not exactly of type integer");
    }

    @Test
    void anUnrelatedFileIsNamed() {
        write("a", "n,m\n1,2\n");
        write("b", "x,y\n1,2\n");
        assertThatThrownBy(() -> register("")).hasMessageContaining(uri("b") + " shares no column");
        writeParquet("c", "SELECT 1 AS n");
        assertThatThrownBy(() -> register(""))
                .hasMessageContaining(uri("a") + " is CSV and " + uri("c") + " is Parquet");
    }

    @Test
    void manyFilesShareALayoutAndAWarning() throws IOException {
        writeParquet("k=0/p", "SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d, 5 AS e, 6 AS \" a\"");
        byte[] bytes = Files.readAllBytes(folder.resolve("k=0/p"));
        for (int k = 1; k < 1000; k++) {
            write("k=" + k + "/p", bytes);
        }
        Snapshot snapshot = register("");

        assertThat(snapshot.rows()).isEqualTo(1000);
        assertThat(snapshot.layouts()).hasSize(1);
        assertThat(snapshot.files())
                .allMatch(file -> file.file()
                        .location()
                        .uri()
                        .endsWith("k=" + file.partition().get("k") + "/p"));
        assertThat(snapshot.warnings()).singleElement().asString().endsWith("Likewise in 999 other files.");
        assertThat(Json.write(snapshot).length() / 1000).isLessThan(uri("").length() + 150);
    }

    @Test
    void aChangedFileIsNotRead() {
        Snapshot snapshot = registerText("n\n1\n", "");
        write("t", "n\n1\n2\n");
        assertThatThrownBy(() -> rows(snapshot)).hasMessageContaining("has changed since the dataset was registered");
    }
}
