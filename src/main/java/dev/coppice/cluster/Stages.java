package dev.coppice.cluster;

import dev.coppice.error.CoppiceException;
import dev.coppice.spec.Device;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.DriverSettings;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.Json;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import scala.reflect.ClassTag;

/** Runs the stages of one job. */
final class Stages {
    private static final ClassTag<String> TEXT = ClassTag.apply(String.class);

    private final JavaSparkContext spark;
    private final DriverSettings settings;
    private final Supplier<DriverRequest.GpuStatus> gpu;
    private final Cancellation cancellation;
    private final Consumer<JobEvent> progress;

    Stages(
            JavaSparkContext spark,
            DriverSettings settings,
            Supplier<DriverRequest.GpuStatus> gpu,
            Cancellation cancellation,
            Consumer<JobEvent> progress) {
        this.gpu = gpu;
        this.spark = spark;
        this.settings = settings;
        this.cancellation = cancellation;
        this.progress = progress;
    }

    /** Gets the workers that a job asked for, and settles its device. Call it before the first stage. */
    Crew acquire(Device device, int workers) {
        if (device == Device.CUDA) {
            gpu.get().requireUsable();
        }
        if (device == Device.CPU || gpu.get().problem() != null) {
            return new Crew(Device.CPU, workers, List.of());
        }
        if (workers > 1) {
            return new Crew(
                    Device.CPU,
                    workers,
                    List.of("The job ran on the CPU: it asks for " + workers + " workers, and there is one GPU."));
        }
        return new Crew(Device.CUDA, workers, List.of());
    }

    void report(JobEvent event) {
        progress.accept(event);
    }

    /**
     * Runs one task for each input, all at once in a barrier stage. The first failure stops the other tasks, and is
     * thrown when they have left their slots.
     */
    <I, O> List<O> run(Work<I, O> work, List<I> inputs) {
        cancellation.throwIfCancelled();
        try (StageWatch watch = new StageWatch(progress)) {
            RDD<String> tasks = spark.parallelize(
                            inputs.stream().map(Json::write).toList(), inputs.size())
                    .rdd()
                    .barrier()
                    .mapPartitions(new TaskBody<>(work, Json.write(settings), watch.id(), inputs.size()), false, TEXT);
            JavaFutureAction<List<String>> outputs = new JavaRDD<>(tasks, TEXT).collectAsync();
            cancellation.whenCancelled(watch::stop);
            try {
                return outputs.get().stream()
                        .map(output -> Json.read(watch.checked(output), work.outputType()))
                        .toList();
            } catch (ExecutionException | InterruptedException e) {
                throw CoppiceException.from(e);
            }
        }
    }
}
