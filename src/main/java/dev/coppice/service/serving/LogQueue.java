package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Batch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;

/**
 * Takes entries from the threads that answer, without a lock, and gathers them in buffers. All of that counts against one
 * budget, past which rows are dropped and counted.
 */
final class LogQueue {
    private static final Logger LOG = Logger.getLogger(LogQueue.class);

    private final Queue<LogEntry> entries = new ConcurrentLinkedQueue<>();
    private final Map<LogBuffer.Key, LogBuffer> buffers = new HashMap<>();
    private final AtomicLong heldBytes = new AtomicLong();
    private final long maxBytes;
    private boolean warned;

    LogQueue(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** It never waits. */
    void offer(LogEntry entry) {
        if (heldBytes.addAndGet(entry.bytes()) <= maxBytes) {
            entries.add(entry);
        } else {
            heldBytes.addAndGet(-entry.bytes());
            entry.sample().log().dropped(entry.features().rows());
        }
    }

    /** Moves the entries that are there now into the buffers. */
    synchronized void gather() {
        long freed = 0;
        for (LogEntry entry; freed < maxBytes && (entry = entries.poll()) != null; ) {
            long grown = add(entry);
            freed += entry.bytes();
            heldBytes.addAndGet(grown - entry.bytes());
        }
    }

    /** Whether the buffers should be written before their time, to make room. */
    synchronized boolean isWorthWriting() {
        return buffers.values().stream().mapToLong(LogBuffer::bytes).sum() > maxBytes / 4;
    }

    /** Gives the bytes that the buffer has grown by. */
    private long add(LogEntry entry) {
        ServedVersion served = entry.served();
        OpenLog log = entry.sample().log();
        LogBuffer buffer = null;
        long before = 0;
        try {
            Batch inputs = entry.rows().inputs(served.model());
            buffer = buffers.computeIfAbsent(
                    new LogBuffer.Key(log, served.version().version(), inputs != null),
                    key -> new LogBuffer(key, served.model()));
            before = buffer.bytes();
            buffer.add(
                    entry,
                    inputs,
                    values(entry),
                    entry.rows().ids(entry.features().rows()));
        } catch (RuntimeException | OutOfMemoryError e) {
            log.dropped(entry.features().rows());
            if (!warned) {
                LOG.warn("Cannot log a request. Such rows are counted as dropped.", e);
                warned = true;
            }
        }
        return buffer == null ? 0 : buffer.bytes() - before;
    }

    private static Matrix values(LogEntry entry) {
        if (entry.values() != null) {
            return entry.values();
        }
        Model model = entry.served().model();
        Matrix values = Matrix.allocate(model.precision(), entry.features().rows(), model.width(Output.VALUE));
        entry.served().loaded().scoreHere(entry.features(), Output.VALUE, values);
        return values;
    }

    /** Everything that has been offered. Each buffer's memory counts until it is {@link #release}d. */
    synchronized List<LogBuffer> take() {
        gather();
        List<LogBuffer> taken = List.copyOf(buffers.values());
        buffers.clear();
        return taken;
    }

    void release(LogBuffer buffer) {
        heldBytes.addAndGet(-buffer.bytes());
    }
}
