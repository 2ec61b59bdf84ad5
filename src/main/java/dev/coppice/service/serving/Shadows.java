package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Scores the copies of requests with shadows, in what time callers leave, and compares the predictions. */
@Singleton
final class Shadows {
    /**
     * The rows that are scored at a time. They are few, so that the engine stays on the calling thread and new load is
     * soon noticed.
     */
    private static final int SLICE_ROWS = 256;

    /**
     * A request that the main version has answered.
     *
     * @param values its answer, unless that was margins
     * @param sample null unless the request is logged
     * @param bytes the memory that it holds
     */
    record Request(
            ServedVersion main,
            PredictionCall.Rows rows,
            boolean skipsPipeline,
            @Nullable Matrix values,
            @Nullable LogSample sample,
            long bytes) {}

    private final BackgroundQueue background;

    private final DriftMonitor drift;
    private final LogWriter log;

    Shadows(ServingSettings settings, DriftMonitor drift, LogWriter log) {
        this.log = log;
        this.drift = drift;
        background = new BackgroundQueue("shadows", settings.shadowMemory().asLongValue(), new ProcessLoad()::isHigh);
    }

    /** Queues a copy of a request for the shadow, or drops it. It never blocks. */
    void offer(VersionStats stats, ServedVersion shadow, Request request) {
        if (!background.offer(request.bytes(), () -> compare(stats, shadow, request))) {
            stats.dropped();
        }
    }

    private void compare(VersionStats stats, ServedVersion shadow, Request request) {
        try {
            long start = background.workNanos();
            Matrix features = request.rows().features(shadow);
            Matrix others = values(shadow, features);
            long took = background.workNanos() - start;
            drift.count(shadow, features, others, Output.VALUE);
            ServedVersion main = request.main();
            Matrix answers = request.values() != null
                    ? request.values()
                    : values(main, request.rows().features(main));
            stats.differed(ShadowDifference.between(main.model(), answers, shadow.model(), others));
            stats.answered(features.rows(), took);
            if (request.sample() != null) {
                log.offer(LogEntry.of(
                        request.sample(),
                        Role.SHADOW.toString(),
                        shadow,
                        request.rows(),
                        features,
                        others,
                        request.bytes()));
            }
        } catch (Throwable e) {
            stats.failed(e);
        }
    }

    /**
     * Scores on this thread. It bypasses the version's queue, where it would delay those who call that version
     * directly.
     */
    private Matrix values(ServedVersion served, Matrix features) {
        Model model = served.model();
        Matrix values = Matrix.allocate(model.precision(), features.rows(), model.width(Output.VALUE));
        for (int first = 0; first < features.rows(); first += SLICE_ROWS) {
            int count = Math.min(SLICE_ROWS, features.rows() - first);
            background.pauseWhileBusy();
            served.loaded().scoreHere(features.slice(first, count), Output.VALUE, values.slice(first, count));
        }
        return values;
    }
}
