package dev.coppice.driver.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.messages.PoolSettings;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.net.URI;
import org.apache.spark.SparkConf;

/** The executor pods of a Kubernetes pool. */
final class Pods {
    static final String LABEL = "coppice.dev/owner";

    private Pods() {}

    static String owner(PoolSettings.Pods pods) {
        return requireNonNullElse(pods.owner(), "coppice");
    }

    /**
     * Spark would end the driver when it has lost its fourth pod, however long that took. A job counts its own attempts, and
     * the workers that die as they start. The interval only keeps Spark's list of losses short.
     */
    static void outliveLosses(SparkConf spark) {
        spark.set("spark.executor.maxNumFailures", Integer.toString(Integer.MAX_VALUE))
                .set("spark.executor.failuresValidityInterval", "1h");
    }

    /** Deletes the pods of earlier drivers. One that still waits for a node would have the cluster buy it a GPU. */
    static void deleteLeftovers(URI server, PoolSettings.Pods pods) {
        Config config = new ConfigBuilder(Config.autoConfigure(null))
                .withMasterUrl(server.toString())
                .build();
        try (KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build()) {
            client.pods()
                    .inNamespace(pods.namespace())
                    .withLabel(LABEL, owner(pods))
                    .delete();
        }
    }
}
