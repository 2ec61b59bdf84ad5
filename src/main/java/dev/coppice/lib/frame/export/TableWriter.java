package dev.coppice.lib.frame.export;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.csv.CsvBatchWriter;
import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.dataset.DownloadFormat;
import dev.coppice.lib.table.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/**
 * Writes one table to a stream that it does not close.
 *
 * @param end writes what marks the table as complete, so it must not run after a failure
 */
public record TableWriter(DatasetReader.Sink rows, Closeable end) {
    /** Writes what comes before the rows. */
    public static TableWriter start(OutputStream out, Schema schema, DownloadFormat format, Formulas formulas)
            throws IOException {
        return switch (format) {
            case CSV -> new TableWriter(new CsvBatchWriter(out, schema, formulas)::write, () -> {});
            case ARROW -> {
                ArrowWriter arrow = new ArrowWriter(
                        out, schema.columns().stream().map(ArrowField::of).toList(), Map.of());
                yield new TableWriter(batch -> arrow.write(ArrowColumn.of(batch)), arrow::finish);
            }
            case PARQUET -> {
                ParquetBatchWriter parquet = new ParquetBatchWriter(out, schema);
                yield new TableWriter(parquet::write, parquet::finish);
            }
        };
    }
}
