package dev.coppice.lib.frame;

import java.util.function.IntFunction;

/** Encoded rows that can be replayed cheaply, any number of times. No block is empty. */
public interface Blocks {
    static Blocks of(int size, IntFunction<Block> opener) {
        return new Blocks() {
            @Override
            public int size() {
                return size;
            }

            @Override
            public Block open(int index) {
                return opener.apply(index);
            }
        };
    }

    int size();

    /** Whether some blocks lie outside the device's memory, and are fetched each time that they are opened. */
    default boolean spilled() {
        return false;
    }

    /** The caller closes the block; its addresses hold until then. */
    Block open(int index);
}
