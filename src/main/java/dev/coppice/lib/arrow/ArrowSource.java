package dev.coppice.lib.arrow;

import java.nio.ByteBuffer;

/** The bytes of an Arrow stream or file. A reader asks only for its messages and the columns that are wanted. */
public interface ArrowSource {
    long size();

    /** A buffer from position 0 to {@code length}, which the caller may keep. The range lies within {@link #size}. */
    ByteBuffer read(long offset, int length);

    static ArrowSource of(byte[] bytes) {
        return new ArrowSource() {
            @Override
            public long size() {
                return bytes.length;
            }

            @Override
            public ByteBuffer read(long offset, int length) {
                return ByteBuffer.wrap(bytes).slice((int) offset, length);
            }
        };
    }
}
