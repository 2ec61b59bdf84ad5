package dev.coppice.lib.frame.delta;

import static dev.coppice.lib.frame.delta.TestLog.add;
import static dev.coppice.lib.frame.delta.TestLog.field;
import static dev.coppice.lib.frame.delta.TestLog.inline;
import static dev.coppice.lib.frame.delta.TestLog.metadata;
import static dev.coppice.lib.frame.delta.TestLog.protocol;
import static dev.coppice.lib.frame.delta.TestLog.remove;
import static dev.coppice.lib.frame.delta.TestLog.struct;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.DeltaOptions;
import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.duckdb.ReadingTestBase;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaReadingTest extends ReadingTestBase {
    private static final String NUMBERS = metadata("none", List.of(), field("n", "long"));

    private final TestLog log = new TestLog(folder);

    DeltaReadingTest(@TempDir Path temp) {
        super(temp);
    }

    private Snapshot table(String options) {
        DatasetRequest request = Json.read(
                ("{`uris`: []" + (options.isEmpty() ? "" : ", ") + options + "}").replace('`', '"'),
                DatasetRequest.class);
        DeltaTable table = DeltaLog.read(
                storage, storage.target(uri(""), null), requireNonNullElse(request.delta(), DeltaOptions.NEWEST));
        List<StoredFile> files = table.files().stream()
                .map(file -> storage.find(file.location()).orElseThrow())
                .sorted(Comparator.comparing(file -> file.location().uri()))
                .toList();
        return Json.read(Json.write(inspector.inspect(request, files, List.of(table))), Snapshot.class);
    }

    @Test
    void deletedRowsAreGoneOnAnyNumberOfWorkers() throws IOException {
        IntPredicate gone = n -> n % 7 == 0 || (n >= 2000 && n < 4200) || n == 8999;
        writeParquet("a", "SELECT i AS n FROM range(9000) t(i)", 2048);
        writeParquet("b", "SELECT i AS n FROM range(9000, 9003) t(i)");
        writeParquet("c", "SELECT -1::BIGINT AS n");
        String first = log.onFile(5);
        log.commit(
                protocol("deletionVectors"),
                NUMBERS,
                add("a", "", first),
                add("b", "", inline(1)),
                add("c", "", inline(0)));
        log.commit(
                remove("a", first),
                add("a", "", log.onFile(IntStream.range(0, 9000).filter(gone).toArray())));
        List<Long> live = IntStream.range(0, 9000)
                .filter(gone.negate())
                .mapToObj(n -> (long) n)
                .toList();
        List<String> rows = Stream.concat(live.stream(), Stream.of(9000, 9002))
                .map(String::valueOf)
                .toList();
        Snapshot snapshot = table("");

        assertThat(snapshot.rows()).isEqualTo(rows.size());
        for (int workers : new int[] {1, 4}) {
            Read read = read(snapshot, List.of("n"), workers);
            assertThat(read.rows()).isEqualTo(rows);
            assertThat(read.numbers().subList(0, live.size())).isEqualTo(live);
        }
        assertThat(lines(head(snapshot, 2000))).isEqualTo(rows.subList(0, 2000));
        assertThat(snapshot.isFlatParquet(Splits.wholeFiles(snapshot).getFirst(), List.of("n")))
                .isFalse();
        assertThat(table("`delta`: {`version`: 0}").rows()).isEqualTo(9001);
    }

    @Test
    void aBadValueInADeletedRowFailsNothing() throws IOException {
        writeParquet("a", "FROM (VALUES ('1'), ('x'), ('3')) t(n)");
        log.commit(
                protocol("deletionVectors"),
                metadata("none", List.of(), field("n", "string")),
                add("a", "", inline(1)));

        assertThat(rows(table("`types`: {`n`: `integer`}"))).containsExactly("1", "3");
    }

    @Test
    void aVectorThatIsDamagedOrGoneIsRefused() throws IOException {
        writeParquet("a", "SELECT i AS n FROM range(3) t(i)");
        log.commit(protocol("deletionVectors"), NUMBERS, add("a", "", inline(1, 3)));
        assertThatThrownBy(() -> table("")).hasMessageEndingWith("holds 1 of its rows, but the Delta log says 2.");

        log.commit(remove("a", inline(1, 3)), add("a", "", log.onFile(1)));
        Snapshot snapshot = table("");
        byte[] bytes = Files.readAllBytes(log.vectorFile());
        bytes[bytes.length - 6]++;
        Files.write(log.vectorFile(), bytes);
        assertThatThrownBy(() -> rows(snapshot)).hasMessageContaining("its deletion vector is damaged");
        Files.delete(log.vectorFile());
        assertThatThrownBy(() -> rows(snapshot)).hasMessageContaining("is not there, as after a VACUUM");
    }

    @ParameterizedTest
    @CsvSource({"name, col-", "id, other-"})
    void mappedColumnsFollowRenamesAndDrops(String mode, String stored) throws IOException {
        write("k=0/a", "");
        db.execute("""
                COPY (SELECT 1 AS "#1", {'#4': 4, '#5': 5} AS "#3", 2 AS "#2") TO '%s'
                (FORMAT parquet, FIELD_IDS {'#1': 1, '#2': 2, '#3': {__duckdb_field_id: 3, '#4': 4, '#5': 5}})""".replace("#", stored).formatted(folder.resolve("k=0/a")));
        String before = metadata(
                mode,
                List.of("p"),
                field("a", "integer", 1),
                field("b", "integer", 2),
                field("s", struct(field("x", "integer", 4), field("y", "integer", 5)), 3),
                field("p", "string", 6));
        log.commit(protocol("columnMapping"), before, add("k=0/a", "`col-6`: `007`", ""));
        // The first column takes the second's name, and a new one takes its own.
        log.commit(metadata(
                mode,
                List.of("q"),
                field("b", "integer", 1),
                field("a", "double", 7),
                field("t", struct(field("z", "integer", 5), field("x", "boolean", 8)), 3),
                field("q", "string", 6)));

        Snapshot first = table("`delta`: {`version`: 0}");
        assertThat(types(first)).isEqualTo("a:integer b:integer s.x:integer s.y:integer p:string");
        assertThat(rows(first)).containsExactly("1|2|4|5|007");
        Snapshot last = table("");
        assertThat(types(last)).isEqualTo("b:integer a:double t.z:integer t.x:boolean q:string");
        assertThat(rows(last)).containsExactly("1|~|5|~|007");
        assertThat(last.deltaVersion()).isEqualTo(1);
        assertThatThrownBy(() -> table("`types`: {`t`: `string`}")).hasMessageContaining("uses column mapping");
    }

    @Test
    void theLogGivesPartitionsAndTypes() throws IOException {
        writeParquet("a", "SELECT 1 AS N, 'stale' AS s");
        writeParquet("b", "SELECT 2 AS n");
        log.commit(
                protocol("typeWidening"),
                metadata(
                        "none",
                        List.of("s", "d", "t", "f", "b"),
                        field("s", "string"),
                        field("n", "double"),
                        field("d", "date"),
                        field("t", "timestamp"),
                        field("f", "decimal(5,2)"),
                        field("b", "boolean")),
                add("a", "`s`: ` NA/`, `d`: `2024-02-29`, `t`: `2024-01-01 10:00:00.5`, `f`: `1.50`, `b`: `true`", ""),
                add("b", "`s`: ``, `d`: null, `t`: `2024-01-01T10:00:00.000001Z`, `f`: null, `b`: null", ""));
        Snapshot snapshot = table("");

        assertThat(types(snapshot)).isEqualTo("s:string n:double d:timestamp t:timestamp f:double b:boolean");
        assertThat(rows(snapshot))
                .containsExactly(
                        " NA/|1|2024-02-29T00:00:00|2024-01-01T10:00:00.5|1.5|true",
                        "~|2|~|2024-01-01T10:00:00.000001|~|~");
        assertThat(snapshot.warnings()).isEmpty();
        assertThat(snapshot.layouts()).allMatch(layout -> layout.provides("d"));
    }

    @Test
    void aTimeNamesTheLastVersionCommittedByThen() throws IOException {
        writeParquet("a", "SELECT 1 AS n");
        log.commit("{`commitInfo`: {`timestamp`: 1000}}", protocol(), NUMBERS, add("a", "", ""));
        log.commit("{`commitInfo`: {`timestamp`: 9, `inCommitTimestamp`: 2000}}");
        log.commit(NUMBERS, "{`commitInfo`: {`timestamp`: 3000}}");

        assertThat(Stream.of("00:00:01.999", "00:00:02", "01:00:02.5+01:00", "09:00:00Z")
                        .map(time -> table("`delta`: {`timestamp`: `1970-01-01T" + time + "`}")
                                .deltaVersion()))
                .containsExactly(0L, 1L, 1L, 2L);
        assertThatThrownBy(() -> table("`delta`: {`timestamp`: `1970-01-01`}"))
                .hasMessageContaining("its log starts at 1970-01-01T00:00:01Z");
        assertThatThrownBy(() -> table("`delta`: {`version`: 3}"))
                .hasMessageContaining("latest available version is 2");
    }

    @Test
    void whatCannotBeReadIsRefusedByName() throws IOException {
        writeParquet("a b", "SELECT 'x' AS n");
        log.commit(protocol(), NUMBERS, add(folder.resolve("a b").toUri().toString(), "", ""));
        assertThatThrownBy(() -> table("")).hasMessageContaining("its column 'n' is stored as VARCHAR");
        log.commit(protocol("columnMapping"), metadata("id", List.of(), field("n", "string", 1)));
        assertThatThrownBy(() -> table("")).hasMessageContaining("it has no field ids");
        log.commit(add(folder.resolveSibling("b").toUri().toString(), "", ""));
        assertThatThrownBy(() -> table("")).hasMessageContaining("as a shallow clone's do");
        log.commit(protocol("columnMapping", "timeMachines"));
        assertThatThrownBy(() -> table("")).hasMessageContaining("timeMachines");
    }
}
