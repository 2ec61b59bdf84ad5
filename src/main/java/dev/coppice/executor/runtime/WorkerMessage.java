package dev.coppice.executor.runtime;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.lib.error.Problem;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.PoolStatus;
import org.jspecify.annotations.Nullable;

/** What an executor tells the driver. To a message from a task, the answer is an {@link Order}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(WorkerMessage.Warm.class),
    @JsonSubTypes.Type(WorkerMessage.Entered.class),
    @JsonSubTypes.Type(WorkerMessage.Report.class),
    @JsonSubTypes.Type(WorkerMessage.Question.class),
    @JsonSubTypes.Type(WorkerMessage.Left.class)
})
public sealed interface WorkerMessage {
    enum Order {
        GO,
        /** Wait a moment, and ask again. */
        PAUSE,
        STOP
    }

    record Warm(PoolStatus.Worker worker) implements WorkerMessage {}

    record Entered(long stage, long task, String worker) implements WorkerMessage {}

    /** Progress or a failure. With neither, it only asks for an order. */
    record Report(
            long stage, @Nullable JobEvent event, @Nullable Problem failure) implements WorkerMessage {}

    /** A question for the job on the driver. The reply is the job's answer. */
    record Question(long stage, String json) implements WorkerMessage {}

    record Left(long stage, long task) implements WorkerMessage {}
}
