package dev.coppice.service.api.predictions.oip;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.service.api.predictions.JsonRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads one tensor's elements in order. */
sealed interface Elements permits Elements.Text, Elements.Binary, TypedElements {
    static Elements of(Tensor tensor, byte[] body) throws IOException {
        return switch (tensor.encoding()) {
            case JSON -> new Text(tensor, JsonRows.FACTORY.createParser(body, tensor.offset(), tensor.length()));
            case BINARY ->
                new Binary(
                        tensor,
                        ByteBuffer.wrap(body, tensor.offset(), tensor.length()).order(ByteOrder.LITTLE_ENDIAN));
            case TYPED -> new TypedElements(tensor, body);
        };
    }

    /** Sets a cell of the batch's present row from the next element. */
    void next(BatchBuilder batch, Schema schema, int column) throws IOException;

    /** The next element of a tensor of FP32 or FP64, with NaN for null. */
    double nextNumber() throws IOException;

    /** Fails if elements are left. */
    void finish() throws IOException;

    /** Elements in a JSON list, flat or nested. */
    record Text(Tensor tensor, JsonParser parser) implements Elements {
        @Override
        public void next(BatchBuilder batch, Schema schema, int column) throws IOException {
            if (advance() == null) {
                throw tensor.mismatch();
            }
            if (tensor.datatype() == Datatype.FP32 && parser.currentToken().isNumeric()) {
                // As the same tensor would be in binary.
                batch.setDouble(column, parser.getFloatValue());
            } else {
                JsonRows.setCell(parser, batch, schema, column);
            }
        }

        @Override
        public double nextNumber() throws IOException {
            JsonToken token = advance();
            if (token == null || !(token.isNumeric() || token == JsonToken.VALUE_NULL)) {
                throw tensor.mismatch();
            }
            return token == JsonToken.VALUE_NULL ? Double.NaN : parser.getDoubleValue();
        }

        @Override
        public void finish() throws IOException {
            if (advance() != null) {
                throw tensor.mismatch();
            }
            parser.close();
        }

        private @Nullable JsonToken advance() throws IOException {
            JsonToken token = parser.nextToken();
            while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
                token = parser.nextToken();
            }
            return token;
        }
    }

    /** Little-endian elements. */
    record Binary(Tensor tensor, ByteBuffer bytes) implements Elements {
        @Override
        public void next(BatchBuilder batch, Schema schema, int column) {
            switch (tensor.datatype()) {
                case BOOL -> batch.setBoolean(column, bytes.get() != 0);
                case UINT8 -> batch.setLong(column, Byte.toUnsignedLong(bytes.get()));
                case UINT16 -> batch.setLong(column, Short.toUnsignedLong(bytes.getShort()));
                case UINT32 -> batch.setLong(column, Integer.toUnsignedLong(bytes.getInt()));
                case UINT64 -> batch.setText(column, Long.toUnsignedString(bytes.getLong()));
                case INT8 -> batch.setLong(column, bytes.get());
                case INT16 -> batch.setLong(column, bytes.getShort());
                case INT32 -> batch.setLong(column, bytes.getInt());
                case INT64 -> batch.setLong(column, bytes.getLong());
                case FP16 -> batch.setDouble(column, Float.float16ToFloat(bytes.getShort()));
                case FP32, FP64 -> batch.setDouble(column, nextNumber());
                case BYTES -> batch.setText(column, nextText(batch.rows() + 1));
            }
        }

        @Override
        public double nextNumber() {
            return tensor.datatype() == Datatype.FP32 ? bytes.getFloat() : bytes.getDouble();
        }

        private @Nullable String nextText(int row) {
            int length = bytes.remaining() < Integer.BYTES ? -1 : bytes.getInt();
            if (length < 0 || length > bytes.remaining()) {
                throw tensor.mismatch();
            }
            ByteBuffer element = bytes.slice(bytes.position(), length);
            bytes.position(bytes.position() + length);
            return tensor.text(element, row);
        }

        @Override
        public void finish() {
            if (bytes.hasRemaining()) {
                throw tensor.mismatch();
            }
        }
    }
}
