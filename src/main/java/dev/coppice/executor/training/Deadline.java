package dev.coppice.executor.training;

import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.Trainer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A listener that is out of time once any worker has spent its seconds. */
public final class Deadline implements Trainer.Listener {
    private final Trainer.Listener listener;
    private final Collective workers;
    private final long end;

    private Deadline(Trainer.Listener listener, long end, Collective workers) {
        this.listener = listener;
        this.end = end;
        this.workers = workers;
    }

    /** The listener as it is if there are no {@code seconds}. They count from {@code start}, a reading of {@link System#nanoTime}. */
    public static Trainer.Listener of(
            Trainer.Listener listener, long start, @Nullable Double seconds, Collective workers) {
        return seconds == null ? listener : new Deadline(listener, start + (long) (seconds * 1e9), workers);
    }

    @Override
    public void throwIfCancelled() {
        listener.throwIfCancelled();
    }

    @Override
    public void roundEnded(int round, Map<String, Double> metrics) {
        listener.roundEnded(round, metrics);
    }

    @Override
    public boolean isOutOfTime() {
        return workers.sum(System.nanoTime() - end >= 0 ? 1 : 0)[0] > 0;
    }
}
