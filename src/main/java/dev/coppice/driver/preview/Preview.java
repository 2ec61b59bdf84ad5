package dev.coppice.driver.preview;

import dev.coppice.lib.dataset.RowPosition;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.DriverRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A page of a dataset's rows as text, in every column but the unsupported ones, within {@link Limit#PREVIEW_SIZE}. */
public final class Preview {
    /** What a value counts beside its characters, so that many short ones are bounded too. */
    private static final int VALUE_BYTES = 16;

    private final List<List<@Nullable String>> rows = new ArrayList<>();
    private long bytes;

    private Preview() {}

    public static DriverRequest.TextRows read(DriverRequest.Preview request, DatasetInspector inspector, Pages pages) {
        Snapshot snapshot = request.snapshot();
        if (request.from() == null) {
            return head(snapshot, request.limit(), inspector);
        }
        Preview preview = new Preview();
        RowPosition next = pages.read(snapshot, request.from(), bounded(snapshot, request.limit()), preview::add);
        return new DriverRequest.TextRows(snapshot.supported(), preview.rows, next);
    }

    private static int bounded(Snapshot snapshot, int rows) {
        return (int) Math.min(
                rows,
                Limit.PREVIEW_SIZE.value()
                                / VALUE_BYTES
                                / Math.max(1, snapshot.supported().size())
                        + 1);
    }

    /** Most callers want no second page, so the first looks at no row beyond itself. */
    static DriverRequest.TextRows head(Snapshot snapshot, int rows, DatasetInspector inspector) {
        Schema schema = snapshot.supported();
        Preview preview = new Preview();
        int limit = bounded(snapshot, rows);
        inspector.readHead(snapshot, schema.names(), limit, preview::add);
        boolean last = preview.rows.size() < limit || (snapshot.rowsExact() && snapshot.rows() <= limit);
        return new DriverRequest.TextRows(schema, preview.rows, last ? null : new RowPosition(0, 0, limit));
    }

    private void add(Batch batch) {
        for (int row = 0; row < batch.rows(); row++) {
            List<@Nullable String> cells = new ArrayList<>(batch.columns().size());
            for (int i = 0; i < batch.columns().size(); i++) {
                Column column = batch.schema().columns().get(i);
                String cell = Cells.text(batch.columns().get(i), column.type(), row);
                // JSON repeats a column's name in each row.
                bytes += Math.max(VALUE_BYTES, column.name().length()) + (cell == null ? 0 : cell.length());
                cells.add(cell);
            }
            if (bytes > Limit.PREVIEW_SIZE.value()) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE,
                        "%s Set 'limit' to %d or less."
                                .formatted(
                                        Limit.PREVIEW_SIZE
                                                .exceeded("The preview")
                                                .getMessage(),
                                        rows.size()));
            }
            rows.add(cells);
        }
    }
}
