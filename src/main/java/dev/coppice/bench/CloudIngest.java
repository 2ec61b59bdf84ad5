package dev.coppice.bench;

import static java.util.Objects.requireNonNull;

import com.azure.core.util.Context;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobRange;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.cli.ApiClient;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.duckdb.DuckDb;
import dev.coppice.spec.Device;
import dev.coppice.spec.Json;
import dev.coppice.spec.Snapshot;
import dev.coppice.storage.Concurrently;
import dev.coppice.storage.Location;
import dev.coppice.storage.Storage;
import dev.coppice.storage.StorageSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Registers thousands of files from Azurite through the service, and reads large ones from it as a worker does. */
final class CloudIngest {
    private static final String CONNECTION = "lake";
    private static final int ROWS_A_FILE = 2000;
    private static final int TAIL_BYTES = 64 << 10;
    private static final int IN_FLIGHT = 32;

    private final TripFiles trips;
    private final Path folder;
    private final Report report;

    CloudIngest(TripFiles trips, Report report) {
        this.trips = trips;
        this.folder = trips.files().getFirst().resolveSibling("");
        this.report = report;
    }

    void run(int files) {
        try (Azurite azurite = new Azurite()) {
            Storage storage = new Storage(new StorageSettings(
                    folder + "/storage",
                    null,
                    List.of(folder.toString()),
                    List.of(azurite.connection(CONNECTION)),
                    null));
            report.section("Ingest from Azurite, which shares the machine's cores");
            read(azurite, storage);
            register(azurite, storage, files);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void read(Azurite azurite, Storage storage) throws IOException {
        azurite.createContainer("large");
        TripReading reading = new TripReading(storage, folder);
        Snapshot cloud = null;
        // Each upload is a new version, which the cache does not hold. The first warms the JVM.
        double fetched = 0;
        for (int i = 0; i < 2; i++) {
            for (Path file : trips.files()) {
                try (InputStream content = Files.newInputStream(file)) {
                    storage.write(storage.target("az://large/" + file.getFileName(), CONNECTION), content);
                }
            }
            cloud = reading.register("az://large", CONNECTION);
            fetched = reading.rate(cloud, Device.CPU);
        }
        double cached = reading.rate(requireNonNull(cloud), Device.CPU);
        double local = reading.rate(reading.register("file://" + folder + "/trips-*", null), Device.CPU);
        String line = "%,d rows of Parquet to training rows, ".formatted(cloud.rows());
        report.rate(line + "fetched", "M rows/s", fetched / 1e6, "from disk", local / 1e6);
        report.rate(line + "cached", "M rows/s", cached / 1e6, "from disk", local / 1e6);
    }

    private void register(Azurite azurite, Storage storage, int files) throws IOException {
        BlobContainerClient container = azurite.createContainer("many");
        byte[] content = smallFile();
        Location top = storage.target("az://many/yellow", CONNECTION);
        Concurrently.map(
                IntStream.range(0, files).boxed().toList(),
                IN_FLIGHT,
                i -> storage.write(
                        top.child(
                                "puYear=%d/puMonth=%d/part-%05d.parquet".formatted(2009 + i % 120 / 12, 1 + i % 12, i)),
                        new ByteArrayInputStream(content)),
                () -> {});
        double ours;
        try (ServiceProcess service = new ServiceProcess(folder.resolve("data"), azurite.environment(CONNECTION));
                ApiClient api = new ApiClient(service.base())) {
            service.awaitWarm();
            long start = System.nanoTime();
            JsonNode dataset = api.send(
                    "PUT",
                    "/api/v1/datasets/taxi",
                    Json.write(Map.of(
                            "uris",
                            List.of("az://many/yellow/puYear=*/puMonth=*/*.parquet"),
                            "connection",
                            CONNECTION)));
            ours = (System.nanoTime() - start) / 1e9;
            if (dataset.path("rows").asLong() != (long) files * ROWS_A_FILE) {
                throw new CoppiceException(ErrorCode.INTERNAL, "The files were registered wrongly: " + dataset);
            }
        }
        report.time(
                "Register %,d Parquet files of %d KB, on a fresh service".formatted(files, content.length / 1000),
                "s",
                ours,
                "list and read tails",
                bareSeconds(container));
    }

    private byte[] smallFile() throws IOException {
        Path file = folder.resolve("small");
        try (DuckDb db = trips.openDuckDb()) {
            db.execute("COPY (FROM %s LIMIT %d) TO %s (FORMAT parquet)"
                    .formatted(
                            DuckDb.literal(trips.files().getFirst().toString()),
                            ROWS_A_FILE,
                            DuckDb.literal(file.toString())));
        }
        return Files.readAllBytes(file);
    }

    /** The requests alone, from an SDK that the uploads have warmed. */
    private static double bareSeconds(BlobContainerClient container) {
        long start = System.nanoTime();
        List<BlobItem> blobs = container.listBlobs().stream().toList();
        Concurrently.map(
                blobs,
                IN_FLIGHT,
                blob -> container
                        .getBlobClient(blob.getName())
                        .downloadStreamWithResponse(
                                OutputStream.nullOutputStream(),
                                new BlobRange(Math.max(0, blob.getProperties().getContentLength() - TAIL_BYTES)),
                                null,
                                null,
                                false,
                                null,
                                Context.NONE),
                () -> {});
        return (System.nanoTime() - start) / 1e9;
    }
}
