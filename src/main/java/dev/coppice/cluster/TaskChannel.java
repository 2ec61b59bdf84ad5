package dev.coppice.cluster;

import dev.coppice.error.CoppiceException;
import dev.coppice.spec.Json;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/** Carries tasks' reports to the driver. Spark's barrier calls could too, but each of them takes a second. */
public final class TaskChannel implements SparkPlugin {
    private static final CompletableFuture<PluginContext> EXECUTOR = new CompletableFuture<>();

    /** Reports from a task, and says whether it should go on. */
    static boolean ask(StageWatch.Report report) {
        try {
            return (Boolean) EXECUTOR.join().ask(Json.write(report));
        } catch (Exception e) {
            throw CoppiceException.from(e);
        }
    }

    @Override
    public DriverPlugin driverPlugin() {
        return new DriverPlugin() {
            @Override
            public Object receive(Object message) {
                return StageWatch.receive(Json.read((String) message, StageWatch.Report.class));
            }
        };
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorPlugin() {
            @Override
            public void init(PluginContext context, Map<String, String> settings) {
                EXECUTOR.complete(context);
            }
        };
    }
}
