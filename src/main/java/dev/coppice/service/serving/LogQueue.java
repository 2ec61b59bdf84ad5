package dev.coppice.service.serving;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Takes entries from the threads that answer, which never wait, and gathers them as batches. All of that counts against one
 * budget, past which rows are dropped and counted.
 *
 * <p>A small entry is copied by its own thread, in whose cache it still is. Other entries wait for {@link #gather}.
 */
final class LogQueue {
    private static final Logger LOG = Logger.getLogger(LogQueue.class);
    private static final int SMALL_VALUES = 256;

    private final Queue<LogEntry> entries = new ConcurrentLinkedQueue<>();
    private final AtomicLong heldBytes = new AtomicLong();
    private final LogLane gatherersLane = new LogLane(heldBytes);
    private final List<LogLane> lanes = Stream.generate(() -> new LogLane(heldBytes))
            .limit(2L * Runtime.getRuntime().availableProcessors())
            .toList();

    /** By a thread's id. All start in one lane, so that a quiet log keeps its order, and one that meets another moves. */
    private final int[] laneOfThread = new int[1024];

    private final Map<LogBatches.Contents, LogBatches> batches = new LinkedHashMap<>();
    private final long maxBytes;

    LogQueue(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** It never waits. */
    void offer(LogEntry entry) {
        if (isQuickToCopy(entry) && heldBytes.get() + entry.bytes() <= maxBytes) {
            int thread = (int) (Thread.currentThread().threadId() % laneOfThread.length);
            if (lanes.get(laneOfThread[thread]).tryAdd(entry)) {
                return;
            }
            laneOfThread[thread] = ThreadLocalRandom.current().nextInt(lanes.size());
        }
        if (heldBytes.addAndGet(entry.bytes()) <= maxBytes) {
            entries.add(entry);
        } else {
            heldBytes.addAndGet(-entry.bytes());
            entry.sample().log().dropped(entry.features().rows());
        }
    }

    private static boolean isQuickToCopy(LogEntry entry) {
        return entry.values() != null
                && (long) entry.features().rows() * entry.features().columns() <= SMALL_VALUES
                && entry.rows().areRead(entry.served().model());
    }

    /** Copies the entries that are there now, and encodes the chunks that are full. */
    void gather() {
        gather(false);
    }

    private synchronized void gather(boolean all) {
        long freed = 0;
        for (LogEntry entry; freed < maxBytes && (entry = entries.poll()) != null; ) {
            gatherersLane.add(entry);
            freed += entry.bytes();
            heldBytes.addAndGet(-entry.bytes());
        }
        lanes.forEach(lane -> lane.take(all).forEach(this::encode));
        gatherersLane.take(all).forEach(this::encode);
    }

    private void encode(LogBuffer.Chunk chunk) {
        LogBatches encoded = batches.computeIfAbsent(chunk.contents(), LogBatches::new);
        long before = encoded.bytes();
        try {
            encoded.add(chunk.rows());
        } catch (RuntimeException | OutOfMemoryError e) {
            chunk.contents().log().dropped(chunk.rows().rows());
            LOG.warn("Cannot encode some logged rows. They are counted as dropped.", e);
        }
        heldBytes.addAndGet(encoded.bytes() - before - chunk.bytes());
    }

    /** Whether the rows should be written before their time, to make room. */
    boolean isWorthWriting() {
        return heldBytes.get() > maxBytes / 4;
    }

    /** Everything that has been offered. Its memory counts until it is {@link #release}d. */
    synchronized List<LogBatches> take() {
        gather(true);
        Arrays.fill(laneOfThread, 0);
        List<LogBatches> taken = List.copyOf(batches.values());
        batches.clear();
        return taken;
    }

    void release(LogBatches written) {
        heldBytes.addAndGet(-written.bytes());
    }
}
