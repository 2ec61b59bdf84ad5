package dev.coppice.lib.forest;

import dev.coppice.lib.cuda.Gpu;
import java.util.function.Function;

/**
 * A device beside the CPU. Thread-safe. Its methods, and its forests', throw OUT_OF_MEMORY when it is full and
 * DEVICE_FAULT when it is broken.
 */
public interface Accelerator extends AutoCloseable {
    String name();

    /** The caller closes the result, before it closes this. */
    Resident load(Forest forest);

    /** The same for another kind of predictor, which {@code upload} puts on a GPU. */
    Resident load(Function<Gpu, Resident> upload);

    @Override
    void close();

    /** A predictor in the device's memory. Thread-safe, but no call may be in flight when it is closed. */
    interface Resident extends AutoCloseable {
        void predict(Matrix rows, Output output, Matrix out);

        /** Scores rows in the device's memory into its memory, in the forest's precision, and waits for the end. */
        void predictOnDevice(long rowsAddress, Precision precision, int rows, Output output, long outAddress);

        /** Scores as many rows in the device's memory as {@code out} has, into it. */
        void predictOnDevice(long rowsAddress, Precision precision, Output output, Matrix out);

        /** Writes SHAP values, as {@link TreeShap} lays them out, to float64 rows. False if the predictor is one that it cannot explain. */
        default boolean explain(TreeShap shap, Matrix rows, Matrix out) {
            return false;
        }

        long bytes();

        @Override
        void close();
    }
}
