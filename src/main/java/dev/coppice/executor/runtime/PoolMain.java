package dev.coppice.executor.runtime;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Folders;
import dev.coppice.messages.HostSettings;
import java.net.URI;
import org.apache.spark.rpc.RpcEnv;
import org.jspecify.annotations.Nullable;

/** What the launcher's {@code master} and {@code worker} run. Their settings are environment variables. */
public final class PoolMain {
    private static final String DEFAULT_MASTER = "spark://127.0.0.1:7077";

    private PoolMain() {}

    public static void main(String[] arguments) {
        // The launcher made that folder for this process alone.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.delete(Standalone.home())));
        try {
            URI master = master(
                    arguments.length > 1
                            ? arguments[1]
                            : Environment.text("COPPICE_CLUSTER_MASTER").orElse(DEFAULT_MASTER));
            (arguments[0].equals("master") ? startMaster(master) : startWorker(master)).awaitTermination();
        } catch (Exception e) { // Scala throws checked exceptions undeclared.
            System.err.println("Cannot run the " + arguments[0] + ": "
                    + CoppiceException.from(e).getMessage());
        }
        System.exit(1);
    }

    private static RpcEnv startMaster(URI url) {
        RpcEnv master = Standalone.master(url.getHost(), url.getPort(), secret());
        System.out.println("Master of " + master.address().toSparkURL());
        return master;
    }

    private static RpcEnv startWorker(URI master) {
        Gpu.whyUnsupported().ifPresent(reason -> {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE,
                    reason
                            + ". CUDA_VISIBLE_DEVICES chooses the GPUs to offer; if it is empty, the cores are offered.");
        });
        HostSettings host = Environment.host();
        String address =
                Network.ownAddress(Environment.text("COPPICE_CLUSTER_INTERFACE").orElse(null), master);
        RpcEnv worker = Standalone.worker(master.toString(), address, secret());
        System.out.printf(
                "Worker on %s for %s, with %d core(s) and %d GPU(s). Its executors' logs are under %s%n",
                address,
                master,
                host.cores(),
                GpuDiscovery.visible().size(),
                Standalone.home().resolve("work"));
        return worker;
    }

    private static URI master(String url) {
        if (!url.matches("spark://[\\w.-]+:\\d{1,5}")) {
            throw invalidRequest("the master must be spark://HOST:PORT, not '" + url + "'.");
        }
        return URI.create(url);
    }

    private static @Nullable String secret() {
        return Environment.text("COPPICE_CLUSTER_SECRET").orElse(null);
    }
}
