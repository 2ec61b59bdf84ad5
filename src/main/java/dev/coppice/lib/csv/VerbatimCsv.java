package dev.coppice.lib.csv;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import dev.coppice.lib.dataset.Compression;
import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Timestamps;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.Bytes;
import java.util.List;
import java.util.Map;

/** A dataset of files from {@link CsvBatchWriter}. Nothing about them is inferred, so they read back as they were written. */
public final class VerbatimCsv {
    private static final Dialect DIALECT = new Dialect(
            Compression.NONE,
            "UTF-8",
            ",",
            "\"",
            "\"",
            0,
            true,
            List.of(),
            "",
            false,
            false,
            List.of(Dialect.Trait.VERBATIM));

    private static final long FIRST_TIME = Timestamps.parse("0000-01-01");
    private static final long LAST_TIME = Timestamps.parse("9999-12-31T23:59:59.999999");

    /** The most that a value other than a string takes, or that quotes add to one, with its delimiter. */
    private static final int FIELD_BYTES = 27;

    private VerbatimCsv() {}

    public static DataFile file(StoredFile file, long rows) {
        return new DataFile(file, 0, rows, List.of(), Map.of(), null, null);
    }

    public static Snapshot snapshot(Schema schema, List<DataFile> files) {
        List<FileColumn> columns = schema.columns().stream()
                .map(column -> new FileColumn(column.name(), column.name(), column.type(), null, true))
                .toList();
        return new Snapshot(
                StoredFormat.SNAPSHOT.version(),
                FileFormat.CSV,
                schema,
                Map.of(),
                List.of(new Layout(columns, DIALECT)),
                files,
                true,
                List.of(),
                Map.of(),
                null);
    }

    /** Refuses rows that the reader of text would not take back. */
    public static void check(Batch batch) {
        long[] rowBytes = new long[batch.rows()];
        for (int i = 0; i < batch.schema().size(); i++) {
            Column column = batch.schema().columns().get(i);
            Values values = batch.columns().get(i);
            for (int row = 0; row < batch.rows(); row++) {
                rowBytes[row] += FIELD_BYTES + (values.isMissing(row) ? 0 : textBytes(column, values, row));
                if (rowBytes[row] > RecordScanner.MAX_RECORD_BYTES) {
                    throw refusal(column, "makes a row longer than " + RecordScanner.MAX_RECORD_BYTES + " bytes");
                }
            }
        }
    }

    private static long textBytes(Column column, Values values, int row) {
        if (values instanceof Values.Strings strings) {
            String text = requireNonNull(strings.values()[row]);
            if (text.indexOf(Bytes.UNDECODED) >= 0) {
                throw refusal(column, "holds U+FFFF, which is not a character");
            }
            return Utf8.encodedLength(text)
                    + (text.indexOf('"') < 0
                            ? 0
                            : text.chars().filter(c -> c == '"').count());
        }
        if (column.type() == ColumnType.TIMESTAMP
                && values instanceof Values.Longs times
                && (times.values()[row] < FIRST_TIME || times.values()[row] > LAST_TIME)) {
            throw refusal(column, "holds " + Timestamps.format(times.values()[row]) + ", outside the years 0 to 9999");
        }
        return 0;
    }

    private static CoppiceException refusal(Column column, String reason) {
        return invalidData(
                "Cannot write CSV that reads back: column '%s' %s. Write Parquet.".formatted(column.name(), reason));
    }
}
