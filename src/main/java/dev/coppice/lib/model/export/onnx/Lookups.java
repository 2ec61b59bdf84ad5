package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.AttributeProto.AttributeType.INTS;
import static ai.onnx.proto.OnnxMl.AttributeProto.AttributeType.STRINGS;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import com.google.protobuf.ByteString;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.table.ColumnType;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Finds values among a list of keys, with {@code LabelEncoder}. */
final class Lookups {
    static final long ABSENT = -1;

    private Lookups() {}

    /** A value's index among keys in the form of literals, or {@link #ABSENT}. */
    static Tensor index(Tensor value, List<?> keys) {
        return encode(value, keys.size(), keys::get, 0, ABSENT);
    }

    /** As {@link #index}, for the text once it is lowered. It takes a pass over the rows for each key. */
    static Tensor indexOfLowered(Tensor text, List<?> keys) {
        Tensor index = text.graph().of(ABSENT);
        for (int i = 0; i < keys.size(); i++) {
            index = Texts.lowersTo(text, (String) keys.get(i))
                    .choose(text.graph().of((long) i), index);
        }
        return index;
    }

    /** The value of each row's range, by a binary search whose steps are written out. */
    static Tensor inRanges(Tensor value, Ranges ranges) {
        OnnxGraph graph = value.graph();
        Tensor bounds = ranges.ofDoubles() ? graph.doubles(ranges.doubleBounds()) : graph.longs(ranges.longBounds());
        int count = ranges.values().length - 1;
        Tensor passed = graph.of(0L);
        for (int step = Integer.highestOneBit(count); step > 0; step /= 2) {
            Tensor further = passed.plus(step);
            Tensor tried = further.below(count).choose(further, further.like(count));
            passed = bounds.at(tried.plus(-1)).atMost(value).choose(tried, passed);
        }
        return graph.longs(ranges.values()).at(passed);
    }

    /** The code of a value that is not missing. */
    static Tensor code(Tensor value, Vocabulary vocabulary) {
        if (vocabulary.size() == 0) {
            return value.graph().of(Vocabulary.OTHER);
        }
        IntFunction<Object> keys = index -> {
            if (vocabulary.isText()) {
                return vocabulary.text(index);
            }
            long bits = vocabulary.values().getAtIndex(JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN), index);
            return value.type() == DOUBLE ? (Object) Double.longBitsToDouble(bits) : (Object) bits;
        };
        return encode(value, vocabulary.size(), keys, Vocabulary.FIRST, Vocabulary.OTHER);
    }

    /** A table's column as a list, and then a missing value. */
    static Tensor values(OnnxGraph graph, TableColumn column, ColumnType type) {
        TensorProto.Builder list = TensorProto.newBuilder().addDims(column.rows() + 1L);
        for (int row = 0; row <= column.rows(); row++) {
            boolean missing = column.isMissing(row);
            switch (type) {
                case DOUBLE -> list.addDoubleData(missing ? Double.NaN : Double.longBitsToDouble(column.bits(row)));
                case STRING, UNSUPPORTED ->
                    list.addStringData(ByteString.copyFromUtf8(missing ? "" : column.text(row)));
                case BOOLEAN, INTEGER, TIMESTAMP -> list.addInt64Data(missing ? 0 : column.bits(row));
            }
        }
        return graph.constant(
                switch (type) {
                    case DOUBLE -> DOUBLE;
                    case STRING, UNSUPPORTED -> TensorProto.DataType.STRING;
                    case BOOLEAN, INTEGER, TIMESTAMP -> INT64;
                },
                list);
    }

    /** Whether each of the {@link #values} is missing. */
    static Tensor missing(OnnxGraph graph, TableColumn column) {
        TensorProto.Builder list = TensorProto.newBuilder().addDims(column.rows() + 1L);
        IntStream.rangeClosed(0, column.rows()).forEach(row -> list.addInt32Data(column.isMissing(row) ? 1 : 0));
        return graph.constant(TensorProto.DataType.BOOL, list);
    }

    private static Tensor encode(Tensor value, int count, IntFunction<?> keys, int first, long otherwise) {
        AttributeProto.Builder codes = Attributes.named("values_int64s", INTS);
        AttributeProto.Builder texts = Attributes.named("keys_strings", STRINGS);
        AttributeProto.Builder longs = Attributes.named("keys_int64s", INTS);
        TensorProto.Builder doubles =
                TensorProto.newBuilder().setDataType(DOUBLE.getNumber()).addDims(count);
        for (int i = 0; i < count; i++) {
            codes.addInts((long) first + i);
            Object key = keys.apply(i);
            switch (key) {
                case String text -> texts.addStrings(ByteString.copyFromUtf8(text));
                case Double number -> doubles.addDoubleData(number);
                default -> longs.addInts((Long) key);
            }
        }
        AttributeProto typed = switch (value.type()) {
            case STRING -> texts.build();
            case DOUBLE -> Attributes.of("keys_tensor", doubles.build());
            default -> longs.build();
        };
        return value.graph()
                .node(
                        "LabelEncoder",
                        INT64,
                        List.of(value),
                        typed,
                        codes.build(),
                        Attributes.of("default_int64", otherwise));
    }
}
