package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jboss.logging.Logger;

/** Buffers that one thread at a time copies entries into. Whatever fails here is counted as dropped. Thread-safe. */
final class LogLane {
    private static final Logger LOG = Logger.getLogger(LogLane.class);

    private final ReentrantLock lock = new ReentrantLock();
    private final Map<LogBuffer.Key, LogBuffer> buffers = new HashMap<>();
    private final AtomicLong heldBytes;
    private volatile boolean hasFullChunk;
    private boolean warned;

    /** It keeps {@code heldBytes}, which all lanes share, up to date. */
    LogLane(AtomicLong heldBytes) {
        this.heldBytes = heldBytes;
    }

    /** False if another thread has the lane. */
    boolean tryAdd(LogEntry entry) {
        if (!lock.tryLock()) {
            return false;
        }
        try {
            copy(entry);
            return true;
        } finally {
            lock.unlock();
        }
    }

    void add(LogEntry entry) {
        lock.lock();
        try {
            copy(entry);
        } finally {
            lock.unlock();
        }
    }

    private void copy(LogEntry entry) {
        ServedVersion served = entry.served();
        OpenLog log = entry.sample().log();
        int rows = entry.features().rows();
        try {
            Batch inputs = entry.rows().inputs(served.model());
            LogBuffer buffer = buffers.computeIfAbsent(
                    new LogBuffer.Key(log, served.version().version(), inputs != null),
                    key -> new LogBuffer(key, served.model(), heldBytes));
            buffer.add(entry, inputs, values(entry), entry.rows().ids(rows));
            if (buffer.hasFullChunk() && !hasFullChunk) {
                hasFullChunk = true;
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            log.dropped(rows);
            if (!warned) {
                LOG.warn("Cannot log a request. Such rows are counted as dropped.", e);
                warned = true;
            }
        }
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

    /** Removes the chunks that are full, or with {@code all} every row. */
    List<LogBuffer.Chunk> take(boolean all) {
        if (!all && !hasFullChunk) {
            return List.of();
        }
        lock.lock();
        try {
            List<LogBuffer.Chunk> chunks = new ArrayList<>();
            buffers.values().forEach(buffer -> chunks.addAll(buffer.take(all)));
            if (all) {
                buffers.clear();
            }
            hasFullChunk = false;
            return chunks;
        } finally {
            lock.unlock();
        }
    }
}
