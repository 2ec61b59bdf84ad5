package dev.coppice.lib.pipeline.vocabulary;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.Bytes;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The values that {@code categorify} has codes for, commonest first, outside the heap. Thread-safe once indexed.
 *
 * <p>Its bytes are a stored format, little-endian. Numbers are eight bytes each, a double by its bits. Strings are their
 * UTF-8 end to end, and then the four-byte offset of each and of the end: a column as cuDF holds it.
 */
public final class Vocabulary {
    /** Every code is then exact in float32, and fits the 24 bits that a slot has for it. */
    public static final int MAX_SIZE = 10_000_000;

    public static final long MISSING = 0;

    /** The code of a value that was unseen, or too rare. */
    public static final long OTHER = 1;

    /** The code of the commonest value. */
    public static final int FIRST = 2;

    private static final ValueLayout.OfInt INT = JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfLong LONG = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final int CODE_BITS = 0xFF_FFFF;

    private final ColumnType type;
    private final int size;
    private final MemorySegment stored;
    private final long offsetsAt;
    private final long mask;

    /** Open addressing, at most half full. A slot is 0, or eight bits of a value's hash above its code. */
    private MemorySegment slots = MemorySegment.NULL;

    /** Checks the bytes, which may come from a user's file. */
    Vocabulary(Statistic.Codes codes, MemorySegment stored) {
        this.type = codes.type();
        this.size = codes.size();
        this.stored = stored;
        offsetsAt = stored.byteSize() - (size + 1L) * Integer.BYTES;
        mask = Long.highestOneBit(size | 1L) * 4 - 1;
        boolean sound = size >= 0
                && size <= MAX_SIZE
                && (isText() ? offsetsAt >= 0 && offsetsRise() : stored.byteSize() == (long) size * Long.BYTES);
        if (!sound) {
            throw VocabularyStore.damaged(codes.vocabulary());
        }
    }

    private boolean offsetsRise() {
        return offset(0) == 0
                && offset(size) == offsetsAt
                && IntStream.range(0, size).allMatch(i -> offset(i) <= offset(i + 1));
    }

    /** Builds the hash table, once, in zeroed memory from {@code allocator}. */
    synchronized void index(LongFunction<MemorySegment> allocator) {
        if (slots.byteSize() > 0) {
            return;
        }
        MemorySegment table = allocator.apply(indexBytes());
        for (int i = 0; i < size; i++) {
            long hash = isText() ? storedHash(i) : mix(0, number(i));
            long slot = hash & mask;
            while (table.getAtIndex(INT, slot) != 0) {
                slot = (slot + 1) & mask;
            }
            table.setAtIndex(INT, slot, tag(hash) | (i + FIRST));
        }
        slots = table;
    }

    /** The code of a long, or of a double's bits. */
    public long code(long bits) {
        long hash = mix(0, bits);
        for (long slot = hash & mask; ; slot = (slot + 1) & mask) {
            int entry = slots.getAtIndex(INT, slot);
            if (entry == 0) {
                return OTHER;
            }
            if ((entry & ~CODE_BITS) == tag(hash) && number((entry & CODE_BITS) - FIRST) == bits) {
                return entry & CODE_BITS;
            }
        }
    }

    public long code(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        long[] words = new long[Math.ceilDiv(bytes.length, Long.BYTES)];
        for (int i = 0; i < bytes.length; i++) {
            words[i / Long.BYTES] |= (bytes[i] & 0xFFL) << (i % Long.BYTES * Byte.SIZE);
        }
        return code(words, bytes.length);
    }

    /** The code of {@code length} bytes of UTF-8, which are given as little-endian words, with zeros after the last. */
    public long code(long[] words, int length) {
        long hash = length;
        for (int word = 0; word * Long.BYTES < length; word++) {
            hash = mix(hash, words[word]);
        }
        for (long slot = hash & mask; ; slot = (slot + 1) & mask) {
            int entry = slots.getAtIndex(INT, slot);
            if (entry == 0) {
                return OTHER;
            }
            if ((entry & ~CODE_BITS) == tag(hash) && holds((entry & CODE_BITS) - FIRST, words, length)) {
                return entry & CODE_BITS;
            }
        }
    }

    private boolean holds(int index, long[] words, int length) {
        int start = offset(index);
        boolean same = offset(index + 1) - start == length;
        for (int done = 0; same && done < length; done += Long.BYTES) {
            same = word(start + done, length - done) == words[done / Long.BYTES];
        }
        return same;
    }

    private long storedHash(int index) {
        int start = offset(index);
        int length = offset(index + 1) - start;
        long hash = length;
        for (int done = 0; done < length; done += Long.BYTES) {
            hash = mix(hash, word(start + done, length - done));
        }
        return hash;
    }

    /** At least two offsets follow the last string, so a whole word can always be read. */
    private long word(long at, int bytesLeft) {
        long word = stored.get(LONG, at);
        return bytesLeft >= Long.BYTES ? word : word & ((1L << (bytesLeft * Byte.SIZE)) - 1);
    }

    private static long mix(long hash, long word) {
        long x = (hash ^ word) * 0x9e37_79b9_7f4a_7c15L;
        x = (x ^ (x >>> 32)) * 0xbf58_476d_1ce4_e5b9L;
        return x ^ (x >>> 32);
    }

    private static int tag(long hash) {
        return (int) (hash >>> 32) & ~CODE_BITS;
    }

    private int offset(int index) {
        return stored.get(INT, offsetsAt + (long) index * Integer.BYTES);
    }

    private long number(int index) {
        return stored.getAtIndex(LONG, index);
    }

    public int size() {
        return size;
    }

    public boolean isText() {
        return type == ColumnType.STRING;
    }

    /** The strings' bytes, or the numbers. */
    public MemorySegment values() {
        return isText() ? stored.asSlice(0, offsetsAt) : stored;
    }

    /** The offsets of the values, in a vocabulary of strings. */
    public MemorySegment offsets() {
        return stored.asSlice(offsetsAt);
    }

    /** The value at an index, which is its code less {@link #FIRST}, as text. */
    public String text(int index) {
        if (isText()) {
            return new String(
                    stored.asSlice(offset(index), offset(index + 1) - offset(index))
                            .toArray(JAVA_BYTE),
                    UTF_8);
        }
        long bits = number(index);
        return type == ColumnType.DOUBLE
                ? Cells.text(Double.longBitsToDouble(bits))
                : requireNonNull(Cells.text(new Values.Longs(new long[] {bits}, new boolean[1]), type, 0));
    }

    /** The values that are empty, or that start or end with padding. */
    public Stream<String> untrimmedValues() {
        return IntStream.range(0, isText() ? size : 0)
                .filter(i -> offset(i) == offset(i + 1)
                        || Bytes.isPadding(stored.get(JAVA_BYTE, offset(i)))
                        || Bytes.isPadding(stored.get(JAVA_BYTE, offset(i + 1) - 1L)))
                .mapToObj(this::text);
    }

    long indexBytes() {
        return (mask + 1) * Integer.BYTES;
    }
}
