package dev.coppice.executor.runtime;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.Suggestions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The address on which a member of a pool listens, and the protection that it needs there. */
public final class Network {
    public static final String LOOPBACK = "127.0.0.1";

    public static final Map<String, String> ENCRYPTION = Map.of(
            "spark.authenticate",
            "true",
            "spark.network.crypto.enabled",
            "true",
            "spark.network.crypto.saslFallback",
            "false",
            "spark.network.crypto.authEngineVersion",
            "2",
            "spark.network.crypto.cipher",
            "AES/GCM/NoPadding");

    private static final int MIN_SECRET_LENGTH = 16;

    private Network() {}

    /** The address of the interface if one is named, and else the one from which this machine reaches {@code master}. */
    public static String ownAddress(@Nullable String interfaceName, URI master) {
        try {
            return interfaceName == null ? addressToward(master.getHost()).getHostAddress() : addressOf(interfaceName);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * The variables that put NCCL on the network of the driver, where XGBoost's tracker is. By its own rules NCCL would take
     * an InfiniBand interface, or else the first that is not loopback, and listen there without authentication.
     *
     * @param environment the worker's own variables
     */
    static Map<String, String> nccl(String driverHost, Function<String, Optional<String>> environment) {
        InetAddress own = addressToward(driverHost);
        // A driver on loopback has all its workers on this machine.
        if (!own.isLoopbackAddress()) {
            Optional<String> named = environment.apply("COPPICE_CLUSTER_INTERFACE");
            if (named.isPresent()) {
                return nccl(named.get(), "AF_INET");
            }
            if (environment.apply("NCCL_SOCKET_IFNAME").isPresent()) {
                return Map.of();
            }
        }
        return nccl(interfaceOf(own), own instanceof Inet4Address ? "AF_INET" : "AF_INET6");
    }

    /** Without the equals sign, {@code eth1} would match {@code eth10} too. */
    private static Map<String, String> nccl(String interfaceName, String family) {
        return Map.of("NCCL_SOCKET_IFNAME", "=" + interfaceName, "NCCL_SOCKET_FAMILY", family);
    }

    private static InetAddress addressToward(String host) {
        // Connecting a datagram socket only consults the routing table.
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(new InetSocketAddress(InetAddress.getByName(host), 1));
            return socket.getLocalAddress();
        } catch (IOException | UncheckedIOException e) {
            throw invalidRequest("Cannot find a route to " + host + ": " + e + ". Check COPPICE_CLUSTER_MASTER.");
        }
    }

    private static String interfaceOf(InetAddress address) {
        try {
            return requireNonNull(NetworkInterface.getByInetAddress(address), address::getHostAddress)
                    .getName();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String addressOf(String name) throws IOException {
        NetworkInterface found = NetworkInterface.getByName(name);
        if (found == null) {
            List<String> names = NetworkInterface.networkInterfaces()
                    .map(NetworkInterface::getName)
                    .toList();
            throw invalidRequest("COPPICE_CLUSTER_INTERFACE is '" + name + "', which this machine lacks. "
                    + Suggestions.hint(name, names));
        }
        return found.inetAddresses()
                .filter(Inet4Address.class::isInstance)
                .findFirst()
                .orElseThrow(() ->
                        invalidRequest("The interface '" + name + "' has no IPv4 address. InfiniBand needs IPoIB."))
                .getHostAddress();
    }

    /** Spark's settings for authentication and encryption; none without a secret, which only loopback may lack. */
    public static Map<String, String> protection(@Nullable String secret, String ownAddress) {
        if (secret == null && isLoopback(ownAddress)) {
            return Map.of();
        }
        if (secret == null || secret.length() < MIN_SECRET_LENGTH) {
            throw invalidRequest("A pool on " + ownAddress + " needs COPPICE_CLUSTER_SECRET, of at least "
                    + MIN_SECRET_LENGTH + " characters and the same for the service, the master and the workers.");
        }
        Map<String, String> settings = new HashMap<>(ENCRYPTION);
        settings.put("spark.authenticate.secret", secret);
        return settings;
    }

    private static boolean isLoopback(String host) {
        try {
            return InetAddress.getByName(host).isLoopbackAddress();
        } catch (UnknownHostException e) {
            throw invalidRequest("Cannot resolve '" + host + "'. Check COPPICE_CLUSTER_MASTER.");
        }
    }
}
