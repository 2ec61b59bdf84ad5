package dev.coppice.cluster;

import java.io.Serializable;

/** What each worker does in a stage. It holds no state; its input and output travel as JSON. */
interface Work<I, O> extends Serializable {
    Class<I> inputType();

    Class<O> outputType();

    O run(I input, Workplace place);
}
