package dev.coppice.cluster;

import dev.coppice.spec.DriverSettings;
import dev.coppice.spec.Json;
import java.io.Serializable;
import org.apache.spark.TaskContext;
import scala.Function1;
import scala.collection.Iterator;

/**
 * A task as Spark runs it. A failure is reported and not thrown, because Spark would then end the stage while the other
 * tasks still held their slots and their memory.
 */
record TaskBody<I, O>(Work<I, O> work, String settings, long stage, int workers)
        implements Function1<Iterator<String>, Iterator<String>>, Serializable {

    @Override
    public Iterator<String> apply(Iterator<String> input) {
        Workplace place =
                new Workplace(Json.read(settings, DriverSettings.class), stage, TaskContext.getPartitionId(), workers);
        String output;
        try {
            output = Json.write(work.run(Json.read(input.next(), work.inputType()), place));
        } catch (Throwable e) {
            place.fail(e);
            output = StageWatch.FAILED;
        }
        return Iterator.single(output);
    }
}
