package dev.coppice.lib.pipeline.vocabulary;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/**
 * One column of the table of a keyed step, outside the heap. Thread-safe.
 *
 * <p>Its bytes are a stored format: the values as a {@link Vocabulary} holds them, and then a bit for each row that is
 * set where it has a value, the lowest bit first. A missing number is 0, and a missing string is empty.
 */
public final class TableColumn {
    private static final ValueLayout.OfInt INT = JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfLong LONG = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /** A column by its name in an archive. */
    public record Id(String name, ColumnType type, int rows) {}

    private final int rows;
    private final MemorySegment values;
    private final MemorySegment offsets;
    private final MemorySegment mask;

    /** Checks the bytes, which may come from a user's file. */
    TableColumn(Id id, MemorySegment stored) {
        rows = id.rows;
        boolean text = id.type == ColumnType.STRING;
        long maskAt = stored.byteSize() - Math.ceilDiv(rows, Byte.SIZE);
        long offsetsAt = maskAt - (text ? (rows + 1L) * Integer.BYTES : 0);
        if (rows < 0 || offsetsAt < 0 || (!text && offsetsAt != (long) rows * Long.BYTES)) {
            throw VocabularyStore.damaged(id.name);
        }
        values = stored.asSlice(0, offsetsAt);
        offsets = stored.asSlice(offsetsAt, maskAt - offsetsAt);
        mask = stored.asSlice(maskAt);
        if (text
                && (offset(0) != 0
                        || offset(rows) != offsetsAt
                        || IntStream.range(0, rows).anyMatch(row -> offset(row) > offset(row + 1L)))) {
            throw VocabularyStore.damaged(id.name);
        }
    }

    public int rows() {
        return rows;
    }

    /** A row that the table does not have is missing too. */
    public boolean isMissing(long row) {
        return row < 0 || row >= rows || (mask.get(JAVA_BYTE, row >> 3) >> (row & 7) & 1) == 0;
    }

    /** A long, or the bits of a double. */
    public long bits(long row) {
        return values.getAtIndex(LONG, row);
    }

    public String text(long row) {
        int start = offset(row);
        byte[] bytes = new byte[offset(row + 1) - start];
        MemorySegment.copy(values, JAVA_BYTE, start, bytes, 0, bytes.length);
        return new String(bytes, UTF_8);
    }

    /** Where a row's string starts in {@link #values}, which is where the one before it ends. */
    public int offset(long row) {
        return offsets.getAtIndex(INT, row);
    }

    /** The numbers, or the strings' bytes. */
    public MemorySegment values() {
        return values;
    }

    /** Empty unless the values are strings. */
    public MemorySegment offsets() {
        return offsets;
    }

    public MemorySegment mask() {
        return mask;
    }

    public long missingRows() {
        return IntStream.range(0, rows).filter(this::isMissing).count();
    }
}
