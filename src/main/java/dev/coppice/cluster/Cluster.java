package dev.coppice.cluster;

import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.DriverSettings;
import dev.coppice.spec.JobEvent;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** The driver's Spark context, in local mode with a slot for each core. */
final class Cluster {
    static final String HOST = "127.0.0.1";

    private final DriverSettings settings;
    private final JavaSparkContext spark;

    Cluster(DriverSettings settings) {
        this.settings = settings;
        spark = new JavaSparkContext(new SparkConf(false)
                .setMaster("local[" + settings.cores() + "]")
                .setAppName("coppice")
                .set("spark.driver.host", HOST)
                .set("spark.driver.bindAddress", HOST)
                .set("spark.ui.enabled", "false")
                .set("spark.plugins", TaskChannel.class.getName())
                .set("spark.driver.maxResultSize", "0")
                .set("spark.scheduler.barrier.maxConcurrentTasksCheck.interval", "1s"));
        // The first stage loads much of Spark, which no job should wait for.
        stages(() -> new DriverRequest.GpuStatus(null), new Cancellation(), _ -> {})
                .run(new Idle(), List.of(0));
    }

    Stages stages(Supplier<DriverRequest.GpuStatus> gpu, Cancellation cancellation, Consumer<JobEvent> progress) {
        return new Stages(spark, settings, gpu, cancellation, progress);
    }

    private record Idle() implements Work<Integer, Integer> {
        @Override
        public Class<Integer> inputType() {
            return Integer.class;
        }

        @Override
        public Class<Integer> outputType() {
            return Integer.class;
        }

        @Override
        public Integer run(Integer input, Workplace place) {
            return input;
        }
    }
}
