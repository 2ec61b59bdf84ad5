package dev.coppice.lib.frame.duckdb.scan;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.coppice.lib.csv.ColumnBuffer;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.duckdb.binding.Callbacks;
import dev.coppice.lib.table.Batch;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Decoded rows as an {@code ArrowArray} of Arrow's C interface, in one allocation that DuckDB frees when it likes. After
 * their columns come each row's number and its split's place, both of 64 bits.
 */
final class ArrowBatch {
    private static final int ARRAY_BYTES = 80;
    private static final int LENGTH = 0;
    private static final int NULL_COUNT = 8;
    private static final int BUFFER_COUNT = 24;
    private static final int CHILD_COUNT = 32;
    private static final int BUFFERS = 40;
    private static final int CHILDREN = 48;
    private static final int RELEASE = 64;
    private static final int PRIVATE_DATA = 72;
    private static final int MAX_BUFFERS = 3;
    private static final MethodHandle MALLOC = libc("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    private static final MethodHandle FREE = libc("free", FunctionDescriptor.ofVoid(JAVA_LONG));
    private static final long RELEASE_CALLBACK =
            Callbacks.of(MethodHandles.lookup(), "release", FunctionDescriptor.ofVoid(JAVA_LONG));

    private final int rows;
    private final long address;
    private final long numbers;
    private final long places;
    private long next;

    static ArrowBatch of(Batch batch) {
        return new ArrowBatch(
                IntStream.range(0, batch.schema().size())
                        .mapToObj(i -> ColumnBuffer.of(
                                batch.schema().columns().get(i).type(),
                                batch.columns().get(i),
                                batch.rows()))
                        .toList(),
                batch.rows());
    }

    ArrowBatch(List<ColumnBuffer> columns, int rows) {
        this.rows = rows;
        int width = columns.size() + 2;
        long perColumn = ARRAY_BYTES + (MAX_BUFFERS + 3L + rows + Math.ceilDiv(rows, Long.SIZE)) * Long.BYTES;
        long text = columns.stream().mapToLong(column -> column.textBytes(rows)).sum();
        address = malloc(ARRAY_BYTES + MAX_BUFFERS * Long.BYTES + width * perColumn + text);
        next = address;
        var _ = array(0, 0);
        long children = take((long) width * Long.BYTES);
        put(address + CHILD_COUNT, width);
        put(address + CHILDREN, children);
        put(address + PRIVATE_DATA, address);
        for (int i = 0; i < columns.size(); i++) {
            put(children + (long) i * Long.BYTES, column(columns.get(i)));
        }
        numbers = take((long) rows * Long.BYTES);
        places = take((long) rows * Long.BYTES);
        put(children + (width - 2L) * Long.BYTES, array(0, 0, numbers));
        put(children + (width - 1L) * Long.BYTES, array(0, 0, places));
    }

    private long column(ColumnBuffer column) {
        int words = Math.ceilDiv(rows, Long.SIZE);
        long validity = copy(column.validity(), words);
        long missing = rows;
        for (int i = 0; i < words; i++) {
            missing -= Long.bitCount(column.validity()[i] << (i == words - 1 ? -rows : 0));
        }
        long[] values = column.values();
        return switch (column.type()) {
            case INTEGER, DOUBLE, TIMESTAMP -> array(missing, validity, copy(values, rows));
            case BOOLEAN -> {
                long[] bits = new long[words];
                for (int row = 0; row < rows; row++) {
                    bits[row >> 6] |= values[row] << row;
                }
                yield array(missing, validity, copy(bits, words));
            }
            case STRING, UNSUPPORTED -> {
                long offsets = take((rows + 1L) * Integer.BYTES);
                MEMORY.set(JAVA_INT_UNALIGNED, offsets, 0);
                for (int row = 0; row < rows; row++) {
                    MEMORY.set(JAVA_INT_UNALIGNED, offsets + (row + 1L) * Integer.BYTES, (int) values[row]);
                }
                long text = take(column.textBytes(rows));
                MemorySegment.copy(column.text(), 0, MEMORY, JAVA_BYTE, text, column.textBytes(rows));
                yield array(missing, validity, offsets, text);
            }
        };
    }

    private long array(long missing, long... buffers) {
        long array = take(ARRAY_BYTES);
        MEMORY.asSlice(array, ARRAY_BYTES).fill((byte) 0);
        put(array + LENGTH, rows);
        put(array + NULL_COUNT, missing);
        put(array + BUFFER_COUNT, buffers.length);
        put(array + BUFFERS, copy(buffers, buffers.length));
        put(array + RELEASE, RELEASE_CALLBACK);
        return array;
    }

    private long copy(long[] values, int count) {
        long target = take((long) count * Long.BYTES);
        MemorySegment.copy(values, 0, MEMORY, JAVA_LONG_UNALIGNED, target, count);
        return target;
    }

    private long take(long bytes) {
        long taken = next;
        next += Math.ceilDiv(bytes, Long.BYTES) * Long.BYTES;
        return taken;
    }

    private static void put(long at, long value) {
        MEMORY.set(JAVA_LONG_UNALIGNED, at, value);
    }

    /** Numbers the rows, and gives them away to the owner of the {@code ArrowArray} at {@code target}. */
    void moveTo(long target, int place, long firstNumber, int[] offsets) {
        for (int row = 0; row < rows; row++) {
            put(numbers + (long) row * Long.BYTES, firstNumber + offsets[row]);
            put(places + (long) row * Long.BYTES, place);
        }
        MemorySegment.copy(MEMORY, address, MEMORY, target, ARRAY_BYTES);
    }

    /** Makes the {@code ArrowArray} at {@code target} say that a stream has ended. */
    static void end(long target) {
        MEMORY.asSlice(target, ARRAY_BYTES).fill((byte) 0);
    }

    void discard() {
        release(address);
    }

    /** A child has no private data, and goes with its parent. */
    static void release(long array) {
        long allocation = MEMORY.get(JAVA_LONG_UNALIGNED, array + PRIVATE_DATA);
        put(array + RELEASE, 0);
        try {
            FREE.invokeExact(allocation);
        } catch (Throwable e) {
            throw CoppiceException.from(e);
        }
    }

    private static long malloc(long bytes) {
        long address;
        try {
            address = (long) MALLOC.invokeExact(bytes);
        } catch (Throwable e) {
            throw CoppiceException.from(e);
        }
        if (address == 0) {
            throw new OutOfMemoryError("Cannot allocate " + bytes + " bytes for decoded rows");
        }
        return address;
    }

    @SuppressWarnings("restricted") // the signatures are those of the C library
    private static MethodHandle libc(String name, FunctionDescriptor signature) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
    }
}
