package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.CompressionType;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.ParquetWriterOptions;
import ai.rapids.cudf.Table;
import ai.rapids.cudf.TableWriter;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Parquet file that is written from the device. It is whole once closed. */
final class ParquetOutput implements AutoCloseable {
    /** A column whose dictionary would be larger is stored plainly, which is quicker to write and takes more room. */
    private static final long DICTIONARY_BYTES = 256 << 10;

    private static final long BLOCK_DICTIONARY_BYTES = 64 << 10;

    private final Schema schema;
    private final Path file;
    private final OutputFile bytes;
    private final TableWriter writer;
    private long rows;

    ParquetOutput(Schema schema, Path file) {
        this(schema, file, DICTIONARY_BYTES);
    }

    /** For a file that a job reads back at once, so that its time counts for more than its size. */
    static ParquetOutput forBlock(Schema schema, Path file) {
        return new ParquetOutput(schema, file, BLOCK_DICTIONARY_BYTES);
    }

    private ParquetOutput(Schema schema, Path file, long dictionaryBytes) {
        this.schema = schema;
        this.file = file;
        ParquetWriterOptions.Builder options = ParquetWriterOptions.builder()
                .withMaxDictionarySize(dictionaryBytes)
                .withCompressionType(CompressionType.SNAPPY);
        for (Column column : schema.columns()) {
            if (column.type() == ColumnType.TIMESTAMP) {
                options.withNullableTimestampColumn(column.name(), false);
            } else {
                options.withNullableColumns(column.name());
            }
        }
        try {
            bytes = new OutputFile(file);
            writer = open(options.build(), bytes);
        } catch (IOException | CudfException e) {
            throw failed(e);
        }
    }

    /** Closes {@code bytes} if there is to be no writer. */
    private static TableWriter open(ParquetWriterOptions options, OutputFile bytes) throws IOException {
        try {
            return Table.writeParquetChunked(options, bytes, bytes);
        } catch (RuntimeException | Error e) {
            bytes.close();
            throw e;
        }
    }

    void write(List<ColumnVector> columns) {
        try (CloseableGroup owned = new CloseableGroup()) {
            List<ColumnVector> typed = new ArrayList<>();
            for (ColumnVector column : columns) {
                boolean timestamp = schema.columns().get(typed.size()).type() == ColumnType.TIMESTAMP;
                typed.add(timestamp ? owned.add(column.castTo(DType.TIMESTAMP_MICROSECONDS)) : column);
            }
            writer.write(owned.add(Columns.table(typed)));
            rows += columns.getFirst().getRowCount();
            bytes.throwIfFailed();
        } catch (IOException | CudfException e) {
            throw failed(e);
        }
    }

    /** The rows written. cuDF learns the schema from a table, so a file without rows is given an empty one here. */
    long finish() {
        if (rows == 0) {
            try (CloseableGroup owned = new CloseableGroup()) {
                write(schema.columns().stream()
                        .map(column -> owned.add(Columns.constant(column.type(), null, 0)))
                        .toList());
            }
        }
        return rows;
    }

    @Override
    public void close() {
        try (bytes) {
            writer.close();
        } catch (IOException | CudfException e) {
            throw failed(e);
        }
    }

    private CoppiceException failed(Exception cause) {
        return new CoppiceException(
                ErrorCode.STORAGE_FAILED,
                "Cannot write %s: %s. Check that its disk has room.".formatted(file, cause.getMessage()),
                cause);
    }
}
