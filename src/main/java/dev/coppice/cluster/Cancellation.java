package dev.coppice.cluster;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Whether the service still wants a request's answer. */
public final class Cancellation {
    private final CompletableFuture<@Nullable Void> cancelled = new CompletableFuture<>();

    static CoppiceException error() {
        return new CoppiceException(ErrorCode.CANCELLED, "The job was cancelled.");
    }

    public void cancel() {
        cancelled.complete(null);
    }

    void throwIfCancelled() {
        if (cancelled.isDone()) {
            throw error();
        }
    }

    /** Runs the action on cancellation, or now if that has happened. */
    void whenCancelled(Runnable action) {
        var _ = cancelled.thenRun(action);
    }
}
