package dev.coppice.lib.frame.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitReader;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.frame.text.RangeCounter;
import dev.coppice.lib.frame.text.RangePlanner;
import dev.coppice.lib.frame.text.ReadLimits;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.testing.SharedData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Writes files, registers them, and reads them back as lines such as {@code 1|a|~}, where a tilde is missing. */
public abstract class ReadingTestBase {
    public final Path folder;
    public final Storage storage;
    public final FrameSettings settings;
    public final DatasetInspector inspector;
    public final DuckDb db;

    /** {@code numbers} are the rows' numbers in their files. */
    public record Read(List<String> rows, List<Long> numbers, BadRows bad) {}

    public ReadingTestBase(@TempDir Path temp) {
        this(temp, List.of());
    }

    ReadingTestBase(Path temp, List<Connection> connections) {
        folder = temp.resolve("data");
        storage = new Storage(new StorageSettings(
                temp + "/store",
                null,
                List.of(folder.toString(), SharedData.root().toString()),
                connections,
                null));
        settings = new FrameSettings(256 << 20, 2, temp + "/scratch", 1);
        inspector = new DatasetInspector(storage, settings);
        db = DuckDb.open(settings, () -> {});
    }

    @AfterEach
    void leavesNoScratchFile() {
        db.close();
        inspector.close();
        assertThat(Path.of(settings.scratchDir())).isEmptyDirectory();
    }

    public void write(String name, String text) {
        write(name, text.getBytes(UTF_8));
    }

    public void write(String name, byte[] bytes) {
        try {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.write(folder.resolve(name), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void writeParquet(String name, String query) {
        writeParquet(name, query, 122_880);
    }

    public void writeParquet(String name, String query, int rowsInGroup) {
        write(name, "");
        db.execute("COPY (%s) TO %s (FORMAT parquet, ROW_GROUP_SIZE %d)"
                .formatted(query, DuckDb.literal(folder.resolve(name).toString()), rowsInGroup));
    }

    public static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    public String uri(String name) {
        return "file://" + folder.resolve(name);
    }

    /** Registers the whole folder. {@code options} are the request's other fields, with backticks for JSON's quotes. */
    public Snapshot register(String options) {
        return registerUri(uri(""), options);
    }

    Snapshot registerUri(String uri, String options) {
        String json = "{\"uris\": [" + Json.write(uri) + "]"
                + (options.isEmpty() ? "" : ", " + options.replace('`', '"')) + "}";
        DatasetRequest request = Json.read(json, DatasetRequest.class);
        return Json.read(
                Json.write(inspector.inspect(request, storage.resolve(request.uris(), request.connection(), null))),
                Snapshot.class);
    }

    public Snapshot registerText(String text, String options) {
        write("t", text);
        return register(options);
    }

    public static String types(Snapshot snapshot) {
        return snapshot.schema().columns().stream()
                .map(column -> column.name() + ":" + column.type())
                .collect(Collectors.joining(" "));
    }

    static List<String> supported(Snapshot snapshot) {
        return snapshot.schema().columns().stream()
                .filter(column -> column.type() != ColumnType.UNSUPPORTED)
                .map(Column::name)
                .toList();
    }

    public List<String> rows(Snapshot snapshot) {
        return read(snapshot, supported(snapshot), 1).rows();
    }

    /** Reads as a stream and as a relation, which must agree. */
    public Read read(Snapshot snapshot, List<String> columns, int workers) {
        Read streamed = stream(snapshot, columns, workers);
        assertThat(query(snapshot, columns, workers)).isEqualTo(streamed);
        return streamed;
    }

    public Read stream(Snapshot snapshot, List<String> columns, int workers) {
        List<String> rows = new ArrayList<>();
        List<Long> numbers = new ArrayList<>();
        BadRows bad = BadRows.NONE;
        for (Split split : splits(snapshot, workers)) {
            bad = bad.plus(new SplitReader(db)
                    .read(files(snapshot), split, columns, (batch, rowNumbers) -> {
                        IntStream.range(0, batch.rows()).forEach(row -> numbers.add(rowNumbers[row]));
                        return rows.addAll(lines(batch));
                    })
                    .badRows());
        }
        return new Read(rows, numbers, bad);
    }

    Read query(Snapshot snapshot, List<String> columns, int workers) {
        List<String> rows = new ArrayList<>();
        List<Long> numbers = new ArrayList<>();
        BadRows bad = BadRows.NONE;
        Schema schema = new Schema(columns.stream()
                .map(name -> snapshot.schema().require(name, "a test"))
                .toList());
        for (Split split : splits(snapshot, workers)) {
            try (SplitSql sql = open(db, snapshot, split, columns, SplitSql.Reads.MANY)) {
                int before = rows.size();
                db.batches("FROM " + sql.relation(), schema, batch -> rows.addAll(lines(batch)));
                numbers.addAll(db.list("SELECT " + SplitSql.ROW + " FROM " + sql.relation(), row -> row.getLong(1)));
                assertThat(sql.read().read()).isEqualTo(rows.size() - before);
                bad = bad.plus(sql.read().report().badRows());
            }
        }
        return new Read(rows, numbers, bad);
    }

    SplitSql open(DuckDb on, Snapshot snapshot, Split split, List<String> columns, SplitSql.Reads reads) {
        return snapshot.format() != FileFormat.PARQUET
                ? SplitSql.streamed(on, files(snapshot), List.of(split), columns, reads)
                : SplitSql.parquet(on, files(snapshot), split, columns);
    }

    SplitFiles files(Snapshot snapshot) {
        return new SplitFiles(storage, snapshot, List.of(), () -> {});
    }

    List<Split> splits(Snapshot snapshot, int workers) {
        return splits(
                snapshot, Splits.roughRanges(snapshot, workers), ReadLimits.onHost(settings, snapshot, List.of()));
    }

    List<Split> splits(Snapshot snapshot, List<List<Split>> rough, ReadLimits limits) {
        return RangePlanner.shares(
                        snapshot,
                        rough,
                        requests -> requests.stream()
                                .map(own -> own.stream()
                                        .map(request -> RangeCounter.count(files(snapshot), request, limits))
                                        .toList())
                                .toList())
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    public static List<String> lines(Batch batch) {
        List<Column> columns = batch.schema().columns();
        return IntStream.range(0, batch.rows())
                .mapToObj(row -> IntStream.range(0, columns.size())
                        .mapToObj(i -> Objects.requireNonNullElse(
                                Cells.text(
                                        batch.columns().get(i), columns.get(i).type(), row),
                                "~"))
                        .collect(Collectors.joining("|")))
                .toList();
    }

    public Batch head(Snapshot snapshot, int rows) {
        return inspector.head(snapshot, snapshot.supported().names(), rows);
    }
}
