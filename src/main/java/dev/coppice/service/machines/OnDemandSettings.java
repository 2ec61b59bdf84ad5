package dev.coppice.service.machines;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Secret;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The machines of an {@code azure://}, {@code slurm://} or {@code sge://} pool. */
@ConfigMapping(prefix = "coppice.machines")
public interface OnDemandSettings {
    /**
     * The {@code spark://HOST:PORT} that new machines join. If that is a free port of the service's own machine, the
     * service runs the master there.
     */
    Optional<String> master();

    /** How many workers one machine or batch job brings, which is its number of GPUs. */
    @WithDefault("1")
    int workers();

    /** How long a machine may run with no worker in the pool before it is replaced. Time in a batch queue does not count. */
    @WithDefault("8m")
    Duration joinTimeout();

    /** How often the machines are listed, while there are any. */
    @WithDefault("15s")
    Duration pollInterval();

    Azure azure();

    /** How a scale set is reached. */
    interface Azure {
        /** Azure Resource Manager's address, which differs in a national cloud. */
        @WithDefault("https://management.azure.com")
        String endpoint();

        /** {@code default}, to manage the scale set with the platform's own identity. */
        Optional<String> identity();

        /** The service principal's tenant. */
        Optional<String> tenant();

        /** The client id of a service principal that manages the scale set. */
        Optional<String> client();

        /** The service principal's secret. */
        Optional<String> secret();

        /** Where the service principal signs in, if not in Azure's public cloud. */
        Optional<String> authority();
    }

    /** Null unless {@code COPPICE_CLUSTER_MASTER} names a scale set or a batch system. */
    default @Nullable MachineSettings forPool(String clusterMaster) {
        if (!MachineSettings.namedBy(clusterMaster)) {
            return null;
        }
        return new MachineSettings(
                master().orElseThrow(() -> invalidRequest(clusterMaster
                        + " needs COPPICE_MACHINES_MASTER, the spark://HOST:PORT that its machines join.")),
                workers(),
                joinTimeout().toMillis() / 1000.0,
                pollInterval().toMillis() / 1000.0,
                clusterMaster.startsWith("azure:")
                        ? new MachineSettings.Azure(azure().endpoint(), credential(azure()))
                        : null);
    }

    private static Credential credential(Azure azure) {
        long given = Stream.of(azure.tenant(), azure.client(), azure.secret())
                .filter(Optional::isPresent)
                .count();
        Checks.that(
                azure.identity()
                        .map(identity -> identity.equals("default") && given == 0)
                        .orElse(given == 3),
                "A scale set needs either COPPICE_MACHINES_AZURE_IDENTITY=default, or all of"
                        + " COPPICE_MACHINES_AZURE_TENANT, _CLIENT and _SECRET.");
        return given == 0
                ? new Credential.PlatformIdentity()
                : new Credential.ServicePrincipal(
                        azure.tenant().orElseThrow(),
                        azure.client().orElseThrow(),
                        new Secret(azure.secret().orElseThrow()),
                        azure.authority().orElse(null));
    }
}
