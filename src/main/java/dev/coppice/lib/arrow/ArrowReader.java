package dev.coppice.lib.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.arrow.SchemaLayout.Leaf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads an Arrow IPC stream or file, a record batch at a time. Moving to a batch reads only its header, and a column is
 * decoded when it is asked for. Damaged data is an {@code INVALID_DATA} error. For one thread at a time.
 */
public final class ArrowReader {
    /** Starts each message, before its length. */
    static final int CONTINUATION = -1;

    private static final int PREFIX_BYTES = 8;
    private static final byte[] MAGIC = "ARROW1".getBytes(US_ASCII);

    private final CheckedInput input;
    private final Map<Long, Dictionary> dictionaries = new HashMap<>();

    /** Null for a stream. A file's messages are found through it, since Polars writes dictionaries after their batches. */
    private final @Nullable Footer footer;

    private final SchemaLayout layout;
    private long position;
    private int blocksRead;
    private int batchesSkipped;
    private @Nullable RecordBuffers batch;

    /**
     * @param name what messages call the source, after "Cannot read"
     * @param memory is told the bytes of each allocation before it is made, and refuses one by throwing. Without a limit
     *     there, a few bytes can ask for any amount.
     */
    public ArrowReader(ArrowSource source, String name, LongConsumer memory) {
        input = new CheckedInput(source, name, memory);
        byte[] start = new byte[(int) Math.min(PREFIX_BYTES, source.size())];
        input.read(0, start.length).get(start);
        input.check(isArrow(start), "it does not start as an Arrow IPC stream or file does");
        footer = isFile(start) ? readFooter() : null;
        layout = input.decoding(this::readSchema);
    }

    /** Whether a file that starts with these bytes is an IPC stream or file. */
    public static boolean isArrow(byte[] start) {
        return isFile(start)
                || (start.length >= PREFIX_BYTES && ByteBuffer.wrap(start).getInt() == CONTINUATION);
    }

    private static boolean isFile(byte[] start) {
        return start.length >= PREFIX_BYTES
                && Arrays.equals(start, 0, PREFIX_BYTES, Arrays.copyOf(MAGIC, PREFIX_BYTES), 0, PREFIX_BYTES);
    }

    private Footer readFooter() {
        long end = input.source().size() - Integer.BYTES - MAGIC.length;
        ByteBuffer tail = input.read(end, Integer.BYTES + MAGIC.length);
        input.check(tail.slice(Integer.BYTES, MAGIC.length).equals(ByteBuffer.wrap(MAGIC)), "it is cut short");
        ByteBuffer bytes = metadata(end - tail.getInt(0), tail.getInt(0));
        return input.decoding(() -> Footer.getRootAsFooter(bytes));
    }

    private ByteBuffer metadata(long offset, int length) {
        input.checkRange(offset, length);
        input.reserve(length);
        return input.read(offset, length);
    }

    private SchemaLayout readSchema() {
        if (footer != null) {
            return new SchemaLayout(input, input.required(footer.schema()), footer.version());
        }
        Message first = nextMessage();
        if (first == null || first.headerType() != MessageHeader.Schema) {
            throw input.invalid("it does not start with a schema");
        }
        return new SchemaLayout(input, (Schema) input.required(first.header(new Schema())), first.version());
    }

    public List<ArrowField> fields() {
        return layout.leaves().stream().map(Leaf::field).toList();
    }

    /** Moves to the next record batch, which may have no rows. False at the end. */
    public boolean next() {
        batch = input.decoding(this::nextBatch).orElse(null);
        return batch != null;
    }

    /** Passes over so many batches of a file without reading them, and gives that count. A stream has no index, and gives 0. */
    public int skipIndexed(int batches) {
        int skipped = footer == null ? 0 : batches;
        batchesSkipped += skipped;
        return skipped;
    }

    private Optional<RecordBuffers> nextBatch() {
        for (Message message = nextMessage(); message != null; message = nextMessage()) {
            if (message.headerType() == MessageHeader.RecordBatch) {
                RecordBuffers found = buffers(message, (RecordBatch) message.header(new RecordBatch()));
                found.checkEndsAt(layout.end());
                return Optional.of(found);
            }
            input.check(
                    message.headerType() == MessageHeader.DictionaryBatch,
                    "a message is neither a batch nor a dictionary");
            DictionaryBatch entries = (DictionaryBatch) input.required(message.header(new DictionaryBatch()));
            if (!entries.isDelta()) {
                dictionaries.remove(entries.id());
            }
            dictionary(entries.id()).append(buffers(message, entries.data()));
        }
        return Optional.empty();
    }

    private RecordBuffers buffers(Message message, @Nullable RecordBatch header) {
        return new RecordBuffers(input, input.required(header), position - message.bodyLength(), message.bodyLength());
    }

    private Dictionary dictionary(long id) {
        return dictionaries.computeIfAbsent(id, _ -> new Dictionary(input));
    }

    /** Leaves the position after the message's body. */
    private @Nullable Message nextMessage() {
        if (footer != null) {
            int record = blocksRead - footer.dictionariesLength();
            record += record < 0 ? 0 : batchesSkipped;
            if (record >= footer.recordBatchesLength()) {
                return null;
            }
            position = input.required(record < 0 ? footer.dictionaries(blocksRead) : footer.recordBatches(record))
                    .offset();
            blocksRead++;
        } else if (position == input.source().size()) {
            // The format lets a writer end a stream by closing it.
            return null;
        }
        ByteBuffer prefix = input.read(position, PREFIX_BYTES);
        input.check(prefix.getInt(0) == CONTINUATION, "it is damaged");
        int length = prefix.getInt(Integer.BYTES);
        position += PREFIX_BYTES;
        if (length == 0) {
            input.check(
                    footer == null && position == input.source().size(),
                    "more follows the end of its stream. Write all of the batches as one");
            return null;
        }
        Message message = Message.getRootAsMessage(metadata(position, length));
        input.check(message.version() >= MetadataVersion.V4, "it was written before Arrow 0.8");
        input.checkRange(position + length, message.bodyLength());
        position += length + message.bodyLength();
        return message;
    }

    /** The present batch's. */
    public int rows() {
        return requireNonNull(batch).rows();
    }

    /** The present batch's values of one of the {@link #fields}. */
    public ArrowColumn column(int index) {
        RecordBuffers buffers = requireNonNull(batch);
        Leaf leaf = layout.leaves().get(index);
        ArrowField field = leaf.field();
        if (field.type() instanceof ArrowType.Unsupported(String type)) {
            throw input.invalid("column '%s' has the type %s. Cast it to a number, a string or a timestamp"
                    .formatted(field.name(), type));
        }
        SchemaLayout.Encoding encoding = leaf.encoding();
        ArrowField stored = encoding == null ? field : new ArrowField(field.name(), encoding.indexType());
        return input.decoding(() -> {
            ArrowColumn column = ArrayDecoder.decode(input, buffers, stored, leaf.position(), leaf.structs());
            return encoding == null ? column : dictionary(encoding.dictionary()).lookUp(field, column);
        });
    }
}
