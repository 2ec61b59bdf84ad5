package dev.coppice.driver.predictionlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.export.DatasetReader;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Timestamps;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.messages.predictionlog.LabelWriter;
import dev.coppice.messages.predictionlog.LogColumns;
import dev.coppice.messages.predictionlog.LogCompaction;
import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.messages.predictionlog.LoggedVersion;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Span;
import dev.coppice.messages.predictionlog.PeriodMetrics.VersionMetrics;
import dev.coppice.testing.GcsServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Passes over a log whose version 1 always predicts 10, and whose version 2 always predicts 20. */
class LogCompactorTest {
    private static final long HOUR = Duration.ofHours(1).toMillis() * 1000;
    private static final long NOON = 100 * 24 * HOUR + 12 * HOUR;
    private static final Column LABEL = new Column("y", ColumnType.DOUBLE);
    private static final Column X = new Column("x", ColumnType.DOUBLE);

    private Storage storage;
    private final FrameSettings settings;
    private final List<LogFile> stagedRows = new ArrayList<>();
    private final List<LogFile> stagedLabels = new ArrayList<>();
    private LogCompaction.Done log = new LogCompaction.Done(List.of(), List.of(), List.of());
    private LogCompaction.Canary canary;
    private long keepFrom;

    LogCompactorTest(@TempDir Path folder) {
        storage = new Storage(new StorageSettings(folder + "/store", List.of()));
        settings = new FrameSettings(256 << 20, 2, folder + "/scratch", 1);
    }

    @Test
    void anIdHasItsLastLabelWhicheverCameFirst() throws IOException {
        label("early", "1", "never", "2");
        pass();
        predict(1, NOON, X, "0", "early", "late", "late", "corrected", "withdrawn", null);
        label("corrected", "3", "withdrawn", "4");
        pass();
        assertThat(read("_id", "y"))
                .containsExactly("early 1", "late null", "late null", "corrected 3", "withdrawn 4", "null null");

        label("late", "5", "corrected", "6", "corrected", "7", "withdrawn", "8");
        label("withdrawn", null);
        pass();
        predict(2, NOON, X, "0", "corrected", "withdrawn");
        pass();
        assertThat(read("_id", "y"))
                .containsExactly(
                        "early 1",
                        "late 5",
                        "late 5",
                        "corrected 7",
                        "withdrawn null",
                        "null null",
                        "corrected 7",
                        "withdrawn null");
        assertThat(log.labels()).singleElement().returns(4L, LogFile::rows);

        List<LogFile> before = log.rows();
        label("late", "5");
        pass();
        assertThat(log.rows()).as("after a repeat").isEqualTo(before);
        assertThat(log.periods()).isEmpty();
    }

    @Test
    void changedPeriodsAreMeasuredOnAllTheirRows() throws IOException {
        predict(1, NOON, X, "0", "a", "b");
        predict(1, NOON + HOUR, X, "0", "c");
        predict(2, NOON + HOUR, X, "0", "d", "unlabelled");
        label("a", "13", "b", "6", "d", "21");
        pass();
        label("c", "12");
        pass();

        VersionMetrics second = new VersionMetrics(2, "canary", 1, Map.of("rmse", 1.0, "mae", 1.0));
        List<VersionMetrics> all =
                List.of(new VersionMetrics(1, "main", 3, Map.of("rmse", Math.sqrt(29 / 3.0), "mae", 3.0)), second);
        assertThat(log.periods())
                .containsExactly(
                        new PeriodMetrics(Span.MOVE, 7, all, null),
                        new PeriodMetrics(Span.DAY, (NOON - 12 * HOUR) / 1000, all, null),
                        new PeriodMetrics(
                                Span.HOUR,
                                (NOON + HOUR) / 1000,
                                List.of(new VersionMetrics(1, "main", 1, Map.of("rmse", 2.0, "mae", 2.0)), second),
                                null));
    }

    @Test
    void aRuleCountsEachIdOnceAndEachRequestAsOneSample() throws IOException {
        canary = new LogCompaction.Canary(7, 1, 2, "mae");
        predict(1, NOON, X, "0", "a", "b");
        predict(1, NOON + 1, X, "0", "a", "a");
        predict(1, NOON + 2, X, "0", "c");
        label("a", "19", "b", "10", "c", "10");
        pass();

        assertThat(log.periods().getFirst().comparison())
                .isEqualTo(new PeriodMetrics.Comparison(
                        new PeriodMetrics.Estimate(2, 3.0, null), PeriodMetrics.Estimate.NONE));
    }

    @Test
    void versionsWithOtherInputsMakeOneDatasetThatRegistrationWouldGive() throws IOException {
        predict(
                1,
                NOON,
                X,
                "7",
                IntStream.range(0, 20_000).mapToObj(Integer::toString).toArray(String[]::new));
        pass();
        predict(2, NOON, new Column("X", ColumnType.STRING), "seven", "b");
        predict(2, NOON, new Column("a \"quoted\" time", ColumnType.TIMESTAMP), "2024-03-01T10:00:00", "c");
        pass();

        assertThat(log.rows()).hasSize(2);
        assertThat(read("x", "a \"quoted\" time").subList(19_999, 20_002))
                .containsExactly("7 null", "seven null", "null 2024-03-01T10:00:00");
        try (DatasetInspector inspector = new DatasetInspector(storage, settings)) {
            assertThat(LogFile.snapshot(FileFormat.PARQUET, log.rows()))
                    .isEqualTo(inspector.inspect(
                            new DatasetRequest(List.of(), null, null, null),
                            log.rows().stream().map(LogFile::file).toList()));
        }
    }

    @Test
    void filesStayFewAndALabelRewritesOnlyItsOwn() throws IOException {
        for (int pass = 0; pass < 9; pass++) {
            int first = 10_000 * pass;
            predict(
                    1,
                    NOON,
                    X,
                    "0",
                    IntStream.range(first, first + 10_000)
                            .mapToObj(Integer::toString)
                            .toArray(String[]::new));
            pass();
        }
        List<LogFile> before = log.rows();
        assertThat(before).extracting(LogFile::rows).containsExactly(80_000L, 10_000L);

        label("5", "1");
        pass();
        assertThat(log.rows()).extracting(LogFile::labelled).containsExactly(1L, 0L);
        assertThat(log.rows().getLast()).isEqualTo(before.getLast());
        assertThat(read("_id"))
                .isEqualTo(
                        IntStream.range(0, 90_000).mapToObj(Integer::toString).toList());
    }

    @Test
    void rowsBehindALargeFileGetALabelOnlyIfOneWaitsForThem() throws IOException {
        label("waits", "1");
        for (var rows : List.of(Map.entry("first", 100_000), Map.entry("second", 20_000), Map.entry("waits", 1))) {
            predict(1, NOON - HOUR, X, "0", rows.getKey());
            predict(1, NOON, X, "0", new String[rows.getValue()]);
            pass();
        }

        assertThat(log.rows())
                .extracting(LogFile::rows, LogFile::labelled, LogFile::first, LogFile::last)
                .containsExactly(
                        tuple(100_001L, 0L, NOON - HOUR, NOON),
                        tuple(20_001L, 0L, NOON - HOUR, NOON),
                        tuple(2L, 1L, NOON - HOUR, NOON));
        assertThat(read("_id", "y"))
                .filteredOn(row -> !row.equals("null null"))
                .containsExactly("first null", "second null", "waits 1");
    }

    @Test
    void aLogInACloudNeedsNoCache() throws IOException {
        try (GcsServer server = new GcsServer()) {
            storage = new Storage(new StorageSettings(
                    server.newBucket() + "/root", "lake", List.of(), List.of(server.connection("lake")), 0L));
            predict(1, NOON, X, "0", "a");
            pass();
            label("a", "1");
            pass();

            assertThat(read("_id", "y")).containsExactly("a 1");
        }
    }

    @Test
    void expiredRowsAndLabelsAreLeftOutOfTheFiles() throws IOException {
        predict(1, NOON - HOUR, X, "0", "old");
        predict(1, NOON + HOUR, X, "0", "new");
        label("old", "1");
        pass();
        keepFrom = NOON + 1;
        pass();

        assertThat(read("_id")).containsExactly("new");
        assertThat(log.labels()).isEmpty();
    }

    @Test
    void aLabelMustBeANumberOrAClassOfTheVersion() throws IOException {
        LoggedVersion flags = new LoggedVersion(
                3,
                ColumnType.BOOLEAN,
                List.of("false", "true"),
                List.of(),
                Objectives.Kind.BINARY,
                0.5,
                List.of(),
                Map.of());
        assertThat(Stream.of("true", "1", "1.0", " Yes", "0", "False").map(flags::code))
                .containsExactly(1.0, 1.0, 1.0, 1.0, 0.0, 0.0);

        LabelWriter writer = new LabelWriter(OutputStream.nullOutputStream(), flags, "y", NOON);
        assertThatThrownBy(() -> writer.add("a", "2"))
                .hasMessage("Cannot read row 1 of the labels: '2' is not among the classes of version 3: false, true.");
        assertThatThrownBy(() -> label("a", "1", "b", "1e999"))
                .hasMessage("Cannot read row 2 of the labels: '1e999' is not a finite number.");
        assertThatThrownBy(() -> label(" ", "1")).hasMessage("Cannot read row 1 of the labels: it has no id.");
    }

    private static LoggedVersion version(int number) {
        return new LoggedVersion(
                number,
                ColumnType.DOUBLE,
                List.of(),
                List.of("_prediction"),
                Objectives.Kind.REGRESSION,
                0.5,
                List.of("rmse", "mae"),
                Map.of());
    }

    /** One request, with a row for each id. */
    private void predict(int version, long time, Column input, String value, String... ids) {
        Schema schema = new Schema(Stream.concat(
                        LogColumns.LEADING.stream(),
                        Stream.of(LABEL, new Column("_prediction", ColumnType.DOUBLE), input))
                .toList());
        BatchBuilder rows = new BatchBuilder(schema);
        for (String id : ids) {
            rows.setText(0, Timestamps.format(time));
            rows.setText(1, id);
            rows.setLong(2, version);
            rows.setText(3, version == 1 ? "main" : "canary");
            rows.setLong(4, 7);
            rows.setLong(5, stagedRows.size());
            rows.setDouble(7, 10 * version);
            rows.setText(8, value);
            rows.endRow();
        }
        byte[] arrow = ArrowWriter.toBytes(
                schema.columns().stream().map(ArrowField::of).toList(), ArrowColumn.of(rows.build()), Map.of());
        stagedRows.add(LogFile.staged(store(arrow), schema, List.of((long) ids.length), time, time));
    }

    private void label(String... idsAndLabels) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        LabelWriter writer = new LabelWriter(out, version(1), "y", NOON);
        for (int i = 0; i < idsAndLabels.length; i += 2) {
            writer.add(idsAndLabels[i], idsAndLabels[i + 1]);
        }
        stagedLabels.add(writer.finish(() -> store(out.toByteArray())));
    }

    private StoredFile store(byte[] bytes) {
        return storage.write(Location.stored("logs/" + UUID.randomUUID()), new ByteArrayInputStream(bytes));
    }

    private void pass() {
        log = LogCompactor.run(
                new LogCompaction(
                        Location.stored("logs/" + UUID.randomUUID()),
                        "y",
                        new LogCompaction.Table(log.rows(), stagedRows),
                        new LogCompaction.Table(log.labels(), stagedLabels),
                        keepFrom,
                        keepFrom,
                        List.of(version(1), version(2)),
                        canary),
                storage,
                settings);
        stagedRows.clear();
        stagedLabels.clear();
    }

    private List<String> read(String... columns) throws IOException {
        Snapshot snapshot = LogFile.snapshot(FileFormat.PARQUET, log.rows());
        List<String> lines = new ArrayList<>();
        try (DatasetReader reader = new DatasetReader(storage, settings, () -> {})) {
            reader.read(
                    snapshot,
                    Splits.wholeFiles(snapshot),
                    List.of(columns),
                    batch -> IntStream.range(0, batch.rows())
                            .forEach(row -> lines.add(IntStream.range(0, columns.length)
                                    .mapToObj(i -> Cells.text(
                                            batch.columns().get(i),
                                            batch.schema().columns().get(i).type(),
                                            row))
                                    .collect(Collectors.joining(" ")))));
        }
        return lines;
    }
}
