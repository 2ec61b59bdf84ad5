package dev.coppice.frame;

/** Encoded rows that can be replayed cheaply, any number of times. No block is empty. */
public interface Blocks {
    int size();

    /** The caller closes the block; its addresses hold until then. */
    Block open(int index);
}
