package dev.coppice.lib.frame;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.schema;
import static dev.coppice.lib.pipeline.Tables.steps;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.bench.OneRowGroup;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What both file executors must do when they write rows. */
public abstract class ExportConformance extends ExecutorFixture {
    private static final Recipe RECIPE = new Recipe(
            schema("x double, colour string, y string, unused timestamp"),
            Map.of("color", "colour"),
            steps("{'filter': 'x > 100 AND unused IS NULL'}, {'derive': {'third': 'x / 3'}}"),
            List.of(new Feature("third", DOUBLE, null), new Feature("colour", STRING, List.of("blue", "red"))),
            new Label("y", List.of("no", "yes")),
            Map.of());

    @Test
    void writesEveryTypeUnderItsOwnName() {
        Snapshot snapshot = files.register(files.parquet(batch(
                "id integer, x double, s string, at timestamp, on boolean",
                "1|0.5|é'|2016-01-31 23:59:59.000001|true",
                "2|inf||1969-12-31|false",
                "3|1|dropped|?|?",
                "9007199254740993|?|?|?|?")));
        Scan scan = scan(snapshot, steps("{'filter': 'id <> 3'}, {'derive': {'a \"b\"': 'x - x'}}"), NONE);
        Parts parts = new Parts();

        WrittenRows written = executor.write(
                scan, new Export(List.of("ID", "s", "at", "on", "a \"b\""), null, Export.Parts.MANY), parts);

        assertThat(written).isEqualTo(new WrittenRows(4, 3, ReadReport.NONE));
        assertThat(parts.snapshot().schema())
                .isEqualTo(schema("id integer, s string, at timestamp, on boolean, a \"b\" double"));
        assertThat(rows(parts.snapshot()))
                .containsExactly(
                        "1|é'|2016-01-31T23:59:59.000001|true|0",
                        "2||1969-12-31T00:00:00|false|?",
                        "9007199254740993|?|?|?|?");
    }

    @Test
    void writesManySmallFilesInOrderAsFewOrOneForOne() {
        Snapshot snapshot = files.register(IntStream.range(0, 40)
                .mapToObj(i -> files.parquet(
                        "%02d.parquet".formatted(i),
                        "SELECT range AS id FROM range(%d, %d)".formatted(i * 10, i * 10 + 10)))
                .toArray(Path[]::new));
        for (Export.Parts wanted : Export.Parts.values()) {
            Parts parts = new Parts();

            executor.write(scan(snapshot, List.of(), NONE), new Export(List.of("id"), null, wanted), parts);

            assertThat(parts.snapshot().files())
                    .hasSizeBetween(wanted == Export.Parts.MANY ? 1 : 40, wanted == Export.Parts.MANY ? 2 : 40);
            assertThat(rows(parts.snapshot()))
                    .isEqualTo(IntStream.range(0, 400).mapToObj(String::valueOf).toList());
        }
    }

    @Test
    void aShareWithoutRowsStillWritesItsColumns() {
        Snapshot snapshot = files.register(files.parquet(batch("s string, at timestamp", "a|?")));
        Parts parts = new Parts();

        WrittenRows written = executor.write(
                new Scan(snapshot, List.of(), List.of(), NONE),
                new Export(List.of("s", "at"), null, Export.Parts.MANY),
                parts);

        assertThat(written).isEqualTo(WrittenRows.NONE);
        assertThat(parts.snapshot().schema()).isEqualTo(snapshot.schema());
    }

    @Test
    void oneRowGroupOfFourTimesTheBudgetGoesThrough() {
        int rows = 800_000;
        Snapshot snapshot = files.register(OneRowGroup.write(files.path("huge.parquet"), rows, 500));
        tighten();
        Parts parts = new Parts();

        executor.write(scan(snapshot, List.of(), NONE), new Export(List.of("text"), null, Export.Parts.MANY), parts);

        assertThat(
                        count(
                                parts,
                                "SELECT count(*) FILTER (text = lpad(CAST(n %% 256 AS VARCHAR), 500, '0')) FROM (SELECT text, row_number() OVER () - 1 AS n FROM %s)"))
                .isEqualTo(rows);
    }

    /** A number that DuckDB finds in the written files, which stand for %s in the query. */
    protected long count(Parts parts, String query) {
        String written = parts.files().stream()
                .map(file -> "'" + file + "'")
                .collect(Collectors.joining(", ", "read_parquet([", "])"));
        Snapshot answer = files.register(files.parquet(UUID.randomUUID() + ".parquet", query.formatted(written)));
        return Long.parseLong(rows(answer).getFirst());
    }

    @Test
    void appendsAScorersOutputsInEitherPrecision() {
        Snapshot snapshot = files.register(files.parquet("a.parquet", """
                SELECT range AS id, nullif(range, 7) AS X, ['red', 'teal', 'blue'][range % 3 + 1] AS color,
                       ['yes', NULL][range % 2 + 1] AS y FROM range(5000)"""));
        for (Precision precision : Precision.values()) {
            Parts parts = new Parts();

            executor.write(
                    scan(snapshot, List.of(), NONE),
                    new Export(List.of("id"), new Echo(precision, () -> {}), Export.Parts.MANY),
                    parts);

            assertThat(parts.snapshot().schema().names()).containsExactly("id", "first", "second", "label");
            assertThat(rows(parts.snapshot()))
                    .isEqualTo(IntStream.range(0, 5000)
                            .mapToObj(i -> String.join(
                                    "|",
                                    String.valueOf(i),
                                    i == 7
                                            ? Tables.MISSING
                                            : Cells.text(precision == Precision.FLOAT32 ? (float) (i / 3.0) : i / 3.0),
                                    List.of("1", Tables.MISSING, "0").get(i % 3),
                                    i % 2 == 0 ? "1" : Tables.MISSING))
                            .toList());
        }
    }

    @Test
    void aScorersStringsComeFromItsDictionary() {
        Snapshot snapshot = numbered(5000);
        for (Export.Parts wanted : Export.Parts.values()) {
            Parts parts = new Parts();

            executor.write(scan(snapshot, List.of(), NONE), new Export(List.of("id"), new Pairs(2), wanted), parts);

            assertThat(parts.snapshot().schema())
                    .isEqualTo(schema("id integer, name0 string, number0 double, name1 string, number1 double"));
            assertThat(rows(parts.snapshot()))
                    .isEqualTo(IntStream.range(0, 5000)
                            .mapToObj(i -> "%d|%s|%d|%s|%d"
                                    .formatted(i, Pairs.NAMES.get(i % 3), i, Pairs.NAMES.get((i + 1) % 3), i + 1))
                            .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void wideOutputsOfOneLargeRowGroupGoThroughInOrder(boolean tight) {
        int rows = 60_000;
        Snapshot snapshot = numbered(rows);
        if (tight) {
            tighten();
        }
        Parts parts = new Parts();

        executor.write(
                scan(snapshot, List.of(), NONE), new Export(List.of("id"), new Pairs(60), Export.Parts.MANY), parts);

        assertThat(
                        count(
                                parts,
                                "SELECT count(*) FILTER (id = n AND number0 = n AND number59 = n + 59 AND (name59 = 'a') = ((n + 59) %% 3 = 0)) FROM (SELECT *, row_number() OVER () - 1 AS n FROM %s)"))
                .isEqualTo(rows);
    }

    /** One row group, of rows whose first feature in the recipe is their number. */
    private Snapshot numbered(int rows) {
        return files.register(files.copy(
                "a.parquet",
                "SELECT range AS id, 3 * range AS x, 'red' AS color, 'no' AS y FROM range(%d)".formatted(rows),
                "FORMAT parquet"));
    }

    @Test
    void aScorersFailureIsTheWritesOwn() {
        Snapshot snapshot = files.register(files.parquet(batch("x double, colour string, y string", "1|red|no")));
        Echo failing = new Echo(Precision.FLOAT32, () -> {
            throw new CoppiceException(ErrorCode.DEVICE_UNAVAILABLE, "No engine.");
        });

        assertThatThrownBy(() -> executor.write(
                        scan(snapshot, List.of(), NONE),
                        new Export(List.of(), failing, Export.Parts.MANY),
                        new Parts()))
                .hasMessage("No engine.");
    }

    @Test
    void aModelsInputMustBeThereInATypeThatLosesNothing() {
        assertThatThrownBy(() -> Plan.compile(schema("x double, y string"), List.of(), NONE)
                        .example(RECIPE))
                .hasMessageStartingWith("Unknown column 'colour' in the model's inputs.");
        assertThatThrownBy(() -> Plan.compile(schema("x string, colour integer, y string"), List.of(), NONE)
                        .example(RECIPE))
                .hasMessage(
                        "Column 'x' is a string here, but the model takes a double. Set its type in the dataset's 'types'.");
    }

    /** Answers with the two features and the label. */
    private final class Echo implements Scorer {
        private final Precision precision;
        private final Runnable first;

        Echo(Precision precision, Runnable first) {
            this.precision = precision;
            this.first = first;
        }

        @Override
        public Recipe recipe() {
            return RECIPE;
        }

        @Override
        public Precision precision() {
            return precision;
        }

        @Override
        public List<Column> outputs() {
            return schema("first double, second double, label double").columns();
        }

        @Override
        public void score(Block block, long outputs) {
            first.run();
            int size = precision == Precision.FLOAT32 ? Float.BYTES : Double.BYTES;
            byte[] features = new byte[block.rows() * 2 * size];
            float[] labels = new float[block.rows()];
            copy(block.features(), MemorySegment.ofArray(features));
            copy(block.address(SideColumn.LABEL), MemorySegment.ofArray(labels));
            ByteBuffer answers = ByteBuffer.allocate(block.rows() * 3 * size).order(ByteOrder.nativeOrder());
            for (int row = 0; row < block.rows(); row++) {
                answers.put(features, row * 2 * size, 2 * size);
                var _ = size == Float.BYTES ? answers.putFloat(labels[row]) : answers.putDouble(labels[row]);
            }
            fill(outputs, MemorySegment.ofArray(answers.array()));
        }
    }

    /** Answers with pairs of a name and a number. The numbers count up from the first feature, and choose the names. */
    private final class Pairs implements Scorer {
        static final List<String> NAMES = List.of("a", "é'\"", "a name too long to lie in a vector");

        private final List<Column> outputs;

        Pairs(int pairs) {
            outputs = IntStream.range(0, pairs)
                    .boxed()
                    .flatMap(i -> Stream.of(new Column("name" + i, STRING), new Column("number" + i, DOUBLE)))
                    .toList();
        }

        @Override
        public Recipe recipe() {
            return RECIPE;
        }

        @Override
        public Precision precision() {
            return Precision.FLOAT32;
        }

        @Override
        public List<Column> outputs() {
            return outputs;
        }

        @Override
        public List<String> dictionary() {
            return NAMES;
        }

        @Override
        public void score(Block block, long address) {
            float[] features = new float[block.rows() * 2];
            copy(block.features(), MemorySegment.ofArray(features));
            float[] answers = new float[block.rows() * outputs.size()];
            for (int i = 0; i < answers.length; i += 2) {
                int number = (int) features[i / outputs.size() * 2] + i % outputs.size() / 2;
                answers[i] = (float) (number % NAMES.size());
                answers[i + 1] = (float) number;
            }
            fill(address, MemorySegment.ofArray(answers));
        }
    }
}
