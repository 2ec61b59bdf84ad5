package dev.coppice.service.cli;

import static dev.coppice.service.cli.Checklist.require;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.PinnedMemory;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.storage.Folders;
import dev.coppice.service.datasets.SyntheticTrips;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.enterprise.context.Dependent;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;

/** Checks that a machine can do its part, by doing a little of each thing with a service of its own. */
@Dependent
@Unremovable
public final class Doctor implements QuarkusApplication {
    private static final int ROWS = 20_000;
    private static final long COPY_BYTES = 256 << 20;

    /** The synthetic fares are this close to a function of the trip. */
    private static final double GOOD_ERROR = 2;

    private final Checklist checks = new Checklist();

    /** Starts the service apart from any other, and from any pool, catalog, webhook or cloud that the environment names. */
    static void launch() throws IOException {
        Gpu.whyUnsupported().ifPresent(Doctor::refuse);
        Path data = Files.createTempDirectory("coppice-doctor");
        Map.of(
                        "coppice.data-dir",
                        data.toString(),
                        "coppice.storage-uri",
                        "",
                        "coppice.storage-connection",
                        "",
                        "coppice.cluster.master",
                        Gpu.whyUnavailable().isEmpty() && Gpu.all().size() > 1 ? "host" : "local",
                        "coppice.database.url",
                        "",
                        "coppice.api-keys",
                        "",
                        "coppice.oidc.issuer",
                        "",
                        "quarkus.http.host",
                        "127.0.0.1",
                        "quarkus.http.port",
                        "0",
                        "quarkus.log.level",
                        "WARN")
                .forEach(System::setProperty);
        System.setProperty("coppice.send-webhooks", "false");
        Quarkus.run(Doctor.class, (status, _) -> {
            Folders.delete(data);
            System.exit(status);
        });
    }

    private static void refuse(String reason) {
        Checklist checks = new Checklist();
        checks.fail("GPU", reason + ". CUDA_VISIBLE_DEVICES chooses the GPUs to use; if it is empty, the CPU is used.");
        System.exit(checks.finish("This machine"));
    }

    @Override
    public int run(String... arguments) {
        checks.check(
                "Java", () -> Runtime.version() + ", " + Runtime.getRuntime().availableProcessors() + " cores");
        boolean hasGpu = Gpu.whyUnavailable().isEmpty();
        if (hasGpu) {
            for (Gpu gpu : Gpu.all()) {
                checks.check("GPU", () -> describe(gpu));
                checks.check("Copies", () -> bandwidth(gpu));
            }
        } else {
            checks.skip("GPU", Gpu.whyUnavailable().orElseThrow() + ". Everything runs on the CPU.");
        }
        String port = ConfigProvider.getConfig().getValue("quarkus.http.port", String.class);
        try (ApiClient api = new ApiClient(URI.create("http://127.0.0.1:" + port))) {
            if (hasGpu && Gpu.all().size() > 1) {
                checks.check(
                        "All-reduce",
                        () -> new PoolCheck(api)
                                .allReduce(Device.CUDA, Gpu.all().size()));
            }
            checks.check("Libraries", () -> libraries(api, hasGpu));
            checks.check(
                    "Reading",
                    () -> api.send("PUT", "/api/v1/datasets/taxi/content", SyntheticTrips.csv(ROWS, 1))
                                    .path("rows") + " rows of CSV");
            checks.check("Training", () -> train(api, hasGpu));
            checks.check("Prediction", () -> predict(api, hasGpu));
        }
        Optional.ofNullable(System.getenv("COPPICE_CLUSTER_MASTER"))
                .filter(master -> master.startsWith("spark://"))
                .ifPresent(master -> checks.check("Pool", () -> reach(URI.create(master))));
        return checks.finish("This machine");
    }

    private static String describe(Gpu gpu) {
        return "%s, %d MiB free of %d".formatted(gpu.name(), gpu.freeBytes() >> 20, gpu.totalBytes() >> 20);
    }

    private static String bandwidth(Gpu gpu) {
        try (PinnedMemory host = gpu.allocatePinned(COPY_BYTES);
                DeviceMemory device = gpu.allocate(COPY_BYTES)) {
            return "%.1f GB/s to the GPU, %.1f GB/s back"
                    .formatted(
                            best(() -> gpu.copyToDevice(host.segment(), device.address())),
                            best(() -> gpu.copyToHost(device.address(), host.segment())));
        }
    }

    private static double best(Runnable copy) {
        long nanos = Long.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            long start = System.nanoTime();
            copy.run();
            nanos = Math.min(nanos, System.nanoTime() - start);
        }
        return (double) COPY_BYTES / nanos;
    }

    private static String libraries(ApiClient api, boolean hasGpu) {
        JsonNode problem = api.get("/api/v1/cluster").at("/workers/0/gpuProblem");
        require(!hasGpu || problem.isMissingNode(), "Jobs cannot use the GPU: " + problem.asText());
        return hasGpu ? "Spark, XGBoost and cuDF load" : "Spark, XGBoost and DuckDB load";
    }

    private static String train(ApiClient api, boolean hasGpu) {
        JsonNode result =
                api.run(TaxiRecipe.job().put("device", hasGpu ? "cuda" : "cpu").toString(), _ -> {});
        double error = result.at("/metrics/validation/mae").asDouble();
        require(error < GOOD_ERROR, "The model is off by $" + error + " a trip.");
        return "on %s in %.1f s, off by $%.2f a trip"
                .formatted(
                        result.path("device").asText(),
                        result.at("/seconds/total").asDouble(),
                        error);
    }

    private static String predict(ApiClient api, boolean hasGpu) {
        double fare = api.send("POST", "/api/v1/models/fare/predict", TaxiRecipe.TRIP)
                .at("/predictions/0")
                .asDouble();
        String device = api.get("/api/v1/models/fare").path("device").asText();
        require(
                !hasGpu || device.equals("cuda"),
                "Predictions cannot use the GPU: " + api.get("/q/health/ready").findValuesAsText("detail"));
        return "$%.2f, with large batches on %s".formatted(fare, device);
    }

    private static String reach(URI master) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(master.getHost(), master.getPort()), 5000);
            return master + " answers. 'coppice doctor URL' times the all-reduce of that service's pool";
        } catch (IOException e) {
            throw new CoppiceException(ErrorCode.TIMED_OUT, "Cannot reach " + master + ": " + e.getMessage(), e);
        }
    }
}
