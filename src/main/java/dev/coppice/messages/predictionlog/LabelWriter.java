package dev.coppice.messages.predictionlog;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowField;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.BatchBuilder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks labels against a version, and writes them as the Arrow that a log takes. Not thread-safe. */
public final class LabelWriter {
    private static final int BATCH_ROWS = 65_536;
    private static final int CLASSES_SHOWN = 10;
    private static final int CHARACTERS_SHOWN = 60;

    // The positions of LogColumns.labels.
    private static final int ID = 1;
    private static final int LABEL = 2;

    private final LoggedVersion version;
    private final Schema schema;
    private final long received;
    private final ArrowWriter arrow;
    private final List<Long> batches = new ArrayList<>();
    private BatchBuilder batch;
    private long rows;

    /** {@code column} is the log's name for its labels, and {@code received} is in microseconds. */
    public LabelWriter(OutputStream out, LoggedVersion version, String column, long received) throws IOException {
        this.version = version;
        this.received = received;
        schema = LogColumns.labels(new Column(column, version.labelType()));
        arrow = new ArrowWriter(
                out, schema.columns().stream().map(ArrowField::of).toList(), Map.of());
        batch = new BatchBuilder(schema);
    }

    /** An id as a log keeps it, whether it comes with a prediction or with a label. A blank one is none. */
    public static @Nullable String id(@Nullable String sent) {
        return sent == null || sent.isBlank() ? null : sent.strip();
    }

    /** A missing label takes back the id's earlier one. */
    public void add(@Nullable String id, @Nullable String label) throws IOException {
        rows++;
        if (id(id) == null) {
            throw invalidData("Cannot read row " + rows + " of the labels: it has no id.");
        }
        batch.setText(ID, id(id));
        if (label != null && !label.isBlank()) {
            double code = version.code(label);
            if (Double.isNaN(code)) {
                throw unreadable(label);
            } else if (version.classes().isEmpty()) {
                batch.setDouble(LABEL, code);
            } else {
                batch.setText(LABEL, version.classes().get((int) code));
            }
        }
        batch.endRow();
        if (batch.rows() == BATCH_ROWS) {
            writeBatch();
        }
    }

    private CoppiceException unreadable(String label) {
        List<String> classes = version.classes();
        String wanted = classes.isEmpty()
                ? "a finite number"
                : "among the classes of version %d: %s%s"
                        .formatted(
                                version.version(),
                                String.join(", ", classes.subList(0, Math.min(classes.size(), CLASSES_SHOWN))),
                                classes.size() > CLASSES_SHOWN ? " and more" : "");
        return invalidData("Cannot read row %d of the labels: '%s' is not %s."
                .formatted(rows, label.substring(0, Math.min(label.length(), CHARACTERS_SHOWN)), wanted));
    }

    private void writeBatch() throws IOException {
        Batch full = batch.build();
        Values.Longs times = (Values.Longs) full.columns().getFirst();
        Arrays.fill(times.values(), received);
        Arrays.fill(times.missing(), false);
        arrow.write(ArrowColumn.of(full));
        batches.add((long) full.rows());
        batch = new BatchBuilder(schema);
    }

    /** Ends the stream, and has {@code store} store it. */
    public LogFile finish(Supplier<StoredFile> store) throws IOException {
        if (batch.rows() > 0) {
            writeBatch();
        }
        arrow.finish();
        return LogFile.staged(store.get(), schema, batches, received, received);
    }
}
