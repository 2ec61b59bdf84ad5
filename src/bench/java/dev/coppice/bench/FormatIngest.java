package dev.coppice.bench;

import static java.util.function.Predicate.not;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows a second from the same trips in each format, beside DuckDB's own reader with no checks around it. */
final class FormatIngest {
    private static final int FILES = 8;

    private record Form(String name, String extension, String options) {}

    private static final Form PARQUET = new Form("Parquet", "parquet", "FORMAT parquet");
    /** DuckDB neither writes nor reads it, so it is made of the Parquet files, and they are its baseline. */
    private static final Form ARROW = new Form("Arrow stream", "arrows", "");

    private static final List<Form> FORMS = List.of(
            PARQUET,
            new Form("CSV", "csv", "FORMAT csv"),
            new Form("Gzipped CSV", "csv.gz", "FORMAT csv, COMPRESSION gzip"),
            new Form("JSON Lines", "ndjson", "FORMAT json"),
            ARROW);

    private final TripFiles trips;
    private final Path folder;
    private final int rows;
    private final int runs;

    FormatIngest(TripFiles trips, int rows, int runs) {
        this.trips = trips;
        this.folder = trips.files().getFirst().resolveSibling("");
        this.rows = rows;
        this.runs = runs;
    }

    void run(List<Device> devices, Report report) {
        IntStream.range(0, FILES).parallel().forEach(this::write);
        TripReading reading = new TripReading(
                new Storage(new StorageSettings(folder + "/storage", List.of(folder.toString()))), folder);
        IntStream.range(0, FILES).forEach(part -> writeArrow(part, reading));
        Map<Form, Double> bare = new HashMap<>();
        for (Device device : devices) {
            report.section("Ingest: %,d rows of 10 columns in %d files to training rows on %s, median of %d"
                    .formatted(rows, FILES, device, runs));
            for (Form form : FORMS) {
                Snapshot snapshot = reading.register("file://" + glob(form), null);
                double ours = TripReading.median(runs, () -> reading.rate(snapshot, device));
                double theirs = bare.computeIfAbsent(
                        form.equals(ARROW) ? PARQUET : form, own -> TripReading.median(runs, () -> bareRate(own)));
                report.rate(
                        "%s, %,d MB".formatted(form.name(), snapshot.bytes() / 1_000_000),
                        "M rows/s",
                        ours / 1e6,
                        "DuckDB's scan alone",
                        theirs / 1e6);
            }
        }
    }

    private void write(int part) {
        String sources = trips.files().stream()
                .map(file -> DuckDb.literal(file.toString()))
                .collect(Collectors.joining(", "));
        try (DuckDb db = trips.openDuckDb()) {
            for (Form form : FORMS.stream().filter(not(ARROW::equals)).toList()) {
                db.execute("COPY (FROM read_parquet([%s]) WHERE file_row_number %% %d = %d) TO %s (%s)"
                        .formatted(sources, FILES, part, DuckDb.literal(file(form, part)), form.options()));
            }
        }
    }

    private void writeArrow(int part, TripReading reading) {
        Schema schema = reading.register("file://" + file(PARQUET, part), null).schema();
        try (DuckDb db = trips.openDuckDb();
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(Path.of(file(ARROW, part))))) {
            List<Batch> batches = new ArrayList<>();
            String columns = schema.columns().stream()
                    .map(column -> switch (column.type()) {
                        case TIMESTAMP -> "epoch_us(" + column.name() + ")";
                        case INTEGER -> column.name() + "::BIGINT";
                        default -> column.name();
                    })
                    .collect(Collectors.joining(", "));
            db.batches("SELECT " + columns + " FROM " + DuckDb.literal(file(PARQUET, part)), schema, batches::add);
            ArrowWriter writer = new ArrowWriter(
                    out, schema.columns().stream().map(ArrowField::of).toList(), Map.of());
            for (Batch batch : batches) {
                writer.write(ArrowColumn.of(batch));
            }
            writer.finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String file(Form form, int part) {
        return glob(form).replace("*", Integer.toString(part));
    }

    private String glob(Form form) {
        return folder + "/form-*." + form.extension();
    }

    /** It decodes and hashes every value, and keeps none. */
    private double bareRate(Form form) {
        long start = System.nanoTime();
        try (DuckDb db = trips.openDuckDb()) {
            db.chunks("SELECT bit_xor(hash(COLUMNS(*))) FROM " + DuckDb.literal(glob(form)), _ -> true);
        }
        return rows * 1e9 / (System.nanoTime() - start);
    }
}
