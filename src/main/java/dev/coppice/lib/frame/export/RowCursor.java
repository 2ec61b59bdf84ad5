package dev.coppice.lib.frame.export;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.coppice.lib.dataset.RowPosition;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.export.DatasetReader.NumberedRows;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An open read of a snapshot, from which rows are taken a page at a time. It can wait between pages, which is the only
 * way to go on in a compressed file without unpacking it again. For one thread at a time.
 */
public final class RowCursor implements AutoCloseable {
    /** With neither, the rows have ended. */
    private record Event(
            @Nullable NumberedRows rows, @Nullable Throwable failure) {}

    private final BlockingQueue<Event> events = new ArrayBlockingQueue<>(1);
    private volatile boolean closed;
    private @Nullable NumberedRows present;
    private boolean ended;
    private int skip;

    public RowCursor(
            Storage storage, FrameSettings settings, Snapshot snapshot, List<String> columns, RowPosition from) {
        skip = from.skip();
        Thread.ofPlatform().name("row-cursor").daemon().start(() -> {
            Throwable failure = null;
            try (DatasetReader reader = new DatasetReader(storage, settings, () -> {})) {
                reader.readFrom(snapshot, from, columns, rows -> hand(new Event(rows, null)));
            } catch (Throwable e) {
                failure = e;
            }
            var _ = hand(new Event(null, failure));
        });
    }

    /** Whether more is wanted. */
    private boolean hand(Event event) {
        if (!closed) {
            Uninterruptibles.putUninterruptibly(events, event);
        }
        return !closed;
    }

    /** Gives up to so many rows to the sink, and then the position of the next one, or null if there is none. */
    public @Nullable RowPosition take(int count, Consumer<Batch> sink) {
        advance(skip, _ -> {});
        skip = 0;
        advance(count, sink);
        NumberedRows next = peek();
        return next == null ? null : new RowPosition(next.file(), next.numbers()[next.first()], 0);
    }

    private void advance(int count, Consumer<Batch> sink) {
        int left = count;
        for (NumberedRows rows = peek(); left > 0 && rows != null; rows = peek()) {
            int end = Math.min(rows.batch().rows(), rows.first() + left);
            sink.accept(rows.batch().slice(rows.first(), end));
            left -= end - rows.first();
            present = end == rows.batch().rows()
                    ? null
                    : new NumberedRows(rows.batch(), end, rows.file(), rows.numbers());
        }
    }

    private @Nullable NumberedRows peek() {
        if (present == null && !ended) {
            Event event = Uninterruptibles.takeUninterruptibly(events);
            present = event.rows();
            ended = present == null;
            if (event.failure() != null) {
                throw CoppiceException.from(event.failure());
            }
        }
        return present;
    }

    /** The reading thread frees what it holds, shortly after. */
    @Override
    public void close() {
        closed = true;
        events.clear();
    }
}
