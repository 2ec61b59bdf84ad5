package dev.coppice.messages.allreduce;

import dev.coppice.lib.model.Device;
import dev.coppice.messages.JobResult;
import java.util.List;

/**
 * What an {@code allReduce} job measured: NCCL on {@code cuda}, and XGBoost's own sockets on {@code cpu}.
 *
 * @param hosts of the workers, by rank
 */
public record AllReduceResult(
        Device device, int workers, List<String> hosts, List<MessageTiming> timings, List<String> warnings)
        implements JobResult {

    /**
     * One size of message.
     *
     * @param seconds the mean time of one all-reduce, on the slowest worker
     * @param busBytesPerSecond what each worker sent in that time, which compares with the speed of a link
     */
    public record MessageTiming(int bytes, double seconds, double busBytesPerSecond) {
        /** In a ring, each of n workers sends 2 (n - 1) / n times the message. */
        public static MessageTiming of(int bytes, double seconds, int workers) {
            return new MessageTiming(bytes, seconds, 2.0 * (workers - 1) / workers * bytes / seconds);
        }
    }
}
