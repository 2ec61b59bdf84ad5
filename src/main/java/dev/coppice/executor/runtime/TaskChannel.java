package dev.coppice.executor.runtime;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/** Carries executors' messages to the driver. Spark's barrier calls could too, but each of them takes a second. */
public final class TaskChannel implements SparkPlugin {
    private static final CompletableFuture<PluginContext> EXECUTOR = new CompletableFuture<>();

    private static volatile Function<WorkerMessage, Object> receiver = _ -> WorkerMessage.Order.STOP;

    /** On the driver, before Spark starts: names what answers the executors' messages. */
    public static void receiveWith(Function<WorkerMessage, Object> answering) {
        receiver = answering;
    }

    public static String executorId() {
        return EXECUTOR.join().executorID();
    }

    /** The plugin's context knows no host on an executor. */
    public static String host() {
        return org.apache.spark.SparkEnv.get().blockManager().blockManagerId().host();
    }

    /** Sends a message. The answer is an order for its task, or the JSON that answers its question. */
    public static Object ask(WorkerMessage message) {
        try {
            return EXECUTOR.join().ask(Json.write(message));
        } catch (Exception e) {
            throw new CoppiceException(ErrorCode.WORKER_LOST, "A worker cannot reach the driver: " + e, e);
        }
    }

    @Override
    public DriverPlugin driverPlugin() {
        return new DriverPlugin() {
            @Override
            public Object receive(Object message) {
                return receiver.apply(Json.read((String) message, WorkerMessage.class));
            }
        };
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorPlugin() {
            @Override
            public void init(PluginContext context, Map<String, String> settings) {
                EXECUTOR.complete(context);
                if (!context.executorID().equals("driver")) {
                    ExecutorRuntime.startInExecutor(context);
                    Thread.ofPlatform().daemon().start(() -> announce(context));
                }
            }
        };
    }

    private static void announce(PluginContext context) {
        try {

            ask(new WorkerMessage.Warm(ExecutorRuntime.current().describe(context.executorID(), host())));
        } catch (RuntimeException e) {
            System.err.println(CoppiceException.from(e).getMessage());
            Runtime.getRuntime().halt(1);
        }
    }
}
