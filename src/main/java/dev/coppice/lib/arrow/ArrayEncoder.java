package dev.coppice.lib.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.table.Values;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Lays a column out as the format's buffers. Text of any layout is written with offsets of 32 bits. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is its whole array, from allocate().
final class ArrayEncoder {
    record Encoded(long nulls, List<byte[]> buffers) {}

    private ArrayEncoder() {}

    static Encoded encode(ArrowColumn column) {
        Values values = column.values();
        int rows = column.rows();
        long nulls = IntStream.range(0, rows).filter(values::isMissing).count();
        byte[] validity = nulls == 0 ? new byte[0] : bits(rows, row -> !values.isMissing(row));
        return new Encoded(
                nulls,
                switch (column.type()) {
                    case ArrowType.Null _, ArrowType.Unsupported _ -> List.of();
                    case ArrowType.Bool _ ->
                        List.of(validity, bits(rows, row -> ((Values.Longs) values).values()[row] != 0));
                    case ArrowType.Int type -> List.of(validity, integers(column, type.bits()));
                    case ArrowType.Date type -> List.of(validity, integers(column, type.bits()));
                    case ArrowType.Timestamp _ -> List.of(validity, integers(column, Long.SIZE));
                    case ArrowType.FloatingPoint type -> List.of(validity, floats(column, type.bits()));
                    case ArrowType.Decimal type -> List.of(validity, decimals(column, type));
                    case ArrowType.Text _ -> strings(validity, column);
                });
    }

    private static byte[] bits(int rows, IntPredicate isSet) {
        byte[] bits = new byte[Math.ceilDiv(rows, Byte.SIZE)];
        for (int row = 0; row < rows; row++) {
            bits[row >> 3] |= (byte) (isSet.test(row) ? 1 << (row & 7) : 0);
        }
        return bits;
    }

    private static ByteBuffer allocate(int rows, int bits) {
        return ByteBuffer.allocate(Math.multiplyExact(rows, bits / Byte.SIZE)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A missing value is written as 0, since its slot may hold what an earlier row left there. */
    private static byte[] integers(ArrowColumn column, int bits) {
        Values.Longs longs = (Values.Longs) column.values();
        ByteBuffer data = allocate(column.rows(), bits);
        for (int row = 0; row < column.rows(); row++) {
            long value = longs.missing()[row] ? 0 : longs.values()[row];
            switch (bits) {
                case Long.SIZE -> data.putLong(value);
                case Integer.SIZE -> data.putInt((int) value);
                case Short.SIZE -> data.putShort((short) value);
                default -> data.put((byte) value);
            }
        }
        return data.array();
    }

    private static byte[] floats(ArrowColumn column, int bits) {
        double[] values = ((Values.Doubles) column.values()).values();
        ByteBuffer data = allocate(column.rows(), bits);
        for (int row = 0; row < column.rows(); row++) {
            switch (bits) {
                case Double.SIZE -> data.putDouble(values[row]);
                case Float.SIZE -> data.putFloat((float) values[row]);
                default -> data.putShort(Float.floatToFloat16((float) values[row]));
            }
        }
        return data.array();
    }

    private static byte[] decimals(ArrowColumn column, ArrowType.Decimal type) {
        ByteBuffer data = allocate(column.rows(), type.bits());
        for (int row = 0; row < column.rows(); row++) {
            String digits = column.text(row);
            byte[] bigEndian = (digits == null ? BigDecimal.ZERO : new BigDecimal(digits))
                    .setScale(type.scale())
                    .unscaledValue()
                    .toByteArray();
            for (int i = 1; i <= type.bits() / Byte.SIZE; i++) {
                data.put(i <= bigEndian.length ? bigEndian[bigEndian.length - i] : (byte) (bigEndian[0] >> 7));
            }
        }
        return data.array();
    }

    private static List<byte[]> strings(byte[] validity, ArrowColumn column) {
        ByteBuffer offsets = allocate(column.rows() + 1, Integer.SIZE).putInt(0);
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        for (int row = 0; row < column.rows(); row++) {
            String text = column.text(row);
            if (text != null) {
                data.writeBytes(text.getBytes(UTF_8));
            }
            offsets.putInt(data.size());
        }
        return List.of(validity, offsets.array(), data.toByteArray());
    }
}
