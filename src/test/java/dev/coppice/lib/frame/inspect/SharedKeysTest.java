package dev.coppice.lib.frame.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.duckdb.ReadingTestBase;
import dev.coppice.lib.table.ColumnType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of JSON Lines that registration does not read to their end. */
class SharedKeysTest extends ReadingTestBase {
    SharedKeysTest(@TempDir Path temp) {
        super(temp);
    }

    @Test
    void aKeyThatAFileHasNotShownIsStillReadFromIt() {
        write(
                "a",
                "{\"n\": 1, \"s\": null}\n".repeat(99)
                        + "{\"n\": 2, \"s\": {\"x\": 3}, \"b\": 4, \"Late\": {\"c\": 5}}\n");
        write("b", "{\"n\": 6, \"s\": {\"x\": 7}, \"b\": 8}\n");
        DatasetRequest request = new DatasetRequest(List.of(), null, Map.of("Late.c", ColumnType.INTEGER), null);
        ColumnNaming naming = new ColumnNaming(request);
        DatePatterns dates = new DatePatterns(null);
        FileSampler sampler = new FileSampler(storage, db.scratch(), CsvOptions.NONE, naming, dates, 1 << 15, 210);
        List<JsonSample> samples = storage.resolve(List.of(uri(""))).stream()
                .map(file -> (JsonSample) sampler.sample(file))
                .toList();

        Snapshot snapshot = new FileUnion(
                        SharedKeys.facts(samples, request, naming),
                        FileFormat.JSONL,
                        naming,
                        dates,
                        new DeltaFiles(List.of()))
                .unite(request);

        assertThat(snapshot.schema().names()).containsExactly("n", "s.x", "b", "Late.c");
        assertThat(rows(snapshot)).hasSize(101).endsWith("2|3|4|5", "6|7|8|~");
        assertThat(snapshot.rowsExact()).isFalse();
        assertThat(snapshot.rows()).isCloseTo(101, within(8L));
        assertThat(snapshot.warnings()).singleElement().asString().contains("the first 10 rows of " + uri("a"));
    }
}
