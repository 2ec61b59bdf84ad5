package dev.coppice.executor.runtime;

import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.ExecutorCacheTaskLocation;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** An RDD whose partitions ask Spark for particular executors, and wait for them as {@code spark.locality.wait} says. */
final class PlacedRdd<T> extends RDD<T> {
    private static final long serialVersionUID = 1L;

    private final String[] executors;

    private PlacedRdd(JavaRDD<T> parent, List<String> executors) {
        super(parent.rdd(), parent.classTag());
        this.executors = executors.toArray(String[]::new);
    }

    /** In local mode there is one executor for all partitions. */
    static <T> JavaRDD<T> on(List<String> executors, JavaRDD<T> parent) {
        return new PlacedRdd<>(parent, executors).toJavaRDD();
    }

    @Override
    public Partition[] getPartitions() {
        return firstParent(elementClassTag()).partitions();
    }

    @Override
    public Iterator<T> compute(Partition partition, TaskContext task) {
        return firstParent(elementClassTag()).iterator(partition, task);
    }

    /** The host matches none, so that Spark does not take another executor of the same machine for second best. */
    @Override
    public Seq<String> getPreferredLocations(Partition partition) {
        String location =
                new ExecutorCacheTaskLocation("none", executors[partition.index() % executors.length]).toString();
        return CollectionConverters.asScala(List.of(location)).toList();
    }
}
