package dev.coppice.frame;

/** A block in memory that its executor frees. {@code labels} is 0 where there are none. */
public record LentBlock(int rows, long features, long labels) implements Block {
    @Override
    public void close() {}
}
