package dev.coppice.executor.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NetworkTest {
    private static final URI LOCAL_MASTER = URI.create("spark://127.0.0.1:7077");

    @Test
    void onlyLoopbackDoesWithoutASecret() {
        assertThat(Network.protection(null, "127.0.0.1")).isEmpty();

        assertThatThrownBy(() -> Network.protection(null, "192.0.2.1"))
                .hasMessageContaining("needs COPPICE_CLUSTER_SECRET");
        assertThatThrownBy(() -> Network.protection("short", "192.0.2.1"))
                .hasMessageContaining("at least 16 characters");
    }

    @Test
    void aSecretTurnsOnAuthenticationAndEncryption() {
        assertThat(Network.protection("sixteen characters", "192.0.2.1"))
                .containsEntry("spark.authenticate", "true")
                .containsEntry("spark.network.crypto.enabled", "true");
    }

    @Test
    void findsItsAddressByRouteOrByInterface() {
        assertThat(Network.ownAddress(null, LOCAL_MASTER)).isEqualTo("127.0.0.1");
        assertThatThrownBy(() -> Network.ownAddress("no-such", LOCAL_MASTER))
                .hasMessageContaining("'no-such', which this machine lacks");
    }

    @Test
    void ncclStaysOnLoopbackWithItsDriverWhateverIsNamed() throws SocketException {
        String loopback = NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress())
                .getName();
        Map<String, String> expected = Map.of("NCCL_SOCKET_IFNAME", "=" + loopback, "NCCL_SOCKET_FAMILY", "AF_INET");

        assertThat(nccl("127.0.0.1", Map.of())).isEqualTo(expected);
        assertThat(nccl("127.0.0.1", Map.of("COPPICE_CLUSTER_INTERFACE", "ib0", "NCCL_SOCKET_IFNAME", "eth")))
                .isEqualTo(expected);
    }

    @Test
    void ncclTakesTheInterfaceThatLeadsToTheDriverUnlessOneIsNamed() throws SocketException {
        InetAddress own = NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> address instanceof Inet4Address && !address.isLoopbackAddress())
                .findFirst()
                .orElseGet(() -> abort("This machine has only loopback"));
        String driver = own.getHostAddress();

        assertThat(nccl(driver, Map.of()))
                .containsEntry(
                        "NCCL_SOCKET_IFNAME",
                        "=" + NetworkInterface.getByInetAddress(own).getName());
        assertThat(nccl(driver, Map.of("NCCL_SOCKET_IFNAME", "eth"))).isEmpty();
        assertThat(nccl(driver, Map.of("COPPICE_CLUSTER_INTERFACE", "ib0", "NCCL_SOCKET_IFNAME", "eth")))
                .containsEntry("NCCL_SOCKET_IFNAME", "=ib0");
    }

    private static Map<String, String> nccl(String driver, Map<String, String> environment) {
        return Network.nccl(driver, name -> Optional.ofNullable(environment.get(name)));
    }
}
