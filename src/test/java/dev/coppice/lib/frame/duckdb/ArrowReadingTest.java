package dev.coppice.lib.frame.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.BatchBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrowReadingTest extends ReadingTestBase {
    ArrowReadingTest(@TempDir Path temp) {
        super(temp);
    }

    /** A stream with a column {@code n}, which counts from {@code first}, and a column {@code s} of that as text. */
    private void writeStream(String name, long first, int... batches) throws IOException {
        Schema schema = new Schema(List.of(new Column("n", ColumnType.INTEGER), new Column("s", ColumnType.STRING)));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ArrowWriter writer = new ArrowWriter(
                bytes, schema.columns().stream().map(ArrowField::of).toList(), Map.of());
        long n = first;
        for (int rows : batches) {
            BatchBuilder batch = new BatchBuilder(schema);
            for (int row = 0; row < rows; row++, n++) {
                batch.setLong(0, n);
                batch.setText(1, n % 10 == 3 ? null : "" + n);
                batch.endRow();
            }
            writer.write(ArrowColumn.of(batch.build()));
        }
        writer.finish();
        write(name, bytes.toByteArray());
    }

    @Test
    void anyNumberOfWorkersReadsTheSameNumberedRows() throws IOException {
        writeStream("a", 0, 5, 0, 66_000, 1, 3000, 0);
        Snapshot snapshot = register("");
        List<String> expected = IntStream.range(0, 69_006)
                .mapToObj(n -> (n % 10 == 3 ? "~" : n) + "|" + n)
                .toList();

        assertThat(snapshot.format()).isEqualTo(FileFormat.ARROW);
        assertThat(snapshot.rows()).isEqualTo(69_006);
        assertThat(splits(snapshot, 3)).hasSize(3);
        Read read = read(snapshot, List.of("s", "n"), 3);
        assertThat(read.rows()).isEqualTo(expected);
        assertThat(read.numbers()).isEqualTo(LongStream.range(0, 69_006).boxed().toList());
        assertThat(lines(inspector.head(snapshot, List.of("s", "n"), 7))).isEqualTo(expected.subList(0, 7));
    }

    @ParameterizedTest
    @ValueSource(strings = {"dictionaries.arrows", "batches.arrow"})
    void aWorkerCanStartAtAnyBatch(String name) throws IOException {
        write("a", Files.readAllBytes(Path.of("src/test/resources/arrow", name)));
        Snapshot snapshot = register("");
        List<String> columns = supported(snapshot);

        assertThat(splits(snapshot, 20)).hasSizeGreaterThan(1);
        assertThat(read(snapshot, columns, 20)).isEqualTo(stream(snapshot, columns, 1));
    }

    @Test
    void filesAreUnitedAndConvertedAsParquetIs() throws IOException {
        writeStream("k=x/a", 2, 2);
        writeStream("k=y/day=2024-01-31/b", 4, 1);
        writeStream("k=z/empty", 0);
        Snapshot snapshot = register("`rename`: {`n`: `m`}, `types`: {`s`: `double`}");

        assertThat(types(snapshot)).isEqualTo("m:integer s:double k:string day:timestamp");
        assertThat(rows(snapshot)).containsExactly("2|2|x|~", "3|~|x|~", "4|4|y|2024-01-31T00:00:00");
    }

    @Test
    void aValueThatDoesNotFitNamesItsRowInTheFile() throws IOException {
        writeStream("a", 0, 1, 3);

        assertThatThrownBy(() -> rows(register("`types`: {`n`: `boolean`}")))
                .hasMessageContaining(uri("a") + ": row 3: column 'n' holds '2', which is not exactly of type boolean");
    }

    @Test
    void aFileThatIsCutShortOrChangedIsRefused() throws IOException {
        writeStream("a", 0, 100);
        Snapshot snapshot = register("");
        write("a", Arrays.copyOf(Files.readAllBytes(folder.resolve("a")), 700));

        assertThatThrownBy(() -> register("")).hasMessageContaining(uri("a") + ": it is cut short");
        assertThatThrownBy(() -> rows(snapshot)).hasMessageContaining("changed since the dataset was registered");
    }
}
