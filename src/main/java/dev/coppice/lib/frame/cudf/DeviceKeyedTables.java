package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Timeline;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Reads the tables of keyed steps on the device. Their columns stay there while they fit in the budget, and the rest are
 * sent again for each batch. The caller closes whatever it is given.
 */
final class DeviceKeyedTables implements AutoCloseable {
    /** cuDF reads a mask in blocks of this many bytes. */
    private static final int MASK_PADDING = 64;

    private final VocabularyStore store;
    private final DeviceBudget budget;
    private final Map<Object, Table> resident = new HashMap<>();
    private long residentBytes;

    DeviceKeyedTables(VocabularyStore store, DeviceBudget budget) {
        this.store = store;
        this.budget = budget;
    }

    /** {@link Op#GATHER}. */
    ColumnVector gather(TableColumn.Id id, ColumnVector rows) {
        if (id.rows() == 0 || rows.getNullCount() == rows.getRowCount()) {
            return Columns.constant(id.type(), null, (int) rows.getRowCount());
        }
        try (CloseableGroup owned = new CloseableGroup()) {
            Table table = owned.add(resident(id, () -> {
                try (ColumnVector column = upload(id)) {
                    return new Table(column);
                }
            }));
            // A map may hold no null, and a negative row would count from the end.
            ColumnVector map = owned.add(rows.replaceNulls(owned.add(Scalar.fromLong(id.rows()))));
            return owned.add(table.gather(owned.add(map.castTo(DType.INT32)), OutOfBoundsPolicy.NULLIFY))
                    .getColumn(0)
                    .incRefCount();
        }
    }

    /** {@link Op#SEARCH}. */
    ColumnVector search(Timeline.Id id, ColumnVector codes, ColumnVector times) {
        try (CloseableGroup owned = new CloseableGroup()) {
            ColumnVector before;
            if (id.times().rows() == 0) {
                // cuDF searches no empty table.
                before = owned.add(Columns.constant(ColumnType.INTEGER, 0L, (int) times.getRowCount()));
            } else {
                Table sorted = owned.add(resident(id, () -> {
                    try (ColumnVector keys =
                                    ColumnVector.fromLongs(store.timeline(id).codes());
                            ColumnVector rowTimes = upload(id.times())) {
                        return new Table(keys, rowTimes);
                    }
                }));
                Table wanted =
                        owned.add(new Table(codes, owned.add(times.replaceNulls(owned.add(Scalar.fromLong(0))))));
                before = owned.add(owned.add(sorted.lowerBound(new boolean[2], wanted, new boolean[2]))
                        .castTo(DType.INT64));
            }
            return Columns.where(owned.add(times.isNotNull()), before);
        }
    }

    private Table resident(Object id, Supplier<Table> upload) {
        Table table = resident.get(id);
        if (table == null) {
            table = upload.get();
            if (residentBytes + table.getDeviceMemorySize() > budget.vocabularies()) {
                return table;
            }
            residentBytes += table.getDeviceMemorySize();
            resident.put(id, table);
        }
        return Columns.share(table);
    }

    private ColumnVector upload(TableColumn.Id id) {
        TableColumn column = store.column(id);
        long missing = column.missingRows();
        boolean truths = id.type() == ColumnType.BOOLEAN;
        // The host's column closes the buffers.
        try (HostColumnVector host = new HostColumnVector(
                        truths ? DType.INT64 : Columns.type(id.type()),
                        id.rows(),
                        Optional.of(missing),
                        DeviceVocabularies.copy(column.values()),
                        missing == 0 ? null : mask(column),
                        id.type() == ColumnType.STRING ? DeviceVocabularies.copy(column.offsets()) : null);
                ColumnVector device = host.copyToDevice()) {
            return truths ? device.castTo(DType.BOOL8) : device.incRefCount();
        }
    }

    private static HostMemoryBuffer mask(TableColumn column) {
        HostMemoryBuffer buffer =
                HostMemoryBuffer.allocate(Math.ceilDiv(column.mask().byteSize(), MASK_PADDING) * MASK_PADDING, false);
        MemorySegment.ofBuffer(buffer.asByteBuffer()).fill((byte) 0).copyFrom(column.mask());
        return buffer;
    }

    @Override
    public void close() {
        resident.values().forEach(Table::close);
        resident.clear();
    }
}
