package dev.coppice.driver.preview;

import dev.coppice.lib.dataset.RowPosition;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.export.RowCursor;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the pages of datasets after their first. A few reads stay open, so that a next page starts where its last one ended. */
public final class Pages {
    private static final int MAX_OPEN = 4;
    private static final Duration IDLE_TIME = Duration.ofMinutes(2);

    private record Waiting(RowPosition position, Snapshot snapshot, RowCursor cursor) {}

    private final Storage storage;
    private final FrameSettings settings;
    private final Deque<Waiting> waiting = new ArrayDeque<>();

    public Pages(Storage storage, FrameSettings settings) {
        this.storage = storage;
        this.settings = settings;
    }

    /** Gives the position after the page, or null at the dataset's end. */
    @Nullable
    RowPosition read(Snapshot snapshot, RowPosition from, int rows, Consumer<Batch> sink) {
        RowCursor cursor = cursorAt(snapshot, from);
        RowPosition next = null;
        try {
            next = cursor.take(rows, sink);
            return next;
        } finally {
            if (next == null) {
                cursor.close();
            } else {
                keep(new Waiting(next, snapshot, cursor));
            }
        }
    }

    private synchronized RowCursor cursorAt(Snapshot snapshot, RowPosition from) {
        for (Waiting each : waiting) {
            if (each.position().equals(from) && each.snapshot().equals(snapshot)) {
                waiting.remove(each);
                return each.cursor();
            }
        }
        Snapshot undoubted = snapshot.withColumns(snapshot.schema(), snapshot.layouts(), Map.of());
        return new RowCursor(storage, settings, undoubted, snapshot.supported().names(), from);
    }

    private synchronized void keep(Waiting read) {
        if (waiting.size() == MAX_OPEN) {
            waiting.removeFirst().cursor().close();
        }
        waiting.add(read);
        RowPosition position = read.position();
        RowCursor cursor = read.cursor();
        CompletableFuture.delayedExecutor(IDLE_TIME.toSeconds(), TimeUnit.SECONDS)
                .execute(() -> closeIfStillAt(cursor, position));
    }

    private synchronized void closeIfStillAt(RowCursor cursor, RowPosition position) {
        if (waiting.removeIf(
                each -> each.cursor().equals(cursor) && each.position().equals(position))) {
            cursor.close();
        }
    }
}
