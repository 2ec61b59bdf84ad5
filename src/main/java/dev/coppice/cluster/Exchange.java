package dev.coppice.cluster;

import dev.coppice.frame.FileSink;
import dev.coppice.spec.Json;
import java.io.Serializable;
import java.util.function.IntFunction;

/**
 * What each worker does on both sides of a shuffle: it sends blocks, which are local files, to numbered partitions, and
 * then receives every block of its own. It holds no state.
 *
 * @param <S> what a worker's first half tells its second
 */
public interface Exchange<I, S, O> extends Serializable {
    /** {@code outbox} gives the sink of a side of the exchange, whose parts are the partitions. */
    S send(I input, Workplace place, IntFunction<FileSink> outbox);

    O receive(I input, S sent, Inbox inbox, Workplace place);

    default Class<I> inputType() {
        return Json.typeArgument(getClass(), Exchange.class, 0);
    }

    default Class<S> sentType() {
        return Json.typeArgument(getClass(), Exchange.class, 1);
    }

    default Class<O> outputType() {
        return Json.typeArgument(getClass(), Exchange.class, 2);
    }
}
