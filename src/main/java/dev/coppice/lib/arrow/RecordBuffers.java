package dev.coppice.lib.arrow;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.coppice.lib.arrow.SchemaLayout.Position;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.jspecify.annotations.Nullable;

/** The buffers of one record batch, each of which is fetched and unpacked when it is asked for. */
final class RecordBuffers {
    /** In place of a compressed buffer's length, where compression would have gained nothing. */
    private static final long NOT_COMPRESSED = -1;

    private final CheckedInput input;
    private final RecordBatch batch;
    private final long bodyStart;
    private final long bodyLength;

    /** For each column of views, and for the end, the data buffers of those before it. */
    private final int[] dataBuffersBefore;

    RecordBuffers(CheckedInput input, RecordBatch batch, long bodyStart, long bodyLength) {
        this.input = input;
        this.batch = batch;
        this.bodyStart = bodyStart;
        this.bodyLength = bodyLength;
        input.check(
                batch.length() >= 0 && batch.length() < Integer.MAX_VALUE - 8,
                "a batch has an impossible number of rows");
        int views = batch.variadicBufferCountsLength();
        input.check(views >= 0 && views <= batch.getByteBuffer().limit() / Long.BYTES, "a message is damaged");
        dataBuffersBefore = new int[views + 1];
        for (int i = 0; i < views; i++) {
            long count = batch.variadicBufferCounts(i);
            input.check(
                    count >= 0 && count <= (long) batch.buffersLength() - dataBuffersBefore[i], "a message is damaged");
            dataBuffersBefore[i + 1] = dataBuffersBefore[i] + (int) count;
        }
    }

    int rows() {
        return (int) batch.length();
    }

    /** Refuses a batch that has other nodes or buffers than its schema says. */
    void checkEndsAt(Position end) {
        input.check(
                batch.nodesLength() == end.nodes()
                        && dataBuffersBefore.length - 1 == end.views()
                        && batch.buffersLength() == end.buffers() + dataBuffersBefore[end.views()],
                "a batch does not match the schema");
    }

    /** A bit for each row of an array, set where it has a value. Null if all rows have one. */
    @Nullable
    ByteBuffer validity(Position array) {
        input.check(array.nodes() < batch.nodesLength(), "a batch does not match the schema");
        FieldNode node = batch.nodes(array.nodes());
        input.check(node.length() == rows(), "a column has another length than its batch");
        return node.nullCount() == 0 ? null : buffer(array, 0, Math.ceilDiv(rows(), Byte.SIZE));
    }

    int dataBuffers(Position views) {
        return dataBuffersBefore[views.views() + 1] - dataBuffersBefore[views.views()];
    }

    /** One of an array's buffers, which must have at least so many bytes. */
    ByteBuffer buffer(Position array, int index, long leastBytes) {
        int place = array.buffers() + dataBuffersBefore[array.views()] + index;
        input.check(place < batch.buffersLength(), "a batch does not match the schema");
        Buffer range = batch.buffers(place);
        input.check(
                range.offset() >= 0 && range.length() >= 0 && range.length() <= bodyLength - range.offset(),
                "a buffer lies outside its batch");
        ByteBuffer stored = input.read(bodyStart + range.offset(), range.length());
        BodyCompression compression = batch.compression();
        ByteBuffer bytes = compression == null || stored.limit() == 0 ? stored : unpack(stored, compression.codec());
        input.check(bytes.limit() >= leastBytes, "a buffer is too short for its rows");
        return bytes.order(ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer unpack(ByteBuffer stored, byte codec) {
        long length = stored.getLong(0);
        if (length == NOT_COMPRESSED) {
            return stored.slice(Long.BYTES, stored.limit() - Long.BYTES);
        }
        input.check(length >= 0 && length < Integer.MAX_VALUE - 8, "a compressed buffer has an impossible length");
        input.reserve(stored.limit() + length);
        byte[] packed = new byte[stored.limit() - Long.BYTES];
        stored.get(Long.BYTES, packed);
        byte[] bytes = new byte[(int) length];
        input.check(length == 0 || unpack(packed, codec, bytes) == length, "a compressed buffer is damaged");
        return ByteBuffer.wrap(bytes);
    }

    /** How many bytes it gave, or -1. */
    private long unpack(byte[] packed, byte codec, byte[] bytes) {
        try {
            if (codec == CompressionType.ZSTD) {
                return Zstd.decompress(bytes, packed);
            }
            input.check(codec == CompressionType.LZ4_FRAME, "it is compressed with neither LZ4 nor zstd");
            // pyarrow's blocks refer to earlier ones, which lz4-java cannot follow.
            try (InputStream in = new FramedLZ4CompressorInputStream(new ByteArrayInputStream(packed))) {
                int count = in.readNBytes(bytes, 0, bytes.length);
                return in.read() < 0 ? count : -1;
            }
        } catch (IOException | ZstdException _) {
            return -1;
        }
    }
}
