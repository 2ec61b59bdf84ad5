package dev.coppice.service.api.grpc;

import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.util.List;

/** Builds a protobuf message, a field at a time. A repeated field is written once for each element. */
public final class ProtoWriter {
    private final Buffer buffer = Buffer.buffer(64);

    public ProtoWriter integer(int field, long value) {
        varint(field << 3 | WIRETYPE_VARINT);
        varint(value);
        return this;
    }

    public ProtoWriter bool(int field, boolean value) {
        return integer(field, value ? 1 : 0);
    }

    /** Packs them. */
    public ProtoWriter integers(int field, List<? extends Number> values) {
        ProtoWriter packed = new ProtoWriter();
        values.forEach(value -> packed.varint(value.longValue()));
        return message(field, packed);
    }

    public ProtoWriter string(int field, String value) {
        return bytes(field, value.getBytes(UTF_8));
    }

    public ProtoWriter bytes(int field, byte[] value) {
        delimit(field, value.length).appendBytes(value);
        return this;
    }

    public ProtoWriter message(int field, ProtoWriter value) {
        delimit(field, value.buffer.length()).appendBuffer(value.buffer);
        return this;
    }

    public Buffer buffer() {
        return buffer;
    }

    private Buffer delimit(int field, int length) {
        varint(field << 3 | WIRETYPE_LENGTH_DELIMITED);
        varint(length);
        return buffer;
    }

    private void varint(long value) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            buffer.appendByte((byte) (rest | 0x80));
        }
        buffer.appendByte((byte) rest);
    }
}
