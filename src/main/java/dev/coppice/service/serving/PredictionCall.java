package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Batch;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One request for predictions, on its way through the version that it was dealt. One thread has it at a time. */
public final class PredictionCall {
    /** A request's rows. A shadow and the log ask for them again after the request has ended. */
    public interface Rows {
        Matrix features(ServedVersion served);

        /** The raw columns as a model reads them, or null if the request held features. */
        @Nullable
        Batch inputs(Model model);

        /** The caller's id of each of so many rows. An id that cannot be read is null, and no error. */
        IntFunction<@Nullable String> ids(int rows);

        /** Whether {@link #inputs} and {@link #ids} would have little or nothing to decode. */
        boolean areRead(Model model);
    }

    private final Router router;
    private final Rollout rollout;
    private final ServedVersion main;
    private final @Nullable LogSample sample;
    private final int bytes;
    private VersionStats stats;
    private ServedVersion served;
    private boolean skipsPipeline;
    private int rows;
    private @Nullable LogEntry logged;

    PredictionCall(
            Router router,
            Rollout rollout,
            ServedVersion main,
            VersionStats stats,
            ServedVersion served,
            @Nullable LogSample sample,
            int bytes) {
        this.sample = sample;
        this.router = router;
        this.rollout = rollout;
        this.main = main;
        this.stats = stats;
        this.served = served;
        this.bytes = bytes;
    }

    /** The version that answers. */
    public ServedVersion served() {
        return served;
    }

    /** The column that the log takes this request's ids from, if it is logged and there is one. */
    public @Nullable String loggedId() {
        return sample == null ? null : sample.log().settings().id();
    }

    /** The request holds the main version's features, so a canary that would read them otherwise gives it back. */
    public void skipPipeline() {
        skipsPipeline = true;
        if (stats.role() == Role.CANARY && !rollout.sameFeatures(main, served)) {
            stats = rollout.main();
            served = main;
        }
    }

    /** Tells whatever watches the version of its predictions, which must not change afterwards. It never blocks. */
    public void scored(Rows source, Matrix features, Matrix predictions, Output output) {
        rows = features.rows();
        router.drift().count(served, features, predictions, output);
        Matrix values = output == Output.VALUE ? predictions : null;
        if (sample != null) {
            logged = LogEntry.of(sample, stats.role().toString(), served, source, features, values, bytes);
        }
        VersionStats shadow = rollout.shadow();
        if (shadow != null) {
            router.copy(
                    rollout,
                    shadow,
                    new Shadows.Request(main, source, skipsPipeline, values, sample, bytes + predictions.bytes()));
        }
    }

    public void ended(long nanos, @Nullable Throwable failure) {
        served.meters().answered(nanos, failure);
        if (failure == null) {
            stats.answered(rows, nanos);
            if (skipsPipeline) {
                stats.answeredTensor();
            }
            if (logged != null) {
                router.log().offer(logged);
            }
        } else {
            stats.failed(failure);
        }
    }
}
