package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.messages.predictionlog.LogColumns;
import org.jspecify.annotations.Nullable;

/** One request for explanations. It is in no version's traffic, and is logged only where the log asks for that. */
public final class ExplanationCall {
    private final ServedVersion served;
    private final LogWriter log;
    private final @Nullable LogSample sample;
    private final int bytes;

    ExplanationCall(ServedVersion served, LogWriter log, @Nullable LogSample sample, int bytes) {
        this.served = served;
        this.log = log;
        this.sample = sample != null && sample.log().settings().explanations() ? sample : null;
        this.bytes = bytes;
    }

    public ServedVersion served() {
        return served;
    }

    /** As {@link PredictionCall#loggedId}. */
    public @Nullable String loggedId() {
        return sample == null ? null : sample.log().settings().id();
    }

    /** Call it once the answer has been made. It never blocks. */
    public void explained(PredictionCall.Rows rows, Matrix features) {
        if (sample != null) {
            log.offer(LogEntry.of(sample, LogColumns.EXPLAINED, served, rows, features, null, bytes));
        }
    }
}
