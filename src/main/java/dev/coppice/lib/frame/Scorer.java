package dev.coppice.lib.frame;

import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.table.Column;
import java.util.List;

/** Computes columns from a model's features while rows are written. */
public interface Scorer {
    Recipe recipe();

    /** The precision of the features and of the outputs. Labels are always float32. */
    Precision precision();

    /** The new columns, each of doubles or of strings. A string is given as its index in the {@link #dictionary}. */
    List<Column> outputs();

    /** Every string that the outputs may hold. */
    default List<String> dictionary() {
        return List.of();
    }

    /**
     * Fills {@code outputs}, row-major, before it returns. That address lies where the block does: on the host or on
     * the device. Several threads may call this at once, and the block is not to be closed.
     */
    void score(Block rows, long outputs);
}
