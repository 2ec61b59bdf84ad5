package dev.coppice.service.api.predictions.oip;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.service.api.grpc.ProtoReader;
import java.util.Locale;
import java.util.PrimitiveIterator;
import org.jspecify.annotations.Nullable;

/** The elements of an {@code InferTensorContents} message. */
final class TypedElements implements Elements {
    /** The lists of that message, in the order of their fields' numbers. */
    private enum ElementList {
        BOOL,
        INT,
        INT64,
        UINT,
        UINT64,
        FP32,
        FP64,
        BYTES;

        static ElementList of(Tensor tensor) {
            return switch (tensor.datatype()) {
                case BOOL -> BOOL;
                case INT8, INT16, INT32 -> INT;
                case INT64 -> INT64;
                case UINT8, UINT16, UINT32 -> UINT;
                case UINT64 -> UINT64;
                case FP32 -> FP32;
                case FP64 -> FP64;
                case BYTES -> BYTES;
                case FP16 ->
                    throw invalidRequest("Input '" + tensor.name() + "' is FP16, which needs raw_input_contents.");
            };
        }

        @SuppressWarnings("EnumOrdinal")
        int field() {
            return ordinal() + 1;
        }

        int wireType() {
            return this == FP32 ? WIRETYPE_FIXED32 : this == FP64 ? WIRETYPE_FIXED64 : WIRETYPE_VARINT;
        }
    }

    private final Tensor tensor;
    private final ElementList list;
    private final ProtoReader contents;
    private PrimitiveIterator.@Nullable OfLong numbers;

    TypedElements(Tensor tensor, byte[] body) {
        this.tensor = tensor;
        list = ElementList.of(tensor);
        contents = new ProtoReader(body, tensor.offset(), tensor.length());
    }

    /** The same tensor in binary, if it is one packed list of floats, whose bytes are those of a binary tensor. */
    static Tensor asBinary(Tensor tensor, byte[] body) {
        TypedElements elements = new TypedElements(tensor, body);
        if (elements.list.wireType() == WIRETYPE_VARINT || !elements.nextField() || !elements.contents.isDelimited()) {
            return tensor;
        }
        ProtoReader packed = elements.contents.message();
        return elements.contents.next() ? tensor : tensor.at(Tensor.Encoding.BINARY, packed.offset(), packed.length());
    }

    @Override
    public void next(BatchBuilder batch, Schema schema, int column) {
        switch (list) {
            case BOOL -> batch.setBoolean(column, nextBits() != 0);
            case INT -> batch.setLong(column, nextBits() << Integer.SIZE >> Integer.SIZE);
            case INT64 -> batch.setLong(column, nextBits());
            case UINT -> batch.setLong(column, Integer.toUnsignedLong((int) nextBits()));
            case UINT64 -> batch.setText(column, Long.toUnsignedString(nextBits()));
            case FP32, FP64 -> batch.setDouble(column, nextNumber());
            case BYTES -> {
                if (!nextField()) {
                    throw tensor.mismatch();
                }
                batch.setText(column, tensor.text(contents.message().bytes(), batch.rows() + 1));
            }
        }
    }

    @Override
    public double nextNumber() {
        return list == ElementList.FP32 ? Float.intBitsToFloat((int) nextBits()) : Double.longBitsToDouble(nextBits());
    }

    @Override
    public void finish() {
        if (list == ElementList.BYTES ? nextField() : numbersLeft() != null) {
            throw tensor.mismatch();
        }
    }

    private long nextBits() {
        PrimitiveIterator.OfLong left = numbersLeft();
        if (left == null) {
            throw tensor.mismatch();
        }
        return left.nextLong();
    }

    /** A list may come in any number of parts. */
    private PrimitiveIterator.@Nullable OfLong numbersLeft() {
        while (numbers == null || !numbers.hasNext()) {
            if (!nextField()) {
                return null;
            }
            numbers = contents.numbers(list.wireType());
        }
        return numbers;
    }

    private boolean nextField() {
        boolean found = contents.next();
        if (found && contents.field() != list.field()) {
            throw invalidRequest("Input '%s' is %s, so its elements belong in %s_contents alone."
                    .formatted(tensor.name(), tensor.datatype(), list.name().toLowerCase(Locale.ROOT)));
        }
        return found;
    }
}
