package dev.coppice.lib.forest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.forest.ModelErrors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * A table of a FlatBuffer, whose fields are named by their places in its schema. An absent vector is empty. FlatBuffers' own Java
 * classes have no verifier, whereas this checks every offset and length before it reads or allocates.
 */
final class FlatTable {
    private final ByteBuffer bytes;
    private final int start;

    /** What vectors may still hold. Offsets can name one vector many times, which would make a small file a huge model. */
    private final AtomicLong budget;

    private FlatTable(ByteBuffer bytes, int start, AtomicLong budget) {
        this.bytes = bytes;
        this.start = start;
        this.budget = budget;
    }

    static FlatTable root(ByteBuffer buffer) {
        FlatTable whole = new FlatTable(
                buffer.slice().order(ByteOrder.LITTLE_ENDIAN), 0, new AtomicLong(2L * buffer.remaining()));
        return whole.tableAt(0);
    }

    int int8(int field) {
        int at = field(field, Byte.BYTES);
        return at == 0 ? 0 : bytes.get(at);
    }

    int int32(int field, int whenAbsent) {
        int at = field(field, Integer.BYTES);
        return at == 0 ? whenAbsent : bytes.getInt(at);
    }

    double float64(int field, double whenAbsent) {
        int at = field(field, Double.BYTES);
        return at == 0 ? whenAbsent : bytes.getDouble(at);
    }

    FlatTable table(int field) {
        int at = field(field, Integer.BYTES);
        if (at == 0) {
            throw ModelErrors.damaged("a table that it needs is absent");
        }
        return tableAt(at);
    }

    List<FlatTable> tables(int field) {
        ByteBuffer vector = vector(field, Integer.BYTES);
        return IntStream.range(0, vector.remaining() / Integer.BYTES)
                .mapToObj(i -> tableAt(vector.position() + i * Integer.BYTES))
                .toList();
    }

    String text(int field) {
        return UTF_8.decode(vector(field, Byte.BYTES)).toString();
    }

    int[] int32s(int field) {
        ByteBuffer vector = vector(field, Integer.BYTES);
        int[] values = new int[vector.remaining() / Integer.BYTES];
        Arrays.setAll(values, _ -> vector.getInt());
        return values;
    }

    double[] float32s(int field) {
        return Arrays.stream(int32s(field)).mapToDouble(Float::intBitsToFloat).toArray();
    }

    double[] float64s(int field) {
        ByteBuffer vector = vector(field, Double.BYTES);
        double[] values = new double[vector.remaining() / Double.BYTES];
        Arrays.setAll(values, _ -> vector.getDouble());
        return values;
    }

    private ByteBuffer vector(int field, int elementBytes) {
        int at = field(field, Integer.BYTES);
        if (at == 0) {
            return ByteBuffer.allocate(0);
        }
        int header = follow(at);
        long size = Integer.toUnsignedLong(bytes.getInt(header)) * elementBytes;
        int first = checked(header + (long) Integer.BYTES, size);
        if (budget.addAndGet(-size) < 0) {
            throw ModelErrors.damaged("its vectors overlap");
        }
        return bytes.duplicate().position(first).limit(first + (int) size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private FlatTable tableAt(int offset) {
        return new FlatTable(bytes, follow(checked(offset, Integer.BYTES)), budget);
    }

    private int follow(int offset) {
        return checked(offset + Integer.toUnsignedLong(bytes.getInt(offset)), Integer.BYTES);
    }

    /** Where a field lies, or 0 if it is absent. The table's directory starts with its own size and the table's. */
    private int field(int field, int size) {
        int directory = checked((long) start - bytes.getInt(start), Character.BYTES);
        int entry = (2 + field) * Character.BYTES;
        int offset = entry < bytes.getChar(directory)
                ? bytes.getChar(checked((long) directory + entry, Character.BYTES))
                : 0;
        return offset == 0 ? 0 : checked((long) start + offset, size);
    }

    private int checked(long at, long size) {
        if (at < 0 || at + size > bytes.limit()) {
            throw ModelErrors.damaged("it points to byte " + at + " of " + bytes.limit());
        }
        return (int) at;
    }
}
