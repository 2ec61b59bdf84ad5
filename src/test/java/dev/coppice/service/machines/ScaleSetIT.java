package dev.coppice.service.machines;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.PoolMember;
import dev.coppice.testing.ScaleSetServer;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole service on the stand-in of a scale set, each of whose instances is a real worker process. */
class ScaleSetIT {
    private static final String SECRET = "a-secret-for-this-pool";
    private static final ConditionFactory SOON = await().atMost(Duration.ofMinutes(2));
    private final Map<String, PoolMember> machines = new ConcurrentHashMap<>();

    @TempDir
    Path folder;

    static String freeMaster() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "spark://127.0.0.1:" + free.getLocalPort();
        }
    }

    @AfterEach
    void endMachines() {
        machines.values().forEach(PoolMember::close);
    }

    private void boot(String host, String master) {
        try {
            Map<String, String> environment = Map.of(
                    "COPPICE_CLUSTER_SECRET", SECRET, "COPPICE_WORKER_MACHINE", host, "COPPICE_WORKER_CORES", "1");
            machines.put(host, new PoolMember("worker", master, folder, environment));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private TestService serve(ScaleSetServer azure) throws IOException {
        String master = freeMaster();
        azure.onPower(
                host -> boot(host, master),
                host -> Optional.ofNullable(machines.remove(host)).ifPresent(PoolMember::close));
        Map<String, String> settings = new HashMap<>(Map.of(
                "COPPICE_CLUSTER_MASTER",
                "azure://" + ScaleSetServer.SET,
                "COPPICE_CLUSTER_SECRET",
                SECRET,
                "COPPICE_CLUSTER_CHECKPOINT_INTERVAL",
                "100ms",
                "COPPICE_MACHINES_MASTER",
                master,
                "COPPICE_MACHINES_POLL_INTERVAL",
                "200ms",
                "COPPICE_MACHINES_AZURE_ENDPOINT",
                azure.endpoint(),
                "COPPICE_MACHINES_AZURE_AUTHORITY",
                azure.endpoint(),
                "COPPICE_MACHINES_AZURE_TENANT",
                "tenant",
                "COPPICE_MACHINES_AZURE_CLIENT",
                "client",
                "COPPICE_MACHINES_AZURE_SECRET",
                ScaleSetServer.SECRET));
        settings.put("JAVA_TOOL_OPTIONS", azure.trustFlags());
        return new TestService(folder, settings);
    }

    private static JsonNode pool(TestService service) {
        return body(service.get("/api/v1/cluster"), 200);
    }

    @Test
    @Tag("long")
    void aJobGetsAMachineAndSurvivesItsEvictionAndARestartForgetsNone() throws Exception {
        try (ScaleSetServer azure = new ScaleSetServer(folder);
                TestService service = serve(azure)) {
            String dataset = service.upload(Tables.prices(10_000));
            assertThat(azure.hosts()).isEmpty();

            azure.quota(0);
            String job = service.submit(request(dataset, "`rounds`: 1000, `params`: {`max_depth`: 3}"));
            SOON.untilAsserted(() -> assertThat(
                            body(service.get(job), 200).at("/waitingFor/detail").asText())
                    .contains("Cores quota"));
            azure.quota(2);
            SOON.until(() -> service.get(job + "/logs").extract().asString().contains("round 200"));
            azure.evict("gpus000000", "Deallocate");

            JsonNode ended = service.awaitEnd(job);
            assertThat(ended.path("state").asText()).as(ended.toString()).isEqualTo("succeeded");
            assertThat(ended.at("/result/resumedFromRound").asInt()).isPositive();
            SOON.until(() -> azure.hosts().size() == 1);
            assertThat(pool(service).at("/workers/0/machine").asText()).isEqualTo("gpus000001");
            assertThat(pool(service).at("/machines/0/name").asText()).isEqualTo("gpus000001");

            service.process().kill();
            assertThat(azure.hosts()).containsExactly("gpus000001");
            service.restartWith("COPPICE_CLUSTER_IDLE_TIMEOUT", "1s");
            SOON.until(() -> azure.hosts().isEmpty());
            assertThat(service.process().log()).doesNotContain(ScaleSetServer.SECRET, ScaleSetServer.TOKEN);
        }
    }
}
