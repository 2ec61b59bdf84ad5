package dev.coppice.bench;

import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.TaxiRecipe;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Downloads a table that is many times the heaps of the service and of the process that reads it. */
@Command(name = "download", description = "A dataset's download: its rate beside DuckDB's own export, and its memory")
final class DownloadSuite extends Suite {
    private static final String HEAP = "512M";
    private static final int COLUMNS = 10;
    private static final int SMALL_PART = 6;

    enum Format {
        ARROW,
        PARQUET,
        CSV
    }

    private record Measured(double seconds, long bytes, double serviceMegabytes, double readerMegabytes) {}

    @Option(names = "rows", description = "Of the table")
    int rows = 27_000_000;

    @Option(names = "format", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}")
    List<Format> formats = List.of(Format.values());

    @Override
    void run(Report report) {
        report.section("Download: %,d trips, %,d MB as columns, with heaps of %s"
                .formatted(rows, (long) rows * COLUMNS * Long.BYTES / 1_000_000, HEAP));
        try (TripFiles trips = new TripFiles(rows);
                ServiceProcess service = trips.serve(Map.of("-XX:MaxHeapSize", HEAP, "coppice.driver.heap", HEAP));
                ApiClient api = new ApiClient(service.base())) {
            api.send(
                    "PUT",
                    "/api/v1/datasets/part",
                    TaxiRecipe.dataset(
                            trips.files().subList(0, Math.ceilDiv(trips.files().size(), SMALL_PART))));
            for (Format format : formats) {
                Measured part = download(service, "part", format);
                Measured whole = download(service, "taxi", format);
                String line = "%s, %,d MB".formatted(format, whole.bytes() / 1_000_000);
                double rate = rows / whole.seconds() / 1e6;
                if (format == Format.ARROW) {
                    report.figure(line, "M rows/s", rate);
                } else {
                    report.rate(line, "M rows/s", rate, "DuckDB's COPY", rows / copySeconds(trips, format) / 1e6);
                }
                report.time(
                        "  Peak resident memory, service",
                        "MB",
                        whole.serviceMegabytes(),
                        "a sixth of the rows",
                        part.serviceMegabytes());
                report.time(
                        "  Peak resident memory, reader",
                        "MB",
                        whole.readerMegabytes(),
                        "a sixth of the rows",
                        part.readerMegabytes());
            }
        }
    }

    /** Memory is sampled after each 4 MB. */
    private static Measured download(ServiceProcess service, String dataset, Format format) {
        String path = "/api/v1/datasets/" + dataset + "/content?format="
                + format.name().toLowerCase(Locale.ROOT);
        long start = System.nanoTime();
        try (InputStream in = service.base().resolve(path).toURL().openStream()) {
            ProcessHandle server = ProcessHandle.of(service.pid()).orElseThrow();
            ProcessHandle reader = reader(server);
            byte[] buffer = new byte[4 << 20];
            long bytes = 0;
            double servicePeak = 0;
            double readerPeak = 0;
            for (int count = buffer.length; count == buffer.length; bytes += count) {
                count = in.readNBytes(buffer, 0, buffer.length);
                servicePeak = Math.max(servicePeak, MemoryLines.residentBytes(server) / 1e6);
                readerPeak = Math.max(readerPeak, MemoryLines.residentBytes(reader) / 1e6);
            }
            return new Measured((System.nanoTime() - start) / 1e9, bytes, servicePeak, readerPeak);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ProcessHandle reader(ProcessHandle service) {
        return service.children()
                .filter(child -> child.info().commandLine().orElse("").contains("scratch-downloads"))
                .findAny()
                .orElseThrow();
    }

    /** On all cores, to a file that keeps nothing. */
    private static double copySeconds(TripFiles trips, Format format) {
        String files = trips.files().stream()
                .map(file -> DuckDb.literal(file.toString()))
                .collect(Collectors.joining(", "));
        try (DuckDb db = trips.openDuckDb()) {
            long start = System.nanoTime();
            db.execute("COPY (FROM read_parquet([%s])) TO '/dev/null' (FORMAT %s, USE_TMP_FILE false)"
                    .formatted(files, format));
            return (System.nanoTime() - start) / 1e9;
        }
    }
}
