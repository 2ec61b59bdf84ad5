package dev.coppice.executor.runtime;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.messages.Placement;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** What every task of a stage is told, from which it opens its {@link TaskContext}. It travels as JSON. */
public record TaskDescription(String json) implements Serializable {
    /**
     * The contents.
     *
     * @param sharers how many of the job's tasks share one process
     * @param marker a file that shows whether the storage root is shared, where that is in doubt
     */
    public record Terms(
            long stage,
            StorageSettings storage,
            Placement placement,
            int sharers,
            int attempt,
            @Nullable Location marker) {}

    /** A partition for each input, as JSON, on the worker of its rank. */
    public JavaRDD<String> spread(JavaSparkContext spark, List<?> inputs) {
        return place(spark.parallelize(inputs.stream().map(Json::write).toList(), inputs.size()));
    }

    /** Has each partition computed on the worker of its rank. */
    <T> JavaRDD<T> place(JavaRDD<T> partitions) {
        return PlacedRdd.on(Json.read(json, Terms.class).placement().workers(), partitions);
    }

    /** Call it once in a task. The driver then hears of the task's end, and of any exception that leaves it. */
    TaskContext open() {
        org.apache.spark.TaskContext task = org.apache.spark.TaskContext.get();
        SparkTaskContext context =
                new SparkTaskContext(Json.read(json, Terms.class), task.partitionId(), task.taskAttemptId());
        task.addTaskFailureListener((org.apache.spark.util.TaskFailureListener) (_, failure) -> context.fail(failure));
        task.addTaskCompletionListener((org.apache.spark.util.TaskCompletionListener) _ -> context.leave());
        context.enter();
        return context;
    }

    /** Hides the JSON, which holds credentials. */
    @Override
    public String toString() {
        return "Site";
    }
}
