package dev.coppice.service.machines.azure;

import static dev.coppice.service.machines.FakePool.IDLE_TIMEOUT;
import static dev.coppice.service.machines.FakePool.JOIN_TIMEOUT;
import static dev.coppice.service.machines.FakePool.POLL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.credential.AccessToken;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import dev.coppice.service.machines.Autoscaler;
import dev.coppice.service.machines.FakePool;
import dev.coppice.service.machines.Machine;
import dev.coppice.service.machines.MachineGroup;
import dev.coppice.testing.ScaleSetServer;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** The real SDK, with a made-up token, against the stand-in. */
@Tag("slow")
class AzureScaleSetTest {
    private static ScaleSetServer azure;
    private static AzureScaleSet set;
    private final FakePool pool = new FakePool();
    private Autoscaler scaler;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        azure = new ScaleSetServer(folder);
        set = open(ScaleSetServer.SET, ScaleSetServer.TOKEN);
    }

    @AfterAll
    static void stop() {
        azure.close();
    }

    private static AzureScaleSet open(String path, String token) {
        return new AzureScaleSet(
                path,
                azure.endpoint(),
                _ -> Mono.just(new AccessToken(token, OffsetDateTime.MAX)),
                new JdkHttpClientBuilder(HttpClient.newBuilder().sslContext(azure.tls())).build());
    }

    @BeforeEach
    void reset() {
        azure.reset();
        azure.onPower(pool.joined::add, pool.joined::remove);
        scaler = pool.scale(set, 1, 0, 8);
    }

    private void need(int workers, int seconds) {
        pool.demand = workers;
        pool.run(seconds);
    }

    @Test
    void followsEachOperationToItsEndAndTurnsPages() {
        MachineGroup.Operation growth = set.growTo(3);
        assertThat(growth.poll()).isFalse();
        assertThat(set.list()).extracting(Machine::detail).containsOnly("Creating, unknown");
        assertThat(growth.poll()).isTrue();
        assertThat(set.list())
                .hasSize(3)
                .endsWith(new Machine("2", "gpus000002", Machine.State.STARTED, "Succeeded, running"));

        MachineGroup.Operation removal = set.remove(set.list().subList(1, 2));
        assertThat(removal.poll()).isFalse();
        assertThat(set.list().get(1).state()).isEqualTo(Machine.State.LEAVING);
        assertThat(removal.poll()).isTrue();
        assertThat(azure.hosts()).containsExactly("gpus000000", "gpus000002");
    }

    @Test
    void shrinksByInstanceSoThatABusyOneStays() {
        need(3, 3 * POLL);
        pool.busy.add("gpus000002");
        need(1, IDLE_TIMEOUT + 4 * POLL);
        assertThat(azure.hosts()).containsExactly("gpus000002");
        assertThat(azure.requests())
                .filteredOn(request -> !request.startsWith("GET"))
                .containsExactly("PATCH set 200", "POST set/delete 202");
    }

    @Test
    void neverSendsACapacityThatWouldDeleteInstances() {
        azure.growBeforeNextUpdate(3);
        assertThatThrownBy(() -> set.growTo(1)).hasMessageContaining("PreconditionFailed");
        assertThat(set.growTo(2).poll()).isTrue();
        assertThat(azure.hosts()).hasSize(3);
    }

    @Test
    void retriesWhenThrottledAndChangesNothingIfThatLasts() {
        azure.throttleNext(2);
        need(1, 3 * POLL);
        assertThat(azure.requests())
                .filteredOn(request -> request.endsWith("429"))
                .hasSize(2);
        assertThat(pool.joined).hasSize(1);

        azure.throttleNext(Integer.MAX_VALUE);
        need(2, 2 * POLL);
        assertThat(scaler.status().problem())
                .isEqualTo("Cannot list the scale set 'gpus': OperationNotAllowed: Too many requests were received.");
        assertThat(azure.hosts()).hasSize(1);
        azure.throttleNext(0);
        pool.run(4 * POLL);
        assertThat(pool.joined).hasSize(2);
    }

    @Test
    void takesWhatTheQuotaAllowsAndSaysWhyNoMore() {
        azure.quota(2);
        need(4, 10 * POLL);
        assertThat(pool.joined).hasSize(2);
        assertThat(scaler.status().problem())
                .startsWith("Cannot grow the scale set 'gpus': OperationNotAllowed: ")
                .endsWith("Cores quota.");
        azure.quota(4);
        pool.run(24 * POLL);
        assertThat(pool.joined).hasSize(4);
        assertThat(scaler.status().problem()).isNull();
    }

    @Test
    void anOperationThatFailsLaterGivesAzuresReason() {
        azure.soldOut(true);
        MachineGroup.Operation growth = set.growTo(1);
        assertThat(growth.poll()).isFalse();
        assertThatThrownBy(growth::poll)
                .hasMessage("Cannot grow the scale set 'gpus': AllocationFailed: We do not have sufficient capacity"
                        + " for the requested VM size.");

        azure.soldOut(false);
        need(1, 5 * POLL);
        assertThat(azure.hosts()).containsExactly("gpus000001");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Delete", "Deallocate"})
    void replacesAnEvictedInstance(String policy) {
        need(2, 4 * POLL);
        azure.evict("gpus000000", policy);
        pool.run(5 * POLL);
        assertThat(azure.hosts()).containsExactly("gpus000001", "gpus000002").hasSameElementsAs(pool.joined);
    }

    @Test
    void replacesAnInstanceThatNeverJoins() {
        azure.onPower(host -> pool.joined.add(host.equals("gpus000000") ? "elsewhere" : host), _ -> {});
        need(1, JOIN_TIMEOUT + 6 * POLL);
        assertThat(azure.hosts()).containsExactly("gpus000001");
    }

    @Test
    void refusesASetWhoseInstancesItCouldNotAccountFor() {
        azure.property("overprovision", true);
        assertThatThrownBy(() -> set.growTo(1)).hasMessageEndingWith("Set its overprovision to false.");
        azure.property("orchestrationMode", "Flexible");
        assertThatThrownBy(open(ScaleSetServer.SET, ScaleSetServer.TOKEN)::list).hasMessageContaining("Flexible");
        assertThat(azure.hosts()).isEmpty();
    }

    @Test
    void aWrongNameOrTokenIsReportedInAzuresWords() {
        assertThatThrownBy(open(ScaleSetServer.SET + "2", ScaleSetServer.TOKEN)::list)
                .hasMessageStartingWith("Cannot read the scale set 'gpus2': ResourceNotFound: ");
        assertThatThrownBy(open(ScaleSetServer.SET, "another")::list)
                .hasMessage(
                        "Cannot read the scale set 'gpus': InvalidAuthenticationToken: The access token is invalid.");
    }
}
