package dev.coppice.service.api.predictions.oip;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.error.CoppiceException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An input, whose elements are still in the body.
 *
 * @param offset where they start in the body
 * @param length how many bytes of the body they may take
 */
record Tensor(String name, List<Long> shape, Datatype datatype, Encoding encoding, int offset, int length) {
    static final int MAX_DIMENSIONS = 2;

    /** How the elements are written. */
    enum Encoding {
        /** In a list, flat or nested. */
        JSON,
        /** As little-endian bytes. */
        BINARY,
        /** In gRPC's {@code InferTensorContents}. */
        TYPED
    }

    Tensor {
        boolean fits = !shape.isEmpty() && shape.size() <= MAX_DIMENSIONS;
        for (long size : shape) {
            fits &= size >= 0 && size <= Integer.MAX_VALUE;
        }
        if (!fits) {
            throw invalidRequest("The shape of input '" + name + "' must be [rows] or [rows, columns].");
        }
    }

    /** The same input, with its elements elsewhere. */
    Tensor at(Encoding newEncoding, int newOffset, int newLength) {
        return new Tensor(name, shape, datatype, newEncoding, newOffset, newLength);
    }

    boolean binary() {
        return encoding == Encoding.BINARY;
    }

    /** The product of the shape, which cannot be more than the bytes that hold the elements. */
    int elements() {
        long count = shape.getFirst() * (shape.size() == 1 ? 1 : shape.getLast());
        double needed = binary() ? (double) count * datatype.bytes() : (double) count;
        if (needed > length || (binary() && datatype != Datatype.BYTES && needed != length)) {
            throw mismatch();
        }
        return (int) count;
    }

    /** An element of BYTES. Only JSON can hold null, so elsewhere an empty element is missing. */
    @Nullable
    String text(ByteBuffer element, int row) {
        try {
            return element.hasRemaining() ? UTF_8.newDecoder().decode(element).toString() : null;
        } catch (CharacterCodingException e) {
            throw invalidRequest("Cannot read row " + row + " of input '" + name + "': it is not UTF-8.");
        }
    }

    CoppiceException mismatch() {
        return invalidRequest(
                "The data of input '%s' does not match its shape %s and datatype %s.".formatted(name, shape, datatype));
    }
}
