package dev.coppice.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.frame.Blocks;
import dev.coppice.frame.FrameSettings;
import dev.coppice.frame.HostBlocks;
import dev.coppice.frame.PreparedRows;
import dev.coppice.frame.RowCounts;
import dev.coppice.spec.BadRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Sorts computed tables into training and validation rows, turning columns into rows as it goes. */
final class DeviceRows implements PreparedRows {
    private final int width;
    private final DeviceBlocks train;
    private final DeviceBlocks validation;
    private long read;
    private long kept;
    private BadRows badRows = BadRows.NONE;

    DeviceRows(int width, long expectedRows, FrameSettings settings, DeviceBudget budget) {
        this.width = width;
        AtomicLong onDevice = new AtomicLong(budget.blocks());
        AtomicLong onHost = new AtomicLong(settings.memoryBytes() / 2);
        Path scratch = Path.of(settings.scratchDir());
        train = new DeviceBlocks(width, onDevice, new HostBlocks(width, expectedRows, onHost, scratch));
        validation = new DeviceBlocks(width, onDevice, new HostBlocks(width, expectedRows, onHost, scratch));
    }

    /** The table holds the features, the label, whether the row is held out, and whether it is kept. */
    void add(Table results) {
        try (Owned owned = new Owned()) {
            Scalar notANumber = owned.add(Scalar.fromFloat(Float.NaN));
            List<ColumnVector> floats = new ArrayList<>();
            for (int i = 0; i <= width; i++) {
                try (ColumnVector rounded = results.getColumn(i).castTo(DType.FLOAT32)) {
                    floats.add(
                            owned.add(rounded.hasNulls() ? rounded.replaceNulls(notANumber) : rounded.incRefCount()));
                }
            }
            Table examples = owned.add(Columns.table(floats));
            ColumnVector heldOut = results.getColumn(width + 1);
            ColumnVector passes = results.getColumn(width + 2);
            ColumnVector usable =
                    owned.add(passes.and(owned.add(results.getColumn(width).isNotNull())));
            append(examples, owned.add(usable.and(owned.add(heldOut.not()))), train);
            append(examples, owned.add(usable.and(heldOut)), validation);
            Scalar passed = owned.add(passes.sum(DType.INT64));
            kept += passed.isValid() ? passed.getLong() : 0;
            read += results.getRowCount();
        }
    }

    private void append(Table examples, ColumnVector wanted, DeviceBlocks blocks) {
        try (Owned owned = new Owned()) {
            List<ColumnVector> columns = Columns.of(owned.add(examples.filter(wanted)));
            if (columns.getLast().getRowCount() > 0) {
                ColumnVector rows = width == 1
                        ? columns.getFirst()
                        : owned.add(owned.add(Columns.table(columns.subList(0, width)))
                                .interleaveColumns());
                Scalar least = owned.add(Scalar.fromFloat(-Float.MAX_VALUE));
                Scalar most = owned.add(Scalar.fromFloat(Float.MAX_VALUE));
                blocks.append(owned.add(rows.clamp(least, most)), columns.getLast());
            }
        }
    }

    void finish(BadRows skipped) {
        badRows = skipped;
        train.finish();
        validation.finish();
    }

    @Override
    public RowCounts counts() {
        return new RowCounts(
                read, kept, train.rows(), validation.rows(), kept - train.rows() - validation.rows(), badRows);
    }

    @Override
    public Blocks train() {
        return train;
    }

    @Override
    public Blocks validation() {
        return validation;
    }

    @Override
    public void close() {
        try (validation) {
            train.close();
        }
    }
}
