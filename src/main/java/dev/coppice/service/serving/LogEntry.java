package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import org.jspecify.annotations.Nullable;

/**
 * What one version made of one request, on its way to the log.
 *
 * @param role as the log names it
 * @param values null if the caller asked for something else, such as margins
 * @param bytes what it holds, and will need in the log's buffer
 */
record LogEntry(
        LogSample sample,
        String role,
        ServedVersion served,
        PredictionCall.Rows rows,
        Matrix features,
        @Nullable Matrix values,
        long bytes) {
    /** The objects of a request, and the log's own columns of a row. */
    private static final long REQUEST_BYTES = 1024;

    private static final long ROW_BYTES = 128;

    static LogEntry of(
            LogSample sample,
            String role,
            ServedVersion served,
            PredictionCall.Rows rows,
            Matrix features,
            @Nullable Matrix values,
            long bodyBytes) {
        Model model = served.model();
        long cells = (long) features.rows() * (model.inputs().accepted().size() + model.width(Output.VALUE));
        long bytes = REQUEST_BYTES
                + bodyBytes
                + features.bytes()
                + features.rows() * ROW_BYTES
                + cells * LogBuffer.CELL_BYTES;
        return new LogEntry(sample, role, served, rows, features, values, bytes);
    }
}
