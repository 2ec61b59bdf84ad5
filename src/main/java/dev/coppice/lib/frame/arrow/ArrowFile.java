package dev.coppice.lib.frame.arrow;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowReader;
import dev.coppice.lib.arrow.ArrowType;
import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.TextFormat;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A dataset's Arrow file or stream, read forwards a batch at a time. There is nothing to close. For one thread at a time. */
public final class ArrowFile {
    /** A batch is decoded whole, on the heap that a worker's jobs share. */
    private static final long MAX_BATCH_BYTES = Runtime.getRuntime().maxMemory() / 3;
    /** A snapshot lists each. */
    private static final int MAX_BATCHES = 1_000_000;

    private static final double EXACT_INTEGERS = 0x1p53;

    private final String name;
    private final StoredSource source;
    private final ArrowReader reader;
    private long batchBytes;
    private int nextBatch;

    public ArrowFile(Storage storage, StoredFile file) {
        name = file.location().label();
        source = new StoredSource(storage, file);
        reader = new ArrowReader(source, name, this::reserve);
    }

    private void reserve(long bytes) {
        batchBytes += bytes;
        if (batchBytes > MAX_BATCH_BYTES || batchBytes < 0) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "Cannot read %s: one of its batches needs more than %d MiB of memory. Write it in smaller batches, as pyarrow does with max_chunksize=65536."
                            .formatted(name, MAX_BATCH_BYTES >> 20));
        }
    }

    public List<ArrowField> fields() {
        return reader.fields();
    }

    /** Goes to the end, and gives the rows of each batch. */
    public List<Long> countBatches() {
        List<Long> rows = new ArrayList<>();
        while (next()) {
            if (rows.size() == MAX_BATCHES) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE,
                        "Cannot read %s: it has more than %d batches. Write it in larger ones."
                                .formatted(name, MAX_BATCHES));
            }
            rows.add((long) reader.rows());
        }
        return rows;
    }

    private boolean next() {
        batchBytes = 0;
        nextBatch++;
        return reader.next();
    }

    /** Whether {@link #moveTo} can reach this batch. */
    boolean isBefore(int batch) {
        return nextBatch <= batch;
    }

    /** Moves forwards to a batch, counted from 0, that registration found to have so many rows. */
    void moveTo(int batch, long rows) {
        nextBatch += reader.skipIndexed(batch - nextBatch);
        boolean found = true;
        while (found && nextBatch <= batch) {
            found = next();
        }
        if (!found || reader.rows() != rows) {
            throw new CoppiceException(
                    ErrorCode.FILE_CHANGED,
                    "Cannot read %s: it has changed since the dataset was registered. Register the dataset again."
                            .formatted(name));
        }
        source.expectValues();
    }

    /** The present batch's values of a field. One that the type cannot hold is an error, as it is in Parquet. */
    Values column(int field, FileColumn stored, Column target, long firstRow) {
        ArrowColumn column = reader.column(field);
        Values values = convert(column, stored, target);
        if (values != null) {
            return values;
        }
        Batch all = new Batch(new Schema(List.of(target)), List.of(column.values()), column.rows());
        int row = 0;
        while (convert(
                        new ArrowColumn(
                                column.type(), all.slice(row, row + 1).columns().getFirst(), 1),
                        stored,
                        target)
                != null) {
            row++;
        }
        throw invalidData(
                "Cannot read %s: row %d: column '%s' holds %s, which is not exactly of type %s. Choose its type with types."
                        .formatted(
                                name,
                                firstRow + row + 1,
                                target.name(),
                                Warnings.quote(requireNonNull(column.text(row))),
                                target.type()));
    }

    /** A column that the file lacks, for the present batch. */
    Values constant(RowLayout.Constant constant) {
        reserve((Long.BYTES + 1L) * reader.rows());
        Values values = Values.missing(constant.column().type(), reader.rows());
        if (constant.value() != null) {
            switch (values) {
                case Values.Strings strings -> Arrays.fill(strings.values(), constant.value());
                case Values.Doubles doubles -> Arrays.fill(doubles.values(), Double.longBitsToDouble(constant.bits()));
                case Values.Longs longs -> {
                    Arrays.fill(longs.values(), constant.bits());
                    Arrays.fill(longs.missing(), false);
                }
            }
        }
        return values;
    }

    /** Null if a value does not fit. */
    private static @Nullable Values convert(ArrowColumn column, FileColumn stored, Column target) {
        Values values;
        try {
            values = column.as(target, TextFormat.plain(target.type()));
        } catch (CoppiceException _) {
            return null;
        }
        boolean whole = column.type() instanceof ArrowType.Int
                || (column.type() instanceof ArrowType.Decimal decimal && decimal.scale() == 0);
        if (whole && !stored.declared() && values instanceof Values.Doubles(double[] doubles)) {
            for (int row = 0; row < column.rows(); row++) {
                if (Math.abs(doubles[row]) >= EXACT_INTEGERS
                        && new BigDecimal(doubles[row]).compareTo(new BigDecimal(column.text(row))) != 0) {
                    return null;
                }
            }
        }
        return values;
    }
}
