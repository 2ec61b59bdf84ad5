package dev.coppice.lib.frame.window;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A column in scratch files. A cell is a byte that says whether it is missing, and its value or the end of its text. */
final class MappedColumn {
    private static final int CELL_BYTES = 1 + Long.BYTES;

    private final ColumnType type;
    private final MappedFiles.Appender cellFile;
    private final MappedFiles.Appender textFile;
    private MemorySegment cells = MemorySegment.NULL;
    private MemorySegment texts = MemorySegment.NULL;
    private long textBytes;

    MappedColumn(ColumnType type, MappedFiles files) {
        this.type = type;
        cellFile = files.create();
        textFile = type == ColumnType.STRING ? files.create() : cellFile;
    }

    void append(Values values, int rows) {
        ByteBuffer more = ByteBuffer.allocate(rows * CELL_BYTES).order(ByteOrder.nativeOrder());
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int row = 0; row < rows; row++) {
            more.put((byte) (values.isMissing(row) ? 1 : 0));
            switch (values) {
                case Values.Doubles doubles -> more.putDouble(doubles.values()[row]);
                case Values.Longs longs -> more.putLong(longs.values()[row]);
                case Values.Strings strings -> {
                    text.writeBytes(
                            requireNonNullElse(strings.values()[row], "").getBytes(UTF_8));
                    more.putLong(textBytes + text.size());
                }
            }
        }
        cellFile.append(more.flip());
        textFile.append(ByteBuffer.wrap(text.toByteArray()));
        textBytes += text.size();
    }

    /** Ends the appending, after which the column can be read. */
    void map() {
        cells = cellFile.map();
        if (type == ColumnType.STRING) {
            texts = textFile.map();
        }
    }

    boolean isMissing(long row) {
        return cells.get(JAVA_BYTE, row * CELL_BYTES) != 0;
    }

    long getLong(long row) {
        return cells.get(JAVA_LONG_UNALIGNED, row * CELL_BYTES + 1);
    }

    double getDouble(long row) {
        return cells.get(JAVA_DOUBLE_UNALIGNED, row * CELL_BYTES + 1);
    }

    /** Missing is equal to itself. */
    boolean same(long a, long b) {
        return (isMissing(a) || isMissing(b)) ? isMissing(a) == isMissing(b) : compare(a, b) == 0;
    }

    /** Of two values that are not missing. */
    int compare(long a, long b) {
        return switch (type) {
            case DOUBLE -> Double.compare(getDouble(a), getDouble(b));
            case BOOLEAN, INTEGER, TIMESTAMP -> Long.compare(getLong(a), getLong(b));
            case STRING, UNSUPPORTED -> Arrays.compareUnsigned(text(a), text(b));
        };
    }

    /** Copies a cell into one that is still missing. */
    void copy(long row, Values target, int at) {
        if (!isMissing(row)) {
            switch (target) {
                case Values.Doubles doubles -> doubles.values()[at] = getDouble(row);
                case Values.Longs _ -> RowFunction.set(target, at, getLong(row));
                case Values.Strings strings -> strings.values()[at] = new String(text(row), UTF_8);
            }
        }
    }

    private byte[] text(long row) {
        long start = row == 0 ? 0 : getLong(row - 1);
        return texts.asSlice(start, getLong(row) - start).toArray(JAVA_BYTE);
    }
}
