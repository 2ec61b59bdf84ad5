package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.frame.PreparedRows;
import dev.coppice.lib.frame.RowCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Sorts computed tables into training and validation rows, turning columns into rows as it goes. */
final class DeviceRows implements PreparedRows {
    private final int width;
    private final DeviceBlocks train;
    private final DeviceBlocks validation;
    private long read;
    private long kept;
    private ReadReport report = ReadReport.NONE;

    /** {@code blocks} makes one side's empty blocks. */
    DeviceRows(int width, Supplier<DeviceBlocks> blocks) {
        this.width = width;
        train = blocks.get();
        validation = blocks.get();
    }

    /** The table holds the features, the side columns, whether the row is held out, and whether it is kept. */
    void add(Table results) {
        try (CloseableGroup owned = new CloseableGroup()) {

            List<ColumnVector> floats = new ArrayList<>();
            int numbers = results.getNumberOfColumns() - 2;
            for (int i = 0; i < numbers; i++) {
                floats.add(owned.add(withNan(results.getColumn(i), DType.FLOAT32)));
            }
            Table examples = owned.add(Columns.table(floats));
            ColumnVector heldOut = results.getColumn(numbers);
            ColumnVector passes = results.getColumn(numbers + 1);
            ColumnVector usable =
                    owned.add(passes.and(owned.add(results.getColumn(width).isNotNull())));
            append(examples, owned.add(usable.and(owned.add(heldOut.not()))), train);
            append(examples, owned.add(usable.and(heldOut)), validation);
            kept += Columns.sum(passes);
            read += results.getRowCount();
        }
    }

    private void append(Table examples, ColumnVector wanted, DeviceBlocks blocks) {
        try (CloseableGroup owned = new CloseableGroup()) {
            List<ColumnVector> columns = Columns.of(owned.add(examples.filter(wanted)));
            if (columns.getLast().getRowCount() > 0) {
                blocks.append(owned.add(rowMajor(columns.subList(0, width))), columns.subList(width, columns.size()));
            }
        }
    }

    /** Doubles as float32 or float64, with NaN in place of null. The caller closes them. */
    static ColumnVector withNan(ColumnVector values, DType type) {
        try (ColumnVector rounded = values.castTo(type);
                Scalar notANumber =
                        type.equals(DType.FLOAT32) ? Scalar.fromFloat(Float.NaN) : Scalar.fromDouble(Double.NaN)) {
            return rounded.hasNulls() ? rounded.replaceNulls(notANumber) : rounded.incRefCount();
        }
    }

    /** Features in one column, a row after another, and in float32 never infinite. The caller closes it. */
    static ColumnVector rowMajor(List<ColumnVector> features) {
        try (Table table = Columns.table(features);
                ColumnVector rows =
                        features.size() == 1 ? features.getFirst().incRefCount() : table.interleaveColumns();
                Scalar least = Scalar.fromFloat(-Float.MAX_VALUE);
                Scalar most = Scalar.fromFloat(Float.MAX_VALUE)) {
            return rows.getType().equals(DType.FLOAT32) ? rows.clamp(least, most) : rows.incRefCount();
        }
    }

    void finish(ReadReport skipped) {
        report = skipped;
        train.finish();
        validation.finish();
    }

    @Override
    public RowCounts counts() {
        return new RowCounts(
                read, kept, train.rows(), validation.rows(), kept - train.rows() - validation.rows(), report);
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
