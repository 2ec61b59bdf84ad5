package dev.coppice.cluster;

import dev.coppice.spec.Json;
import java.io.Serializable;

/** What each worker does in a stage. It holds no state; its input and output travel as JSON. */
public interface Work<I, O> extends Serializable {
    O run(I input, Workplace place);

    default Class<I> inputType() {
        return Json.typeArgument(getClass(), Work.class, 0);
    }

    default Class<O> outputType() {
        return Json.typeArgument(getClass(), Work.class, 1);
    }
}
