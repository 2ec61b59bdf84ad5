package dev.coppice.lib.frame.cudf;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks values up in vocabularies, a slice of each at a time. Slices stay on the device while they fit in the budget,
 * and the rest are sent again for each batch.
 */
final class DeviceVocabularies implements AutoCloseable {
    /** What an entry takes on the device beside its own bytes: its offset, and its slots in cuDF's hash table. */
    private static final long ENTRY_BYTES = 24;

    private record Slice(Statistic.Codes codes, int first) {}

    private final VocabularyStore store;
    private final DeviceBudget budget;
    private final Map<Slice, Table> resident = new HashMap<>();
    private final DeviceKeyedTables tables;
    private long residentBytes;

    DeviceVocabularies(VocabularyStore store, DeviceBudget budget) {
        this.store = store;
        this.budget = budget;
        tables = new DeviceKeyedTables(store, budget);
    }

    /** The tables that the codes lead to, which are closed with this. */
    DeviceKeyedTables tables() {
        return tables;
    }

    /** The caller closes the codes. */
    ColumnVector code(Statistic.Codes codes, ColumnVector values) {
        Vocabulary vocabulary = store.get(codes);
        long entryBytes = ENTRY_BYTES + vocabulary.values().byteSize() / Math.max(1, vocabulary.size());
        int most = Math.clamp(budget.chunk() / entryBytes, 1, Vocabulary.MAX_SIZE);
        ColumnVector result = reserved(values);
        try {
            for (int first = 0; first < vocabulary.size(); first += most) {
                try (CloseableGroup owned = new CloseableGroup()) {
                    Table keys = owned.add(
                            keys(new Slice(codes, first), vocabulary, Math.min(most, vocabulary.size() - first)));
                    ColumnView positions = Lookups.positions(values, keys, owned);
                    ColumnVector found = owned.add(positions.greaterOrEqualTo(owned.add(Scalar.fromInt(0))));
                    Scalar base = owned.add(Scalar.fromLong(first + (long) Vocabulary.FIRST));
                    ColumnVector next = found.ifElse(owned.add(positions.add(base, DType.INT64)), result);
                    owned.add(result);
                    result = next;
                }
            }
            return result;
        } catch (RuntimeException | Error e) {
            result.close();
            throw e;
        }
    }

    private static ColumnVector reserved(ColumnVector values) {
        try (ColumnVector isMissing = values.isNull();
                Scalar missing = Scalar.fromLong(Vocabulary.MISSING);
                Scalar other = Scalar.fromLong(Vocabulary.OTHER)) {
            return isMissing.ifElse(missing, other);
        }
    }

    private Table keys(Slice slice, Vocabulary vocabulary, int count) {
        Table keys = resident.get(slice);
        if (keys == null) {
            try (ColumnVector column = upload(slice, vocabulary, count)) {
                keys = new Table(column);
            }
            if (residentBytes + keys.getDeviceMemorySize() > budget.vocabularies()) {
                return keys;
            }
            residentBytes += keys.getDeviceMemorySize();
            resident.put(slice, keys);
        }
        return Columns.share(keys);
    }

    private static ColumnVector upload(Slice slice, Vocabulary vocabulary, int count) {
        if (!vocabulary.isText()) {
            DType type = slice.codes.type() == ColumnType.DOUBLE ? DType.FLOAT64 : DType.INT64;
            MemorySegment numbers =
                    vocabulary.values().asSlice((long) slice.first * Long.BYTES, (long) count * Long.BYTES);
            return upload(type, count, copy(numbers), null);
        }
        MemorySegment stored =
                vocabulary.offsets().asSlice((long) slice.first * Integer.BYTES, (count + 1L) * Integer.BYTES);
        int[] offsets = stored.toArray(JAVA_INT_UNALIGNED);
        int start = offsets[0];
        Arrays.setAll(offsets, i -> offsets[i] - start);
        return upload(
                DType.STRING,
                count,
                copy(vocabulary.values().asSlice(start, offsets[count])),
                copy(MemorySegment.ofArray(offsets)));
    }

    /** Closes the buffers. */
    private static ColumnVector upload(
            DType type, int count, HostMemoryBuffer data, @Nullable HostMemoryBuffer offsets) {
        try (HostColumnVector host = new HostColumnVector(type, count, Optional.of(0L), data, null, offsets)) {
            return host.copyToDevice();
        }
    }

    /** Copies the bytes. The buffer is never empty, because cuDF takes an empty one for none. */
    static HostMemoryBuffer copy(MemorySegment bytes) {
        HostMemoryBuffer buffer = HostMemoryBuffer.allocate(Math.max(1, bytes.byteSize()), false);
        MemorySegment.ofBuffer(buffer.asByteBuffer()).copyFrom(bytes);
        return buffer;
    }

    @Override
    public void close() {
        resident.values().forEach(Table::close);
        resident.clear();
        tables.close();
    }
}
