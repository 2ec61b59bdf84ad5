package dev.coppice.service.api.predictions.oip;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.table.ColumnType;
import java.util.List;

/** The protocol's element types, in the order in which Triton's model configuration numbers them. */
enum Datatype {
    BOOL(1),
    UINT8(1),
    UINT16(2),
    UINT32(4),
    UINT64(8),
    INT8(1),
    INT16(2),
    INT32(4),
    INT64(8),
    FP16(2),
    FP32(4),
    FP64(8),
    /** Each element is a 4-byte length and then its bytes, so this is only its least size. */
    BYTES(4);

    private static final List<Datatype> ALL = List.of(values());
    private static final List<String> NAMES = ALL.stream().map(Datatype::name).toList();

    private final int bytes;

    Datatype(int bytes) {
        this.bytes = bytes;
    }

    int bytes() {
        return bytes;
    }

    /** Its name in Triton's model configuration. */
    String configName() {
        return this == BYTES ? "TYPE_STRING" : "TYPE_" + name();
    }

    /** The number that Triton's model configuration gives such a name. */
    static int configNumber(String configName) {
        return ALL.stream().map(Datatype::configName).toList().indexOf(configName) + 1;
    }

    static Datatype named(String name, String input) {
        if (!NAMES.contains(name)) {
            throw invalidRequest(
                    "Unknown datatype '" + name + "' of input '" + input + "'. " + Suggestions.hint(name, NAMES));
        }
        return valueOf(name);
    }

    static Datatype of(Precision precision) {
        return precision == Precision.FLOAT32 ? FP32 : FP64;
    }

    static Datatype of(ColumnType type) {
        return switch (type) {
            case BOOLEAN -> BOOL;
            case INTEGER -> INT64;
            case DOUBLE -> FP64;
            case STRING, TIMESTAMP, UNSUPPORTED -> BYTES;
        };
    }
}
