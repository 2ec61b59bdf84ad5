package dev.coppice.lib.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;

/** Writes an Arrow IPC stream. It closes nothing. */
public final class ArrowWriter {
    public static final String MEDIA_TYPE = "application/vnd.apache.arrow.stream";

    private static final int ALIGNMENT = 8;

    private final OutputStream out;

    /** Writes the schema. */
    public ArrowWriter(OutputStream out, List<ArrowField> fields, Map<String, String> metadata) throws IOException {
        this.out = out;
        FlatBufferBuilder message = new FlatBufferBuilder();
        int columns = Schema.createFieldsVector(
                message, fields.stream().mapToInt(each -> field(message, each)).toArray());
        int pairs = Schema.createCustomMetadataVector(
                message,
                metadata.entrySet().stream()
                        .sorted(Map.Entry.comparingByKey())
                        .mapToInt(pair -> KeyValue.createKeyValue(
                                message, message.createString(pair.getKey()), message.createString(pair.getValue())))
                        .toArray());
        send(message, MessageHeader.Schema, Schema.createSchema(message, Endianness.Little, columns, pairs, 0), 0);
    }

    /** A whole stream of one batch. */
    public static byte[] toBytes(List<ArrowField> fields, List<ArrowColumn> columns, Map<String, String> metadata) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            ArrowWriter writer = new ArrowWriter(bytes, fields, metadata);
            writer.write(columns);
            writer.finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static int field(FlatBufferBuilder message, ArrowField field) {
        record Typed(byte type, int table) {}
        Typed typed = switch (field.type()) {
            case ArrowType.Null _, ArrowType.Unsupported _ -> new Typed(Type.Null, emptyTable(message));
            case ArrowType.Bool _ -> new Typed(Type.Bool, emptyTable(message));
            case ArrowType.Text _ -> new Typed(Type.Utf8, emptyTable(message));
            case ArrowType.Int(int bits, boolean signed) -> new Typed(Type.Int, Int.createInt(message, bits, signed));
            case ArrowType.FloatingPoint(int bits) ->
                new Typed(Type.FloatingPoint, FloatingPoint.createFloatingPoint(message, (short)
                        SchemaLayout.FLOAT_BITS.indexOf(bits)));
            case ArrowType.Decimal(int bits, int precision, int scale) ->
                new Typed(Type.Decimal, Decimal.createDecimal(message, precision, scale, bits));
            case ArrowType.Date(TimeUnit unit) ->
                new Typed(
                        Type.Date,
                        Date.createDate(message, unit == TimeUnit.DAYS ? DateUnit.DAY : DateUnit.MILLISECOND));
            case ArrowType.Timestamp time ->
                new Typed(
                        Type.Timestamp,
                        Timestamp.createTimestamp(
                                message,
                                (short) SchemaLayout.TIME_UNITS.indexOf(time.unit()),
                                time.zone() == null ? 0 : message.createString(time.zone())));
        };
        int name = message.createString(field.name());
        int children = Field.createChildrenVector(message, new int[0]);
        return Field.createField(message, name, true, typed.type(), typed.table(), 0, children, 0);
    }

    private static int emptyTable(FlatBufferBuilder message) {
        message.startTable(0);
        return message.endTable();
    }

    /** One record batch. The columns are those of the schema, and equally long. */
    public void write(List<ArrowColumn> columns) throws IOException {
        int rows = columns.getFirst().rows();
        List<ArrayEncoder.Encoded> arrays =
                columns.stream().map(ArrayEncoder::encode).toList();
        List<byte[]> buffers =
                arrays.stream().flatMap(array -> array.buffers().stream()).toList();
        long bodyLength =
                buffers.stream().mapToLong(buffer -> padded(buffer.length)).sum();

        // FlatBuffers builds a vector from its end.
        FlatBufferBuilder message = new FlatBufferBuilder();
        RecordBatch.startNodesVector(message, arrays.size());
        arrays.reversed().forEach(array -> FieldNode.createFieldNode(message, rows, array.nulls()));
        int nodes = message.endVector();
        RecordBatch.startBuffersVector(message, buffers.size());
        long offset = bodyLength;
        for (byte[] buffer : buffers.reversed()) {
            offset -= padded(buffer.length);
            Buffer.createBuffer(message, offset, buffer.length);
        }
        int header = RecordBatch.createRecordBatch(message, rows, nodes, message.endVector(), 0, 0);
        send(message, MessageHeader.RecordBatch, header, bodyLength);
        for (byte[] buffer : buffers) {
            writePadded(buffer);
        }
    }

    /** Marks the stream's end. */
    public void finish() throws IOException {
        out.write(prefix(0));
    }

    /** What a message of this length starts with. Left without its message, it makes every reader refuse the stream. */
    public static byte[] prefix(int length) {
        return ByteBuffer.allocate(ALIGNMENT)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(ArrowReader.CONTINUATION)
                .putInt(length)
                .array();
    }

    private void send(FlatBufferBuilder message, byte type, int header, long bodyLength) throws IOException {
        message.finish(Message.createMessage(message, MetadataVersion.V5, type, header, bodyLength, 0));
        byte[] bytes = message.sizedByteArray();
        out.write(prefix(padded(bytes.length)));
        writePadded(bytes);
    }

    private void writePadded(byte[] bytes) throws IOException {
        out.write(bytes);
        out.write(new byte[padded(bytes.length) - bytes.length]);
    }

    private static int padded(int length) {
        return Math.ceilDiv(length, ALIGNMENT) * ALIGNMENT;
    }
}
