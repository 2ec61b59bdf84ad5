package dev.coppice.lib.frame.cudf;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Our types as cuDF holds them, and copies to and from the host. The caller closes whatever it is given. */
final class Columns {
    private static final int HOST_BATCH_ROWS = 1 << 16;

    private Columns() {}

    static DType type(ColumnType type) {
        return switch (type) {
            case BOOLEAN -> DType.BOOL8;
            case INTEGER, TIMESTAMP -> DType.INT64;
            case DOUBLE -> DType.FLOAT64;
            case STRING, UNSUPPORTED -> DType.STRING;
        };
    }

    /** The value is in the form of a literal. */
    static Scalar scalar(ColumnType type, @Nullable Object value) {
        return switch (value) {
            case null -> Scalar.fromNull(type(type));
            case Long truth when type == ColumnType.BOOLEAN -> Scalar.fromBool(truth != 0);
            case Long whole -> Scalar.fromLong(whole);
            case Double number -> Scalar.fromDouble(number);
            default -> Scalar.fromString(value.toString());
        };
    }

    static ColumnVector constant(ColumnType type, @Nullable Object value, int rows) {
        try (Scalar scalar = scalar(type, value)) {
            return ColumnVector.fromScalar(scalar, rows);
        }
    }

    /** A folder's value, in the form of {@link dev.coppice.lib.dataset.DataFile#partition}, in every row. */
    static ColumnVector folderValue(ColumnType type, @Nullable String text, int rows) {
        Object value = text == null
                ? null
                : switch (type) {
                    case BOOLEAN -> Boolean.parseBoolean(text) ? 1L : 0L;
                    case INTEGER, TIMESTAMP -> Long.parseLong(text);
                    case DOUBLE -> {
                        double number = Cells.parseDouble(text);
                        yield Double.isNaN(number) ? null : number;
                    }
                    case STRING, UNSUPPORTED -> text;
                };
        return constant(type, value, rows);
    }

    /** A column that shares the buffers. Only strings have {@code offsets}. */
    static ColumnVector wrap(
            ColumnType type,
            int rows,
            int missing,
            DeviceMemoryBuffer data,
            DeviceMemoryBuffer mask,
            @Nullable DeviceMemoryBuffer offsets) {
        DeviceMemoryBuffer validity = missing == 0 ? null : mask;
        Stream.of(data, validity, offsets).filter(Objects::nonNull).forEach(DeviceMemoryBuffer::incRefCount);
        return new ColumnVector(type(type), rows, Optional.of((long) missing), data, validity, offsets);
    }

    static ColumnVector sequence(long first, int rows) {
        try (Scalar start = Scalar.fromLong(first)) {
            return ColumnVector.sequence(start, rows);
        }
    }

    /** The values where {@code condition} is true, and else null. */
    static ColumnVector where(ColumnView condition, ColumnView values) {
        try (Scalar missing = Scalar.fromNull(values.getType())) {
            return condition.ifElse(values, missing);
        }
    }

    static ColumnVector upload(Values values, ColumnType type, int rows) {
        try (CloseableGroup owned = new CloseableGroup()) {
            return switch (values) {
                case Values.Doubles doubles ->
                    owned.add(ColumnVector.fromDoubles(Arrays.copyOf(doubles.values(), rows)))
                            .nansToNulls();
                case Values.Strings strings -> ColumnVector.fromStrings(Arrays.copyOf(strings.values(), rows));
                case Values.Longs longs -> {
                    ColumnVector all = owned.add(ColumnVector.fromLongs(Arrays.copyOf(longs.values(), rows)));
                    ColumnVector missing = owned.add(ColumnVector.fromBooleans(Arrays.copyOf(longs.missing(), rows)));
                    yield where(owned.add(missing.not()), owned.add(all.castTo(type(type))));
                }
            };
        }
    }

    static Values download(ColumnView column, ColumnType type) {
        if (column.getNullCount() == column.getRowCount()) {
            return Values.missing(type, (int) column.getRowCount());
        }
        try (HostColumnVector host = column.copyToHost()) {
            return values(host, type);
        }
    }

    /** Gives {@code more} the rows in batches. It is false if that has said so. */
    static boolean download(Table rows, Schema schema, Predicate<Batch> more) {
        for (int from = 0; from < rows.getRowCount(); from += HOST_BATCH_ROWS) {
            try (Table some = slice(rows, from, HOST_BATCH_ROWS)) {
                List<Values> values = IntStream.range(0, schema.columns().size())
                        .mapToObj(i -> download(
                                some.getColumn(i), schema.columns().get(i).type()))
                        .toList();
                if (!more.test(new Batch(schema, values, (int) some.getRowCount()))) {
                    return false;
                }
            }
        }
        return true;
    }

    static Values values(HostColumnVector host, ColumnType type) {
        int rows = (int) host.getRowCount();
        if (rows > 0 && !host.hasNulls() && host.getType().getSizeInBytes() == Long.BYTES) {
            MemorySegment data = MemorySegment.ofBuffer(host.getData().asByteBuffer(0, rows * Long.BYTES));
            return type == ColumnType.DOUBLE
                    ? new Values.Doubles(data.toArray(JAVA_DOUBLE_UNALIGNED))
                    : new Values.Longs(data.toArray(JAVA_LONG_UNALIGNED), new boolean[rows]);
        }
        Values values = Values.missing(type, rows);
        for (int row = 0; row < rows; row++) {
            if (!host.isNull(row)) {
                switch (values) {
                    case Values.Doubles doubles -> doubles.values()[row] = host.getDouble(row);
                    case Values.Strings strings -> strings.values()[row] = host.getJavaString(row);
                    case Values.Longs longs -> {
                        longs.values()[row] =
                                type != ColumnType.BOOLEAN ? host.getLong(row) : host.getBoolean(row) ? 1 : 0;
                        longs.missing()[row] = false;
                    }
                }
            }
        }
        return values;
    }

    static Table table(List<ColumnVector> columns) {
        return new Table(columns.toArray(ColumnVector[]::new));
    }

    /** Another table of the same columns. */
    static Table share(Table table) {
        return table(of(table));
    }

    static Table pick(Table table, List<Integer> columns) {
        return table(columns.stream().map(table::getColumn).toList());
    }

    static int[] indices(List<Integer> columns) {
        return columns.stream().mapToInt(Integer::intValue).toArray();
    }

    /** The sum of a column of whole numbers or booleans, or 0 if all are null. */
    static long sum(ColumnView column) {
        try (Scalar sum = column.sum(DType.INT64)) {
            return sum.isValid() ? sum.getLong() : 0;
        }
    }

    /** How many rows to take at a time, so as to cut the table into equal pieces of at most about so many bytes. */
    static int rowsIn(Table table, long bytes) {
        long pieces = Math.max(1, Math.ceilDiv(table.getDeviceMemorySize(), bytes));
        return (int) Math.max(1, Math.ceilDiv(table.getRowCount(), pieces));
    }

    /** The table's own columns, which are not to be closed. */
    static List<ColumnVector> of(Table table) {
        return IntStream.range(0, table.getNumberOfColumns())
                .mapToObj(table::getColumn)
                .toList();
    }

    /** The rows from {@code from}, at most {@code most} of them. */
    static Table slice(Table table, int from, int most) {
        int to = (int) Math.min(table.getRowCount(), (long) from + most);
        if (to - from == table.getRowCount()) {
            return share(table);
        }
        try (CloseableGroup owned = new CloseableGroup()) {
            return table(of(table).stream()
                    .map(column -> owned.add(column.subVector(from, to)))
                    .toList());
        }
    }
}
