package dev.coppice.driver.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.forest.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.ExecutorFailureTracker;
import org.apache.spark.util.ManualClock;
import org.junit.jupiter.api.Test;

/** Against Spark's own count of lost executors, which needs the driver's class path. {@code k8s/check} fails real pods. */
class PodsIT {
    static final class Evictions {
        private Evictions() {}

        public static void main(String[] arguments) {
            SparkConf spark = new SparkConf(false).set("spark.executor.instances", "0");
            System.out.println("Spark alone bears " + ExecutorFailureTracker.maxNumExecutorFailures(spark));
            Pods.outliveLosses(spark);
            ManualClock clock = new ManualClock();
            ExecutorFailureTracker losses = new ExecutorFailureTracker(spark, clock);
            for (int i = 0; i < 10_000; i++) {
                losses.registerExecutorFailure();
            }
            boolean ends = losses.numFailedExecutors() > ExecutorFailureTracker.maxNumExecutorFailures(spark);
            System.out.println("After " + losses.numFailedExecutors() + " it " + (ends ? "ends" : "goes on"));
            clock.advance(Duration.ofHours(2).toMillis());
            System.out.println("Later it remembers " + losses.numFailedExecutors());
        }
    }

    @Test
    void aBurstOfEvictionsIsSurvivedAndThenForgotten() throws IOException, URISyntaxException {
        Path tests = Path.of(
                PodsIT.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        String classPath = tests + File.pathSeparator + System.getProperty("coppice.driver.classpath");

        assertThat(ChildJvm.run(Evictions.class, Map.of(), "-cp", classPath).lines())
                .contains("Spark alone bears 3", "After 10000 it goes on", "Later it remembers 0");
    }
}
