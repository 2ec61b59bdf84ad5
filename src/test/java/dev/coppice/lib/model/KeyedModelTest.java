package dev.coppice.lib.model;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.steps;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.KeyedFitting;
import dev.coppice.lib.frame.TestFiles;
import dev.coppice.lib.frame.duckdb.DuckDbExecutor;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Models with keyed steps as they are stored and as they predict. */
public class KeyedModelTest {
    private static final Path STORED = Path.of("src/test/resources/keyed/bundle.zip");
    private static final Batch ROWS =
            batch("shop string, till integer, day integer, y double", "a|1|5|1", "a|2|15|3", "b|1|10|8", "?|1|20|4");
    private static final Batch TILLS = batch(
            "shop string, till integer, day integer, size double, kind string, open boolean",
            "a|1|0|2.5|self-service, by the door|true",
            "a|2|10|?|staffed|false",
            "b|1|10|7|?|?");

    public static final Batch ASKED =
            batch("shop string, till integer, day integer", "a|1|1", "a|2|11", "b|1|10", "b|2|99", "new|1|99", "?|?|?");

    /** Without {@code asOf} it has only the steps that ONNX can express. */
    public static ModelBundle bundle(TestFiles files, boolean asOf) {
        String steps =
                "{'lookup': {'dataset': 'tills', 'on': ['shop', 'till'], 'columns': ['size', 'kind', 'open']%s}},"
                                .formatted(asOf ? ", 'time': 'day'" : "")
                        + " {'groupStats': {'keys': 'till', 'column': 'day', 'stats': ['count', 'max'], 'prefix': 'days_'}},"
                        + " {'targetEncode': {'columns': 'shop', 'label': 'y', 'smoothing': 2}}";
        try (FrameExecutor executor = new DuckDbExecutor(files.storage(), files.settings(), () -> {})) {
            FittedPipeline fitted = new KeyedFitting(files, executor, 1)
                    .fit(
                            files.register(files.parquet(ROWS)),
                            steps(steps),
                            new Holdout.None(),
                            files.register(files.parquet(TILLS)));
            List<Feature> features = Plan.compile(ROWS.schema(), fitted.steps(), new Holdout.None())
                    .match(List.of("size", "kind", "open", "days_*", "shop"), "features")
                    .stream()
                    .map(column -> new Feature(
                            column.name(),
                            column.type(),
                            column.type() == ColumnType.STRING
                                    ? List.of("self-service, by the door", "staffed")
                                    : null))
                    .toList();
            Manifest manifest = new Manifest(
                    2,
                    ROWS.schema(),
                    Map.of(),
                    fitted.steps(),
                    features,
                    null,
                    Manifest.RoundsServed.ALL,
                    new Provenance("test", null, null, null),
                    List.of(),
                    List.of(),
                    false,
                    null);
            CentresFile centres = new CentresFile(
                    List.of(Collections.nCopies(features.size(), 0f), Collections.nCopies(features.size(), 1f)));
            return new ModelBundle(
                    manifest,
                    Json.write(centres).getBytes(UTF_8),
                    fitted.vocabularies(files.storage(), files.path("mapped")));
        }
    }

    /** The stored file is never replaced: it is what users' models hold. */
    @Test
    void aStoredBundleGivesItsFeaturesByRowAndByBlock() throws IOException {
        Model model = new Model(ModelBundle.read(Files.newInputStream(STORED)));
        List<String> expected = List.of(
                "2.5|0|1|3|20|3",
                "?|1|0|1|15|3",
                "?|?|?|3|20|5.333333492279053",
                "?|?|?|1|15|5.333333492279053",
                "?|?|?|3|20|4",
                "?|?|?|0|?|4");
        List<String> lines = Tables.lines(Tables.cells(ASKED));

        assertThat(model.inputs().accepted()).isEqualTo(ASKED.schema());
        assertThat(features(model, ASKED)).isEqualTo(expected);
        assertThat(features(model, batch("shop string, till integer, day integer", repeated(lines))))
                .isEqualTo(repeated(expected));
    }

    @Test
    void onlyWhatPredictionsNeedIsShippedAndCounted(@TempDir Path folder) throws IOException {
        try (TestFiles files = new TestFiles(folder)) {
            Location location = Location.stored("model.zip");
            bundle(files, true).write(files.storage(), location);
            Map<String, byte[]> entries = entries(files.storage().open(location));
            Model model = new Model(ModelBundle.read(files.storage(), location));

            assertThat(entries.keySet()).noneMatch(name -> name.endsWith("-folds"));
            assertThat(features(model, ASKED))
                    .isEqualTo(features(new Model(ModelBundle.read(Files.newInputStream(STORED))), ASKED));
            assertThat(model.vocabularyBytes())
                    .isGreaterThan(entries.entrySet().stream()
                            .filter(entry -> entry.getKey().startsWith("vocabularies/"))
                            .mapToLong(entry -> entry.getValue().length)
                            .sum());
        }
    }

    @Test
    void aDamagedTableIsRefused() throws IOException {
        Map<String, byte[]> entries = entries(Files.newInputStream(STORED));
        for (String name : entries.keySet().stream()
                .filter(name -> name.startsWith("vocabularies/"))
                .toList()) {
            assertThatThrownBy(() ->
                            load(entries, name, Arrays.copyOf(entries.get(name), entries.get(name).length - 1)))
                    .as(name)
                    .hasMessageContaining("it is absent or damaged");
        }
        String starts = entries.keySet().stream()
                .filter(name -> name.endsWith("-starts"))
                .findFirst()
                .orElseThrow();
        byte[] beyond = entries.get(starts).clone();
        beyond[3 * Long.BYTES] = 100;
        assertThatThrownBy(() -> load(entries, starts, beyond)).hasMessageContaining("it is absent or damaged");
    }

    @Test
    void aTableBeyondTheLimitIsRefusedByName(@TempDir Path folder) {
        long usual = Limit.KEYED_TABLE_SIZE.value();
        try (TestFiles files = new TestFiles(folder)) {
            Limit.KEYED_TABLE_SIZE.configure(100);
            assertThatThrownBy(() -> bundle(files, false))
                    .hasMessage(
                            "The table of 'tills' in steps[0].lookup has more than the 100 bytes that COPPICE_LIMITS_KEYED_TABLE_SIZE allows.");
        } finally {
            Limit.KEYED_TABLE_SIZE.configure(usual);
        }
    }

    private static Model load(Map<String, byte[]> entries, String changed, byte[] content) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(file)) {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getKey().equals(changed) ? content : entry.getValue());
            }
        }
        return new Model(ModelBundle.read(new ByteArrayInputStream(file.toByteArray())));
    }

    private static Map<String, byte[]> entries(InputStream file) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        try (ZipInputStream zip = new ZipInputStream(file)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                entries.put(entry.getName(), zip.readAllBytes());
            }
        }
        return entries;
    }

    private static List<String> repeated(List<String> rows) {
        return Collections.nCopies(10, rows).stream().flatMap(List::stream).toList();
    }

    private static List<String> features(Model model, Batch rows) {
        Matrix features = model.encode(rows);
        return IntStream.range(0, rows.rows())
                .mapToObj(row -> IntStream.range(0, features.columns())
                        .mapToDouble(column -> features.get(row, column))
                        .mapToObj(value -> Double.isNaN(value) ? "?" : Cells.text(value))
                        .collect(Collectors.joining("|")))
                .toList();
    }
}
