package dev.coppice.service.api.grpc;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.coppice.lib.error.CoppiceException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;

/**
 * Walks the fields of a protobuf message, and copies none of its bytes. Generated classes would make an object of each
 * element, for a message of tiny ones many times its size, which no budget could bound.
 */
public final class ProtoReader {
    /** Of a name or an id. */
    private static final int MAX_TEXT_BYTES = 8 << 10;

    private final byte[] bytes;
    private final int offset;
    private final int length;
    private final CodedInputStream in;
    private int tag;
    private boolean unread;

    public ProtoReader(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public ProtoReader(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        this.offset = offset;
        this.length = length;
        in = CodedInputStream.newInstance(bytes, offset, length);
    }

    /** Where this message starts in the array. */
    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    /** All of this message's bytes. */
    public ByteBuffer bytes() {
        return ByteBuffer.wrap(bytes, offset, length);
    }

    /** Moves to the next field, if there is one. A value that was not read is passed over. */
    public boolean next() {
        try {
            if (unread && !in.skipField(tag)) {
                throw malformed("a group ends that never began");
            }
            tag = in.readTag();
        } catch (IOException e) {
            throw malformed(e);
        }
        unread = tag != 0;
        return unread;
    }

    /** The present field's number. */
    public int field() {
        return WireFormat.getTagFieldNumber(tag);
    }

    /** Whether the present field has a length, as text, a message and packed numbers have. */
    public boolean isDelimited() {
        return WireFormat.getTagWireType(tag) == WIRETYPE_LENGTH_DELIMITED;
    }

    /** The present field, of any integer type or {@code bool}. */
    public long integer() {
        take(WIRETYPE_VARINT);
        return number(WIRETYPE_VARINT);
    }

    public String string() {
        take(WIRETYPE_LENGTH_DELIMITED);
        int start = in.getTotalBytesRead();
        try {
            String text = in.readStringRequireUtf8();
            if (in.getTotalBytesRead() - start > MAX_TEXT_BYTES) {
                throw invalidRequest("A name or an id is longer than " + MAX_TEXT_BYTES + " bytes.");
            }
            return text;
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    /** The present field, which is a message or {@code bytes}. */
    public ProtoReader message() {
        take(WIRETYPE_LENGTH_DELIMITED);
        try {
            int size = in.readRawVarint32();
            int start = offset + in.getTotalBytesRead();
            in.skipRawBytes(size);
            return new ProtoReader(bytes, start, size);
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    /** The bits of each number in the present field, which is repeated, and packed or not. */
    public PrimitiveIterator.OfLong numbers(int wireType) {
        if (!isDelimited()) {
            take(wireType);
            return LongStream.of(number(wireType)).iterator();
        }
        ProtoReader packed = message();
        return new PrimitiveIterator.OfLong() {
            @Override
            public boolean hasNext() {
                return packed.in.getTotalBytesRead() < packed.length;
            }

            @Override
            public long nextLong() {
                return packed.number(wireType);
            }
        };
    }

    private long number(int wireType) {
        try {
            return switch (wireType) {
                case WIRETYPE_FIXED32 -> in.readFixed32();
                case WIRETYPE_FIXED64 -> in.readFixed64();
                default -> in.readInt64();
            };
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    private void take(int wireType) {
        if (WireFormat.getTagWireType(tag) != wireType) {
            throw malformed("field " + field() + " is of another type");
        }
        unread = false;
    }

    private static CoppiceException malformed(IOException cause) {
        return malformed(String.valueOf(cause.getMessage()).replaceFirst("\\..*", ""));
    }

    private static CoppiceException malformed(String reason) {
        return invalidRequest("Cannot read the message as this method's request: " + reason + ".");
    }
}
