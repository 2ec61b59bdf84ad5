package dev.coppice.executor.runtime;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.HostSettings;
import dev.coppice.messages.Placement;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;
import org.apache.spark.rpc.RpcEnv;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Starts the members of Spark's standalone pool in this process. */
public final class Standalone {
    private Standalone() {}

    /** A port of 0 takes any that is free. */
    public static RpcEnv master(String host, int port, @Nullable String secret) {
        SparkConf settings = settings(host, secret)
                // That server would run anyone's jar.
                .set("spark.master.rest.enabled", "false")
                .set("spark.port.maxRetries", "0");
        return Master.startRpcEnvAndEndpoint(host, port, 0, settings)._1();
    }

    /** A worker with an executor for each GPU, or with one. It starts them from {@code SPARK_HOME}. */
    public static RpcEnv worker(String master, String host, @Nullable String secret) {
        int slots = Math.max(1, GpuDiscovery.visible().size());
        SparkConf settings = settings(host, secret)
                .set("spark.worker.resource." + GpuDiscovery.RESOURCE + ".amount", Integer.toString(slots))
                .set("spark.resources.discoveryPlugin", GpuDiscovery.class.getName())
                // A worker may start long before its master.
                .set("spark.worker.maxRegistrationRetries", "100000")
                .set("spark.worker.initialRegistrationRetries", "100000");
        Path home = linkJars();
        int megabytes = (int) (HostSettings.machineBytes() >> 20);
        return Worker.startRpcEnvAndEndpoint(
                host,
                0,
                0,
                slots * Placement.PARTS,
                megabytes,
                new String[] {master},
                home.resolve("work").toString(),
                Option.empty(),
                settings,
                Option.empty());
    }

    static Path home() {
        return Path.of(requireNonNull(System.getenv("SPARK_HOME"), "SPARK_HOME"));
    }

    /** Makes of an empty folder what Spark takes for its installation, with this process's class path. */
    private static Path linkJars() {
        try {
            Path jars = Files.createDirectories(home().resolve("jars"));
            Files.writeString(home().resolve("RELEASE"), "");
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                Path jar = Path.of(entry).toAbsolutePath();
                Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
            }
            return home();
        } catch (IOException e) {
            throw new CoppiceException(ErrorCode.STORAGE_FAILED, "Cannot prepare " + home() + ": " + e, e);
        }
    }

    private static SparkConf settings(String host, @Nullable String secret) {
        SparkConf settings = new PagesOnLoopback().set("spark.ui.killEnabled", "false");
        Network.protection(secret, host).forEach(settings::set);
        return settings;
    }

    /** Spark's web pages cannot be turned off here, have no authentication, and listen where this variable says. */
    private static final class PagesOnLoopback extends SparkConf {
        private static final long serialVersionUID = 1L;

        PagesOnLoopback() {
            super(true);
        }

        @Override
        public @Nullable String getenv(String name) {
            return name.equals("SPARK_LOCAL_IP") ? Network.LOOPBACK : super.getenv(name);
        }
    }
}
