package dev.coppice.service.machines;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.storage.Credential;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How a pool starts and ends machines of its own. Times are in seconds.
 *
 * @param master the {@code spark://} URL that the machines' workers join
 * @param workers how many each machine brings
 * @param azure null for a batch system
 */
public record MachineSettings(
        String master,
        int workers,
        double joinTimeout,
        double pollInterval,
        @Nullable Azure azure) {

    /** The values of {@code COPPICE_CLUSTER_MASTER} that name such a pool. */
    private static final String GROUPS = "azure://[\\w-]+/[^/\\s]+/[\\w.-]+|(slurm|sge):///.+";

    public record Azure(String endpoint, Credential credential) {
        public Azure {
            Checks.that(
                    endpoint.matches("https://[\\w.:-]+/?"),
                    "COPPICE_MACHINES_AZURE_ENDPOINT must be an https address with no path.");
        }
    }

    public MachineSettings {
        Checks.that(
                master.matches("spark://[A-Za-z0-9][A-Za-z0-9.-]*:[1-9]\\d{0,4}")
                        && URI.create(master).getPort() < 65536,
                "COPPICE_MACHINES_MASTER must be the spark://HOST:PORT that new machines join, not '" + master + "'.");
        Checks.that(workers >= 1, "COPPICE_MACHINES_WORKERS must be at least 1.");
        Checks.that(
                joinTimeout > 0 && pollInterval > 0,
                "COPPICE_MACHINES_JOIN_TIMEOUT and COPPICE_MACHINES_POLL_INTERVAL must be positive.");
    }

    /** Whether a value of {@code COPPICE_CLUSTER_MASTER} names a scale set or a batch system. */
    public static boolean namedBy(String clusterMaster) {
        return clusterMaster.matches(GROUPS);
    }

    /** How many machines it takes to have so many workers. */
    public int machinesFor(int wanted) {
        return Math.ceilDiv(wanted, workers);
    }
}
