package dev.coppice.lib.frame.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.csv.CsvBatchWriter;
import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.csv.TrainedReading;
import dev.coppice.lib.csv.VerbatimCsv;
import dev.coppice.lib.dataset.RowPosition;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.duckdb.ReadingTestBase;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Timestamps;
import dev.coppice.lib.table.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is written reads back, and a cursor finds its place. */
class ExportTest extends ReadingTestBase {
    private static final List<String> PIECES = List.of(
            "a", " ", "\t", ",", ";", "\"", "'", "\\", "\n", "\r", "\r\n", "\0", "\u001a", "\u00a0", "\ufeff", "é",
            "😀", "NA", "007", "Total", "#");
    private static final double[] DOUBLES = {
        0,
        -0.0,
        1,
        1e7,
        1e15,
        1e16,
        1e-3,
        1e-5,
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        Double.NEGATIVE_INFINITY,
        Double.POSITIVE_INFINITY
    };

    ExportTest(@TempDir Path temp) {
        super(temp);
    }

    private static Batch random(List<ColumnType> types, int rows) {
        Random random = new Random(types.size());
        Schema schema = new Schema(IntStream.range(0, types.size())
                .mapToObj(i -> new Column("a,\"\n" + i, types.get(i)))
                .toList());
        List<Values> columns =
                types.stream().map(type -> Values.missing(type, rows)).toList();
        // The first and the last row stay empty.
        for (int row = 1; row < rows - 1; row++) {
            for (int i = 0; i < types.size(); i++) {
                if (random.nextInt(4) > 0) {
                    set(columns.get(i), types.get(i), row, random);
                }
            }
        }
        return new Batch(schema, columns, rows);
    }

    private static void set(Values values, ColumnType type, int row, Random random) {
        switch (values) {
            case Values.Strings strings ->
                strings.values()[row] = random.ints(random.nextInt(4), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining());
            case Values.Doubles doubles ->
                doubles.values()[row] = switch (random.nextInt(3)) {
                    case 0 -> DOUBLES[random.nextInt(DOUBLES.length)];
                    case 1 -> Double.longBitsToDouble(random.nextLong());
                    default -> random.nextGaussian();
                };
            case Values.Longs longs -> {
                longs.missing()[row] = false;
                longs.values()[row] = switch (type) {
                    case BOOLEAN -> random.nextInt(2);
                    case TIMESTAMP -> random.nextLong(Timestamps.parse("0000-01-01"), Timestamps.parse("9999-12-31"));
                    default -> random.nextBoolean() ? random.nextLong() : Long.MIN_VALUE;
                };
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"STRING", "DOUBLE", "STRING STRING", "STRING BOOLEAN INTEGER DOUBLE TIMESTAMP STRING"})
    void anyValueReadsBackFromCsv(String types) throws IOException {
        Batch batch =
                random(Stream.of(types.split(" ")).map(ColumnType::valueOf).toList(), 2000);
        VerbatimCsv.check(batch);

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new CsvBatchWriter(bytes, batch.schema(), Formulas.KEEP).write(batch);
        write("t", bytes.toByteArray());
        StoredFile file = storage.resolve(List.of(uri("t")), null, null).getFirst();
        Snapshot csv = Json.read(
                Json.write(VerbatimCsv.snapshot(batch.schema(), List.of(VerbatimCsv.file(file, batch.rows())))),
                Snapshot.class);
        assertThat(rows(csv)).isEqualTo(lines(batch));
        assertThat(TrainedReading.of(csv).layouts()).isEmpty();
    }

    @Test
    void refusesCsvThatWouldNotReadBack() {
        Values far = new Values.Longs(new long[] {Timestamps.parse("9999-12-31") * 2}, new boolean[1]);

        assertThatThrownBy(() -> check(ColumnType.TIMESTAMP, far)).hasMessageContaining("outside the years 0 to 9999");
        assertThatThrownBy(() -> check(ColumnType.STRING, new Values.Strings(new String[] {"\"".repeat(1_000_000)})))
                .hasMessageContaining("column 'c' makes a row longer");
        assertThatThrownBy(() -> check(ColumnType.STRING, new Values.Strings(new String[] {"\uffff"})))
                .hasMessageContaining("U+FFFF");
    }

    private static void check(ColumnType type, Values value) {
        VerbatimCsv.check(new Batch(new Schema(List.of(new Column("c", type))), List.of(value), 1));
    }

    @Test
    void aCursorStartsInAnyRowGroupAndGoesOnToTheNextFile() {
        writeParquet("1.parquet", "SELECT range AS n FROM range(300000)", 10_240);
        writeParquet("2.parquet", "SELECT range AS n FROM range(300000, 300010)");
        Snapshot snapshot = register("");
        List<String> rows = new ArrayList<>();

        try (RowCursor cursor =
                new RowCursor(storage, settings, snapshot, List.of("n"), new RowPosition(0, 20_479, 1))) {
            assertThat(cursor.take(279_525, batch -> rows.addAll(lines(batch)))).isEqualTo(new RowPosition(1, 5, 0));
            assertThat(cursor.take(5, batch -> rows.addAll(lines(batch)))).isNull();
        }
        assertThat(rows.equals(IntStream.range(20_480, 300_010)
                        .mapToObj(Integer::toString)
                        .toList()))
                .isTrue();
    }
}
