package dev.coppice.lib.arrow;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.error.CoppiceException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A source in which no length or offset is believed. {@code memory} is told of each allocation before it is made. */
record CheckedInput(ArrowSource source, String name, LongConsumer memory) {
    ByteBuffer read(long offset, long length) {
        checkRange(offset, length);
        check(length < Integer.MAX_VALUE - 8, "a buffer is over 2 GB. Write it in smaller batches");
        return source.read(offset, (int) length).order(ByteOrder.LITTLE_ENDIAN);
    }

    void checkRange(long offset, long length) {
        check(offset >= 0 && length >= 0 && length <= source.size() - offset, "it is cut short or damaged");
    }

    void reserve(long bytes) {
        memory.accept(bytes);
    }

    void check(boolean condition, String otherwise) {
        if (!condition) {
            throw invalid(otherwise);
        }
    }

    /** A part of a message that the format requires. */
    <T> T required(@Nullable T part) {
        if (part == null) {
            throw invalid("a message is damaged");
        }
        return part;
    }

    /** FlatBuffers checks nothing, so a damaged message shows as a read outside its buffer. */
    <T> T decoding(Supplier<T> work) {
        try {
            return work.get();
        } catch (IndexOutOfBoundsException | IllegalArgumentException _) {
            throw invalid("a message is damaged");
        }
    }

    CoppiceException invalid(String reason) {
        return invalidData("Cannot read " + name + ": " + reason + ".");
    }
}
