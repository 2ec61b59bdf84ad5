package dev.coppice.lib.frame;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.steps;
import static dev.coppice.lib.table.ColumnType.BOOLEAN;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;
import static dev.coppice.lib.table.ColumnType.TIMESTAMP;
import static java.lang.Float.NaN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.delta.TestLog;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitReader;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.evaluator.Evaluator;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.TablePlan;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.testing.SharedData;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What both file executors must do, beyond expressions and steps. */
public abstract class ExecutorConformance extends WindowConformance {
    private static final List<Feature> ID = List.of(new Feature("id", INTEGER, null));
    private static final Label ID_LABEL = new Label("id", null);

    @Test
    void preparesFeaturesAndLabels() {
        Snapshot snapshot = files.register(files.parquet(batch(
                "x double, colour string, code integer, at timestamp, on boolean, y string, hold integer",
                "0.1|red|7|1970-01-02|true|b|0",
                "?|teal|?|?|?|a|?",
                "-1e39|red|7|?|true|b|0",
                "-inf|red|7|?|true|b|0",
                "1e300|blue|8|1969-12-31 23:59:59|false|a|1",
                "2|red|7|?|true|?|0",
                "3|red|7|?|true|unseen|1",
                "4|red|7|?|true|a|9")));
        List<Feature> features = List.of(
                new Feature("X", DOUBLE, null),
                new Feature("colour", STRING, List.of("blue", "red")),
                new Feature("code", INTEGER, List.of("8", "7")),
                new Feature("at", TIMESTAMP, null),
                new Feature("on", BOOLEAN, List.of("true", "false")));
        Scan scan = scan(snapshot, steps("{'filter': 'coalesce(hold, 0) < 9'}"), new Holdout.Where("hold = 1"));
        try (PreparedRows rows = executor.prepare(scan, features, new Label("y", List.of("a", "b")))) {
            assertThat(rows.counts()).isEqualTo(new RowCounts(8, 7, 4, 1, 2));
            assertThat(read(rows.train(), 5))
                    .containsExactly(
                            List.of(0.1f, 1f, 1f, 86_400f, 0f, 1f),
                            List.of(NaN, NaN, NaN, NaN, NaN, 0f),
                            List.of(-Float.MAX_VALUE, 1f, 1f, NaN, 0f, 1f),
                            List.of(-Float.MAX_VALUE, 1f, 1f, NaN, 0f, 1f));
            assertThat(read(rows.validation(), 5)).containsExactly(List.of(Float.MAX_VALUE, 0f, 0f, -1f, 1f, 0f));
        }
    }

    @Test
    void everyPassCountsTheRowsThatEachStepDrops() throws IOException {
        List<String> lines = IntStream.range(0, 9000)
                .mapToObj(id -> id + "|" + (id % 3 == 0 ? "?" : "x"))
                .toList();
        Path text = Files.writeString(
                files.path("drops.csv"),
                "id,tag\n" + String.join("\n", lines).replace('|', ',').replace("?", ""));
        List<Step> steps = steps("""
                {'filter': 'id >= 3000'}, {'filter': 'true'}, {'derive': {'half': 'id / 2'}},
                {'dropMissing': {'columns': 'tag'}}, {'filter': 'nullif(half, 1500.5) < 3000 OR half < 0'}""");
        List<DroppedRows> expected = List.of(
                new DroppedRows(0, "filter", 3000),
                new DroppedRows(1, "filter", 0),
                new DroppedRows(3, "dropMissing", 2000),
                new DroppedRows(4, "filter", 2001));
        for (Path file : List.of(text, files.parquet(batch("id integer, tag string", lines)))) {
            Scan scan = scan(files.register(file), steps, NONE);
            TableOperation sort =
                    new TablePlan(scan.snapshot().schema(), steps, new Step.Shuffle(1), null, 0).operation();
            List<WrittenRows> passes = new ArrayList<>();
            passes.add(executor.write(scan, new Export(List.of("id"), null, Export.Parts.MANY), new Parts()));
            passes.addAll(
                    executor.tables().run(sort, List.of(scan), new Parts()).inputs());
            passes.add(executor.tables().scatter(sort, 0, scan, 2, null, new Parts()));
            try (PreparedRows rows = executor.prepare(scan, ID, ID_LABEL)) {
                passes.add(new WrittenRows(
                        rows.counts().read(),
                        rows.counts().kept(),
                        rows.counts().report()));
            }
            assertThat(passes).hasSize(4).allSatisfy(pass -> {
                assertThat(pass.rows()).isEqualTo(1999);
                assertThat(scan.compile()
                                .dropped(pass.read(), pass.rows(), pass.report().dropped()))
                        .isEqualTo(expected);
            });
        }
    }

    @Test
    void constantFiltersAreCountedToo() throws IOException {
        Snapshot snapshot = files.register(Files.writeString(files.path("few.csv"), "id\n1\n2\n3\n"));
        Map.of(
                        "{'filter': 'id > 1'}", List.of(1L),
                        "{'filter': 'false'}, {'filter': 'id > 1'}", List.of(3L, 0L),
                        "{'filter': 'id > 1'}, {'filter': 'NULL'}, {'filter': 'false'}", List.of(1L, 2L, 0L),
                        "{'filter': 'id > 1'}, {'filter': 'id > 1'}", List.of(1L, 0L))
                .forEach((steps, expected) -> {
                    Scan scan = scan(snapshot, steps(steps), NONE);
                    WrittenRows pass =
                            executor.write(scan, new Export(List.of("id"), null, Export.Parts.MANY), new Parts());
                    assertThat(scan.compile()
                                    .dropped(
                                            pass.read(),
                                            pass.rows(),
                                            pass.report().dropped()))
                            .as(steps)
                            .map(DroppedRows::rows)
                            .isEqualTo(expected);
                });
    }

    @Test
    void weightsStayWithTheirRowsInMemoryAndPastIt() {
        tighten();
        Snapshot snapshot = files.register(files.parquet(
                "a.parquet",
                "SELECT range AS id, nullif(range % 7, 0) AS y, nullif(range % 5, 3) AS w FROM range(300000)"));
        List<Feature> wide = Collections.nCopies(60, ID.getFirst());
        try (PreparedRows rows = executor.prepare(
                scan(snapshot, List.of(), new Holdout.Where("id % 2 = 0")),
                wide,
                new Label("y", null).with(SideColumn.WEIGHT, "w"))) {
            int seen = 0;
            for (Blocks blocks : List.of(rows.train(), rows.validation())) {
                for (int i = 0; i < blocks.size(); i++) {
                    try (Block block = blocks.open(i)) {
                        float[] ids = new float[block.rows() * wide.size()];
                        float[] weights = new float[block.rows()];
                        copy(block.features(), MemorySegment.ofArray(ids));
                        copy(block.address(SideColumn.WEIGHT), MemorySegment.ofArray(weights));
                        assertThat(IntStream.range(0, block.rows()).filter(row -> {
                                    float weight = ids[row * wide.size()] % 5;
                                    return Float.compare(weights[row], weight == 3 ? NaN : weight) != 0;
                                }))
                                .isEmpty();
                        seen += block.rows();
                    }
                }
            }
            assertThat(seen).isEqualTo(300_000 - 42_858);
        }
    }

    @Test
    void codesThousandsOfCategories() {
        Snapshot snapshot =
                files.register(files.parquet("a.parquet", "SELECT range AS id, 'é''' || range AS s FROM range(5000)"));
        List<String> texts =
                IntStream.range(0, 4000).mapToObj(i -> "é'" + (3999 - i)).toList();
        List<String> numbers = texts.stream().map(text -> text.substring(2)).toList();
        List<Feature> features = List.of(new Feature("s", STRING, texts), new Feature("id", INTEGER, numbers));
        try (PreparedRows rows = executor.prepare(scan(snapshot, List.of(), NONE), features, ID_LABEL)) {
            assertThat(read(rows.train(), 2))
                    .isEqualTo(IntStream.range(0, 5000)
                            .mapToObj(i ->
                                    i < 4000 ? List.of(3999f - i, 3999f - i, (float) i) : List.of(NaN, NaN, (float) i))
                            .toList());
        }
    }

    @Test
    void aWorkerWithoutSplitsHasNoBlocks() {
        Scan scan = new Scan(ids(1, 10), List.of(), List.of(), NONE);
        try (PreparedRows rows = executor.prepare(scan, ID, ID_LABEL)) {
            assertThat(rows.counts()).isEqualTo(new RowCounts(0, 0, 0, 0, 0));
            assertThat(rows.train().size() + rows.validation().size()).isZero();
        }
        assertThat(executor.count(scan, List.of("id"), 5))
                .isEqualTo(Map.of("id", new ValueCounts(Map.of(), Map.of(), false)));
    }

    @Test
    void countsValues() {
        Snapshot snapshot = files.register(files.parquet(batch(
                "id integer, s string, x double, b boolean, none string",
                "1|a|1|true|?",
                "2|a|0|true|?",
                "3|?|0.5|false|?",
                "4||0|?|?",
                "5|dropped|7|false|?")));
        Scan scan = scan(
                snapshot,
                steps("{'filter': 'id < 5'}, {'derive': {'x': 'x * (id - 3)', 'same': 's', 'one': '1'}}"),
                new Holdout.Where("id % 2 = 0"));
        ValueCounts texts = new ValueCounts(Map.of("a", 1L), Map.of("a", 1L, "", 1L), false);
        assertThat(executor.count(scan, List.of("ID", "s", "same", "x", "b", "none", "one"), 3))
                .isEqualTo(Map.of(
                        "ID", new ValueCounts(Map.of(), Map.of(), true),
                        "s", texts,
                        "same", texts,
                        "x", new ValueCounts(Map.of("-2", 1L, "0", 1L), Map.of("0", 2L), false),
                        "b", new ValueCounts(Map.of("true", 1L, "false", 1L), Map.of("true", 1L), false),
                        "none", new ValueCounts(Map.of(), Map.of(), false),
                        "one", new ValueCounts(Map.of("1", 2L), Map.of("1", 2L), false)));
    }

    @Test
    void countingAddsUpFilesAndStopsOnceItHasGivenUp() throws IOException {
        Snapshot snapshot = ids(4, 70_000);
        Scan scan = scan(snapshot, steps("{'derive': {'odd': 'id % 2', 'file': 'floor(id / 70000)'}}"), NONE);
        assertThat(executor.count(scan, List.of("odd", "file", "id"), 3))
                .isEqualTo(Map.of(
                        "odd", new ValueCounts(Map.of("0", 140_000L, "1", 140_000L), Map.of(), false),
                        "file", new ValueCounts(Map.of(), Map.of(), true),
                        "id", new ValueCounts(Map.of(), Map.of(), true)));
        Files.delete(files.path("ids3.parquet"));
        assertThat(executor.count(scan, List.of("id"), 3).values()).allMatch(ValueCounts::overflowed);
    }

    @Test
    void structsJsonLinesAndDeletionVectorsChangeNoRowsPlaceInASplit() throws IOException {
        String nested = "SELECT {'id': range} AS s FROM range(10000)";
        Snapshot flat = files.register(files.parquet("table/a", "SELECT range AS id FROM range(10000)"));
        new TestLog(files.path("table"))
                .commit(
                        TestLog.protocol("deletionVectors"),
                        TestLog.metadata("none", List.of(), TestLog.field("id", "long")),
                        TestLog.add(
                                "a",
                                "",
                                TestLog.inline(
                                        IntStream.range(0, 3000).map(i -> 3 * i).toArray())));
        List<Float> all = heldOutIds(flat, "id", 1);

        assertThat(heldOutIds(files.register(files.parquet("nested", nested)), "\\\"s.id\\\"", 3))
                .isEqualTo(all);
        assertThat(heldOutIds(files.register(files.copy("lines", nested, "FORMAT json")), "\\\"s.id\\\"", 1))
                .isEqualTo(all);
        assertThat(heldOutIds(files.registerDelta(files.path("table")), "id", 3))
                .hasSizeGreaterThan(500)
                .isEqualTo(all.stream().filter(id -> id % 3 != 0 || id >= 9000).toList());
    }

    private List<Float> heldOutIds(Snapshot snapshot, String id, int workers) {
        List<Step> steps = steps("{'derive': {'id': '" + id + "'}}, {'sample': {'fraction': 0.5, 'seed': 7}}");
        return Splits.balance(snapshot, workers).stream()
                .flatMap(share ->
                        heldOutIds(new Scan(snapshot, share, steps, new Holdout.Fraction(0.2, 7, null))).stream())
                .toList();
    }

    @Test
    void choosesTheSameRowsAsTheJvmOnAnyPoolAndFromText() {
        List<Step> steps = steps("{'sample': {'fraction': 0.5, 'seed': 7}}");
        Holdout holdout = new Holdout.Fraction(0.2, 7, null);
        Snapshot parquet = ids(2, 10_000);
        Snapshot csv = files.register(
                files.copy("0.csv", "SELECT range AS id FROM range(10000)", "HEADER"),
                files.copy("1.csv", "SELECT range + 10000 AS id FROM range(10000)", "HEADER"));
        Evaluator jvm = new Evaluator(Program.of(
                List.of(Plan.compile(parquet.schema(), steps, holdout).keptAndHeldOut())));
        List<Float> expected = new ArrayList<>();
        for (int file = 0; file < 2; file++) {
            var chosen = (Values.Longs) jvm.run(new Batch(new Schema(List.of()), List.of(), 10_000), file, row -> row)
                    .getFirst();
            for (int row = 0; row < 10_000; row++) {
                if (chosen.values()[row] == 1) {
                    expected.add(file * 10_000f + row);
                }
            }
        }
        // A tenth of all rows, as it is only if the sample and the holdout are independent.
        assertThat(expected.size()).isCloseTo(2000, within(150));
        for (Snapshot snapshot : List.of(parquet, csv)) {
            for (int workers : List.of(1, 3, 7)) {
                List<Float> heldOut = new ArrayList<>();
                for (List<Split> share : Splits.balance(snapshot, workers)) {
                    heldOut.addAll(heldOutIds(new Scan(snapshot, share, steps, holdout)));
                }
                assertThat(heldOut.stream().sorted().toList())
                        .as("%s on %d", snapshot.format(), workers)
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void holdsOutTheSameGroupsAsTheJvm() {
        List<String> lines = IntStream.range(0, 2000)
                .mapToObj(id -> {
                    int g = id % 500;
                    return g == 0
                            ? id + "|?|?|?|?"
                            : "%d|é%d|%d|%s|%d-01-01".formatted(id, g, (g - 250L) << 33, g / -8.0, 1800 + g);
                })
                .toList();
        var input = batch("id integer, s string, i integer, x double, t timestamp", lines);
        Snapshot snapshot = files.register(files.parquet(input));
        for (String column : List.of("s", "i", "x", "t")) {
            Holdout holdout = new Holdout.Fraction(0.3, 1, column);
            var chosen = (Values.Longs) new Evaluator(Program.of(List.of(
                            Plan.compile(input.schema(), List.of(), holdout).heldOut())))
                    .run(input, 0, row -> row)
                    .getFirst();
            List<Float> ids = heldOutIds(scan(snapshot, List.of(), holdout));
            assertThat(ids)
                    .as(column)
                    .isEqualTo(IntStream.range(0, 2000)
                            .filter(id -> chosen.values()[id] == 1)
                            .mapToObj(id -> (float) id)
                            .toList());
            assertThat(counted(ids.stream().map(id -> String.valueOf(id % 500)).toList())
                            .values())
                    .as(column)
                    .hasSizeBetween(115, 185)
                    .containsOnly(4L);
        }
    }

    @Test
    void writesHeldOutRowsAsTheyWereRead() {
        Snapshot snapshot = files.register(files.parquet("a.parquet", """
                SELECT range AS id, CASE WHEN range <> 3 THEN 'n' || range END AS "it's ""odd""\", range / 4 AS x, [1] AS list,
                  range > 2 AS big, TIMESTAMP '9999-12-31 00:00:00.000001' AS at FROM range(5)"""));
        List<Step> steps = steps("{'filter': 'id < 4'}, {'derive': {'id': 'id * 10'}}, {'select': ['id']}");
        Path file = files.path("held out.parquet");
        assertThat(executor.writeHeldOut(scan(snapshot, steps, new Holdout.Where("id >= 20")), file))
                .isEqualTo(2);
        Snapshot written = files.register(file);
        assertThat(written.schema())
                .isEqualTo(Tables.schema("id integer, it's \"odd\" string, x double, big boolean, at timestamp"));
        assertThat(rows(written))
                .containsExactly(
                        "2|n2|0.5|false|9999-12-31T00:00:00.000001", "3|?|0.75|true|9999-12-31T00:00:00.000001");

        Path empty = files.path("empty.parquet");
        assertThat(executor.writeHeldOut(scan(snapshot, steps, NONE), empty)).isZero();
        assertThat(rows(files.register(file, empty))).hasSize(2);
    }

    @Test
    void unitesFilesByNameWithTheirFolders() {
        files.parquet(
                "d/year=2014/kind=a/1.parquet",
                "SELECT 1::TINYINT AS n, 2 AS x, DATE '2014-01-02' AS at, 'p' AS \"a.b\"");
        files.parquet(
                "d/year=2015/kind=__HIVE_DEFAULT_PARTITION__/1.parquet",
                "SELECT TIMESTAMP_MS '1969-01-02 03:04:05.678' AS AT, 0.5::FLOAT AS X, 5000000000::UBIGINT AS n");
        files.parquet("d/year=2016/kind=b/1.parquet", "SELECT 0.3::DECIMAL(20,4) AS x, 4000000000::UINTEGER AS n");
        files.parquet("d/year=2017/kind=b/1.parquet", "SELECT 'NaN'::DOUBLE AS x, 1 AS n");
        Snapshot snapshot = files.register(files.path("d"));
        List<Step> steps =
                steps("{'derive': {'gap': 'x IS NULL'}}, {'select': ['year', 'kind', 'n', 'x', 'gap', 'at', 'a.b']}");
        assertThat(Tables.lines(cells(executor, scan(snapshot, steps, NONE))))
                .containsExactly(
                        "2014|a|1|2|false|2014-01-02T00:00:00|p",
                        "2015|?|5000000000|0.5|false|1969-01-02T03:04:05.678|?",
                        "2016|b|4000000000|0.3|false|?|?",
                        "2017|b|1|?|true|?|?");
        assertThat(Tables.lines(cells(executor, scan(snapshot, steps("{'select': ['year']}"), NONE))))
                .containsExactly("2014", "2015", "2016", "2017");
    }

    @Test
    void refusesAnIntegerThatWideningWouldChange() {
        Snapshot snapshot = files.register(
                files.parquet("a.parquet", "SELECT 0.5::DOUBLE AS x"),
                files.parquet("b.parquet", "SELECT 9007199254740993 AS x"));
        assertThatThrownBy(() -> rows(snapshot))
                .isInstanceOf(CoppiceException.class)
                .hasMessageContainingAll("b.parquet", "9007199254740993");
    }

    @Test
    void readsAwkwardParquetAsThePlainReaderDoes() {
        for (String query : List.of(
                "SELECT make_timestamp_ns(range * 250 - 3000) AS t FROM range(24)",
                "SELECT (range * 1234567.123456789)::DECIMAL(38,18) AS wide, (range / 7 - 99)::DECIMAL(9,3) AS d FROM range(5000)",
                "SELECT (range * 0.013 - 9)::DECIMAL(18,6) AS d, to_timestamp(range) AS zoned, NULL::INT AS none FROM range(5000)")) {
            Snapshot snapshot = files.register(files.parquet("awkward.parquet", query));
            assertThat(rows(snapshot)).as(query).isEqualTo(plainRows(snapshot));
        }
    }

    @Test
    void readsThePublicParquetFilesOrSaysWhatItLacks() throws IOException {
        JsonNode expected = Json.read(Files.readString(SharedData.path("parquet/rows.json")), JsonNode.class);
        List<String> faults = new ArrayList<>();
        expected.forEachEntry((name, count) -> {
            boolean exotic = name.startsWith("hadoop_lz4") || name.startsWith("byte_stream_split_extended");
            try {
                Snapshot snapshot = files.register(SharedData.path("parquet/" + name));
                List<String> rows = rows(snapshot);
                List<String> plain = exotic ? rows : plainRows(snapshot);
                if (rows.size() != count.asInt() || !rows.equals(plain)) {
                    faults.add(name + " gave " + rows.size() + " rows; first unexpected: "
                            + rows.stream().filter(row -> !plain.contains(row)).findFirst());
                }
            } catch (RuntimeException e) {
                if (!(exotic
                        && e instanceof CoppiceException
                        && e.toString().matches("(?s).*" + name + ".*(LZ4|BYTE_STREAM_SPLIT).*"))) {
                    faults.add(name + " threw " + e);
                }
            }
        });
        assertThat(faults).isEmpty();
    }

    @Test
    void countsTheBadRowsThatAreSkipped() throws IOException {
        Path file = Files.writeString(files.path("a.csv"), "id,x\n1,2\n3,oops\n5,6\n");
        CsvOptions skip = Json.read("{\"onBadRow\": \"skip\"}", CsvOptions.class);
        Snapshot snapshot =
                files.register(new DatasetRequest(List.of(file.toUri().toString()), null, Map.of("x", INTEGER), skip));
        try (PreparedRows rows = executor.prepare(scan(snapshot, List.of(), NONE), ID, new Label("x", null))) {
            assertThat(read(rows.train(), 1)).containsExactly(List.of(1f, 2f), List.of(5f, 6f));
            assertThat(rows.counts().read()).isEqualTo(2);
            assertThat(rows.counts().report().badRows().count()).isEqualTo(1);
        }
    }

    @Test
    void theTaxiJobKeepsItsRowsAndPredictTimeEncodesThemAlike() throws IOException {
        Path folder = SharedData.path("taxi");
        Snapshot snapshot = files.register(Json.read(
                Files.readString(folder.resolve("dataset.json"))
                        .replace("/REPLACE/WITH/THIS/FOLDER", folder.toString()),
                DatasetRequest.class));
        JsonNode job = Json.read(Files.readString(folder.resolve("job.json")), JsonNode.class);
        List<Step> steps = List.of(Json.read(job.get("steps").toString(), Step[].class));
        Scan scan = scan(snapshot, steps, new Holdout.Fraction(0.1, 42, null));
        List<Feature> features = job.get("features")
                .valueStream()
                .map(name -> scan.compile().output().require(name.asText(), "features"))
                .map(column -> new Feature(column.name(), column.type(), null))
                .toList();
        Path heldOut = files.path("held.parquet");
        try (PreparedRows rows = executor.prepare(scan, features, new Label("fare_amount", null))) {
            assertThat(rows.counts().read()).isEqualTo(30_000);
            assertThat(rows.counts().kept()).isEqualTo(28_345);
            assertThat(executor.writeHeldOut(scan, heldOut))
                    .isEqualTo(rows.counts().validation())
                    .isBetween(2650L, 3020L);

            FeatureEvaluator online = new FeatureEvaluator(snapshot.schema(), steps, features);
            List<Float> served = new ArrayList<>();
            executor.rows(scan(files.register(heldOut), List.of(), NONE), batch -> {
                float[] encoded = new float[batch.rows() * 11];
                online.encode(batch, encoded);
                IntStream.range(0, encoded.length).forEach(i -> served.add(encoded[i]));
            });
            assertThat(read(rows.validation(), 11).stream()
                            .flatMap(row -> row.stream().limit(11))
                            .toList())
                    .isEqualTo(served);
        }
    }

    @Test
    void rowsPastTheBudgetAreSpilledAndReplayedInOrder() {
        int count = 600_000;
        Snapshot snapshot = files.register(files.copy(
                "big.parquet",
                "SELECT range AS id FROM range(" + count + ")",
                "FORMAT parquet, ROW_GROUP_SIZE 250000"));
        List<Feature> wide = Collections.nCopies(30, ID.getFirst());
        executor.close();
        executor = open(files.storage(), tight(files.settings()), () -> {});
        try (PreparedRows rows = executor.prepare(scan(snapshot, List.of(), NONE), wide, ID_LABEL)) {
            for (int replay = 0; replay < 2; replay++) {
                int next = 0;
                for (int i = 0; i < rows.train().size(); i++) {
                    try (Block block = rows.train().open(i)) {
                        float[] features = new float[block.rows() * 30];
                        float[] labels = new float[block.rows()];
                        copy(block.features(), MemorySegment.ofArray(features));
                        copy(block.address(SideColumn.LABEL), MemorySegment.ofArray(labels));
                        int first = next;
                        assertThat(IntStream.range(0, features.length)
                                        .filter(at -> (int) features[at] != first + at / 30
                                                || labels[at / 30] != features[at])
                                        .count())
                                .isZero();
                        next += block.rows();
                    }
                }
                assertThat(next).isEqualTo(count);
            }
        }
    }

    @Test
    void stopsWhenCancelled() {
        AtomicInteger checks = new AtomicInteger();
        CoppiceException cancelled = new CoppiceException(ErrorCode.CANCELLED, "Cancelled.");
        Scan scan = scan(ids(6, 3000), List.of(), NONE);
        try (FrameExecutor stopping = open(files.storage(), files.settings(), () -> {
            if (checks.incrementAndGet() > 3) {
                throw cancelled;
            }
        })) {
            assertThatThrownBy(() -> stopping.prepare(scan, ID, ID_LABEL)).isSameAs(cancelled);
        }
    }

    /** Files whose one column counts from 0. */
    private Snapshot ids(int count, int rowsEach) {
        return files.register(IntStream.range(0, count)
                .mapToObj(i -> files.parquet(
                        "ids" + i + ".parquet",
                        "SELECT range + %d AS id FROM range(%d)".formatted(i * rowsEach, rowsEach)))
                .toArray(Path[]::new));
    }

    private List<Float> heldOutIds(Scan scan) {
        try (PreparedRows rows = executor.prepare(scan, ID, ID_LABEL)) {
            return read(rows.validation(), 1).stream().map(List::getFirst).toList();
        }
    }

    /** The rows without any executor, with a column of an unsupported type as missing. */
    private List<String> plainRows(Snapshot snapshot) {
        List<String> usable = snapshot.schema().columns().stream()
                .filter(column -> column.type() != ColumnType.UNSUPPORTED)
                .map(Column::name)
                .toList();
        List<List<String>> rows = new ArrayList<>();
        try (DuckDb db = DuckDb.open(files.settings(), () -> {})) {
            new SplitReader(db)
                    .read(
                            new SplitFiles(files.storage(), snapshot, List.of(), () -> {}),
                            Splits.balance(snapshot, 1).getFirst().getFirst(),
                            usable,
                            (batch, _) -> {
                                Tables.cells(batch)
                                        .forEach(row -> rows.add(snapshot.schema().names().stream()
                                                .map(name -> usable.contains(name)
                                                        ? row.get(usable.indexOf(name))
                                                        : Tables.MISSING)
                                                .toList()));
                                return true;
                            });
        }
        return Tables.lines(rows);
    }
}
