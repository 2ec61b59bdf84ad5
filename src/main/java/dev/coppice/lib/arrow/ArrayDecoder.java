package dev.coppice.lib.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.arrow.ArrowType.TextLayout;
import dev.coppice.lib.arrow.SchemaLayout.Position;
import dev.coppice.lib.table.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes one array of a record batch, into the form that {@link ArrowColumn} describes. */
final class ArrayDecoder {
    /** A number and whether it is missing. */
    static final int VALUE_BYTES = 9;

    /** A string's two objects, without its characters. */
    private static final int STRING_BYTES = 40;

    private static final int VIEW_BYTES = 16;
    private static final int INLINE_BYTES = 12;

    private final CheckedInput input;
    private final RecordBuffers batch;
    private final Position array;
    private final String name;
    private final int rows;
    private final boolean[] missing;
    private byte[] scratch = new byte[64];

    private ArrayDecoder(CheckedInput input, RecordBuffers batch, Position array, String name) {
        this.input = input;
        this.batch = batch;
        this.array = array;
        this.name = name;
        rows = batch.rows();
        input.reserve((long) rows * VALUE_BYTES);
        missing = new boolean[rows];
    }

    /** A row is also missing where any of the {@code structs} is. */
    static ArrowColumn decode(
            CheckedInput input, RecordBuffers batch, ArrowField field, Position array, List<Position> structs) {
        ArrayDecoder decoder = new ArrayDecoder(input, batch, array, field.name());
        if (!(field.type() instanceof ArrowType.Null)) {
            structs.forEach(decoder::markNulls);
            decoder.markNulls(array);
        }
        return new ArrowColumn(field.type(), decoder.values(field.type()), batch.rows());
    }

    private void markNulls(Position of) {
        ByteBuffer validity = batch.validity(of);
        for (int row = 0; validity != null && row < rows; row++) {
            missing[row] |= !bit(validity, row);
        }
    }

    private static boolean bit(ByteBuffer bits, int row) {
        return (bits.get(row >> 3) >> (row & 7) & 1) != 0;
    }

    private Values values(ArrowType type) {
        return switch (type) {
            case ArrowType.Null _, ArrowType.Unsupported _ -> new Values.Strings(new String[rows]);
            case ArrowType.Bool _ -> booleans();
            case ArrowType.Int(int bits, boolean signed) -> integers(bits, signed);
            case ArrowType.Date date -> integers(date.bits(), true);
            case ArrowType.Timestamp _ -> integers(Long.SIZE, true);
            case ArrowType.FloatingPoint(int bits) -> floats(bits);
            case ArrowType.Decimal decimal -> decimals(decimal);
            case ArrowType.Text(TextLayout layout) ->
                layout == TextLayout.VIEWS ? views() : strings(layout == TextLayout.OFFSETS ? Integer.SIZE : Long.SIZE);
        };
    }

    private ByteBuffer data(int bits) {
        return batch.buffer(array, 1, Math.ceilDiv((long) rows * bits, Byte.SIZE));
    }

    private Values booleans() {
        ByteBuffer data = data(1);
        long[] values = new long[rows];
        Arrays.setAll(values, row -> bit(data, row) ? 1 : 0);
        return new Values.Longs(values, missing);
    }

    private Values integers(int bits, boolean signed) {
        ByteBuffer data = data(bits);
        long[] values = new long[rows];
        long mask = signed ? -1 : -1L >>> (Long.SIZE - bits);
        if (bits == Long.SIZE) {
            data.asLongBuffer().get(values);
        } else {
            for (int row = 0; row < rows; row++) {
                values[row] = mask
                        & (bits == Integer.SIZE
                                ? data.getInt(row * Integer.BYTES)
                                : bits == Short.SIZE ? data.getShort(row * Short.BYTES) : data.get(row));
            }
        }
        return new Values.Longs(values, missing);
    }

    private Values floats(int bits) {
        ByteBuffer data = data(bits);
        double[] values = new double[rows];
        if (bits == Double.SIZE) {
            data.asDoubleBuffer().get(values);
        } else {
            for (int row = 0; row < rows; row++) {
                values[row] = bits == Float.SIZE
                        ? data.getFloat(row * Float.BYTES)
                        : Float.float16ToFloat(data.getShort(row * Short.BYTES));
            }
        }
        for (int row = 0; row < rows; row++) {
            if (missing[row]) {
                values[row] = Double.NaN;
            }
        }
        return new Values.Doubles(values);
    }

    private Values decimals(ArrowType.Decimal type) {
        ByteBuffer data = data(type.bits());
        input.reserve((long) rows * (STRING_BYTES + type.bits() / 3 + Math.abs(type.scale())));
        @Nullable String[] values = new String[rows];
        byte[] bigEndian = new byte[type.bits() / Byte.SIZE];
        for (int row = 0; row < rows; row++) {
            for (int i = 0; i < bigEndian.length; i++) {
                bigEndian[i] = data.get((row + 1) * bigEndian.length - 1 - i);
            }
            values[row] = missing[row] ? null : new BigDecimal(new BigInteger(bigEndian), type.scale()).toPlainString();
        }
        return new Values.Strings(values);
    }

    private Values strings(int offsetBits) {
        @Nullable String[] values = new String[rows];
        if (rows > 0) {
            ByteBuffer offsets = batch.buffer(array, 1, (rows + 1L) * offsetBits / Byte.SIZE);
            ByteBuffer data = batch.buffer(array, 2, 0);
            input.reserve((long) rows * STRING_BYTES + data.limit());
            long start = offset(offsets, offsetBits, 0);
            for (int row = 0; row < rows; row++) {
                long end = offset(offsets, offsetBits, row + 1);
                input.check(start >= 0 && start <= end && end <= data.limit(), "a string lies outside its buffer");
                values[row] = missing[row] ? null : string(data, (int) start, (int) (end - start));
                start = end;
            }
        }
        return new Values.Strings(values);
    }

    private static long offset(ByteBuffer offsets, int bits, int row) {
        return bits == Integer.SIZE ? offsets.getInt(row * Integer.BYTES) : offsets.getLong(row * Long.BYTES);
    }

    /** A view is a length, and then the text itself, or else its start, the number of a buffer and an offset in that. */
    private Values views() {
        ByteBuffer views = data(VIEW_BYTES * Byte.SIZE);
        // Views may overlap, so their text can be any multiple of the buffers.
        long bytes = 0;
        for (int row = 0; row < rows; row++) {
            bytes += missing[row] ? 0 : STRING_BYTES + Integer.toUnsignedLong(views.getInt(row * VIEW_BYTES));
        }
        input.reserve(bytes + (long) batch.dataBuffers(array) * STRING_BYTES);
        @Nullable ByteBuffer[] buffers = new ByteBuffer[batch.dataBuffers(array)];
        @Nullable String[] values = new String[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = missing[row] ? null : view(views, row * VIEW_BYTES, buffers);
        }
        return new Values.Strings(values);
    }

    private String view(ByteBuffer views, int at, @Nullable ByteBuffer[] buffers) {
        int length = views.getInt(at);
        if (length >= 0 && length <= INLINE_BYTES) {
            return string(views, at + Integer.BYTES, length);
        }
        int index = views.getInt(at + 8);
        int start = views.getInt(at + 12);
        input.check(index >= 0 && index < buffers.length, "a string lies outside its buffer");
        ByteBuffer data = buffers[index];
        if (data == null) {
            data = batch.buffer(array, 2 + index, 0);
            buffers[index] = data;
        }
        input.check(length > 0 && start >= 0 && length <= data.limit() - start, "a string lies outside its buffer");
        return string(data, start, length);
    }

    private String string(ByteBuffer data, int start, int length) {
        if (scratch.length < length) {
            scratch = new byte[length];
        }
        data.get(start, scratch, 0, length);
        String text = new String(scratch, 0, length, UTF_8);
        if (text.indexOf('\uFFFD') >= 0 && !UTF_8.encode(text).equals(ByteBuffer.wrap(scratch, 0, length))) {
            throw input.invalid("column '" + name + "' holds text that is not UTF-8");
        }
        return text;
    }
}
