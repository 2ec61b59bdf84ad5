package dev.coppice.lib.arrow;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.arrow.ArrowType.TextLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.DictionaryEncoding;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.flatbuf.Union;
import org.apache.arrow.flatbuf.UnionMode;
import org.jspecify.annotations.Nullable;

/** A schema's columns, and where each lies among a record batch's nodes and buffers, which are listed depth first. */
final class SchemaLayout {
    /** By the number of each in the format. */
    static final List<TimeUnit> TIME_UNITS =
            List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);

    static final List<Integer> FLOAT_BITS = List.of(16, 32, 64);

    private static final int MAX_DEPTH = 64;
    private static final int MAX_FIELDS = 1 << 20;
    private static final int MAX_DECIMAL_SCALE = 128;
    private static final int FIELD_BYTES = 256;

    /** How many nodes, buffers and columns of views come before an array. Each of the last has further buffers. */
    record Position(int nodes, int buffers, int views) {
        static final Position FIRST = new Position(0, 0, 0);
    }

    record Encoding(long dictionary, ArrowType.Int indexType) {}

    /** {@code structs} are those that it lies in, whose nulls are its own too. */
    record Leaf(
            ArrowField field,
            Position position,
            List<Position> structs,
            @Nullable Encoding encoding) {}

    private final CheckedInput input;
    private final short version;
    private final List<Leaf> leaves = new ArrayList<>();
    private Position end = Position.FIRST;

    SchemaLayout(CheckedInput input, Schema schema, short version) {
        this.input = input;
        this.version = version;
        input.check(schema.endianness() == Endianness.Little, "it is big-endian");
        for (int i = 0; i < schema.fieldsLength(); i++) {
            add(schema.fields(i), "", List.of());
        }
    }

    List<Leaf> leaves() {
        return leaves;
    }

    /** What a whole record batch has. */
    Position end() {
        return end;
    }

    private void add(Field field, String prefix, List<Position> structs) {
        String name = prefix + requireNonNullElse(field.name(), "");
        input.reserve(2L * name.length());
        Position position = end;
        DictionaryEncoding dictionary = field.dictionary();
        if (dictionary == null && field.typeType() == Type.Struct_ && field.childrenLength() > 0) {
            advance(field, structs.size());
            List<Position> inner =
                    Stream.concat(structs.stream(), Stream.of(position)).toList();
            for (int i = 0; i < field.childrenLength(); i++) {
                add(field.children(i), name + ".", inner);
            }
        } else {
            passOver(field, structs.size());
            leaves.add(new Leaf(
                    new ArrowField(name, type(field)),
                    position,
                    structs,
                    dictionary == null ? null : encoding(dictionary)));
        }
    }

    private void passOver(Field field, int depth) {
        advance(field, depth);
        for (int i = 0; field.dictionary() == null && i < field.childrenLength(); i++) {
            passOver(field.children(i), depth + 1);
        }
    }

    /** Fields may share their children, so a few bytes can describe any number of them. */
    private void advance(Field field, int depth) {
        input.check(depth < MAX_DEPTH && end.nodes() < MAX_FIELDS, "its schema is too deep or too large");
        input.reserve(FIELD_BYTES);
        boolean encoded = field.dictionary() != null;
        boolean views = !encoded && (field.typeType() == Type.Utf8View || field.typeType() == Type.BinaryView);
        end = new Position(
                end.nodes() + 1, end.buffers() + (encoded ? 2 : buffers(field)), end.views() + (views ? 1 : 0));
    }

    private int buffers(Field field) {
        return switch (field.typeType()) {
            case Type.Null, Type.RunEndEncoded -> 0;
            case Type.Struct_, Type.FixedSizeList -> 1;
            case Type.Utf8, Type.LargeUtf8, Type.Binary, Type.LargeBinary, Type.ListView, Type.LargeListView -> 3;
            case Type.Union ->
                (((Union) input.required(field.type(new Union()))).mode() == UnionMode.Dense ? 2 : 1)
                        + (version < MetadataVersion.V5 ? 1 : 0);
            default -> 2;
        };
    }

    private Encoding encoding(DictionaryEncoding dictionary) {
        Int given = dictionary.indexType();
        if (!((given == null ? new ArrowType.Int(32, true) : integer(given)) instanceof ArrowType.Int index)) {
            throw input.invalid("a dictionary has indexes of " + given.bitWidth() + " bits");
        }
        return new Encoding(dictionary.id(), index);
    }

    private ArrowType type(Field field) {
        byte type = field.typeType();
        input.check(type > Type.NONE && type < Type.names.length, "a column has an unknown type");
        return switch (type) {
            case Type.Null -> new ArrowType.Null();
            case Type.Bool -> new ArrowType.Bool();
            case Type.Int -> integer((Int) input.required(field.type(new Int())));
            case Type.FloatingPoint ->
                new ArrowType.FloatingPoint(
                        FLOAT_BITS.get(((FloatingPoint) input.required(field.type(new FloatingPoint()))).precision()));
            case Type.Decimal -> decimal((Decimal) input.required(field.type(new Decimal())));
            case Type.Date ->
                new ArrowType.Date(
                        ((Date) input.required(field.type(new Date()))).unit() == DateUnit.DAY
                                ? TimeUnit.DAYS
                                : TimeUnit.MILLISECONDS);
            case Type.Timestamp -> timestamp((Timestamp) input.required(field.type(new Timestamp())));
            case Type.Utf8 -> new ArrowType.Text(TextLayout.OFFSETS);
            case Type.LargeUtf8 -> new ArrowType.Text(TextLayout.LARGE_OFFSETS);
            case Type.Utf8View -> new ArrowType.Text(TextLayout.VIEWS);
            default -> new ArrowType.Unsupported(Type.name(type).replace("_", ""));
        };
    }

    /** Polars writes its Int128, which the format lacks, with a decimal's bytes. */
    private static ArrowType integer(Int type) {
        return switch (type.bitWidth()) {
            case 8, 16, 32, 64 -> new ArrowType.Int(type.bitWidth(), type.isSigned());
            default ->
                type.bitWidth() == 128 && type.isSigned()
                        ? new ArrowType.Decimal(128, 38, 0)
                        : new ArrowType.Unsupported("Int" + type.bitWidth());
        };
    }

    private static ArrowType decimal(Decimal type) {
        return List.of(32, 64, 128, 256).contains(type.bitWidth()) && Math.abs((long) type.scale()) <= MAX_DECIMAL_SCALE
                ? new ArrowType.Decimal(type.bitWidth(), type.precision(), type.scale())
                : new ArrowType.Unsupported("Decimal%d of scale %d".formatted(type.bitWidth(), type.scale()));
    }

    private ArrowType timestamp(Timestamp type) {
        String zone = requireNonNullElse(type.timezone(), "");
        input.reserve(2L * zone.length());
        return new ArrowType.Timestamp(TIME_UNITS.get(type.unit()), zone.isEmpty() ? null : zone);
    }
}
