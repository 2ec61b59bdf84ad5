package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.kmeans.Peers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calling thread's membership of a job's workers. The same thread closes it. */
public final class Collective implements Peers, AutoCloseable {
    private static final int FLOAT64 = 2;
    private static final int INT64 = 7;
    private static final int MAX = 0;
    private static final int SUM = 2;

    private final boolean alone;

    private final int rank;

    private Collective(boolean alone, int rank) {
        this.rank = rank;
        this.alone = alone;
    }

    /**
     * Waits for the other workers.
     *
     * @param tracker the {@link Tracker#address}, or null for a job with one worker, which opens no port */
    public static Collective join(@Nullable String tracker, int rank) {
        if (tracker != null) {
            ObjectNode arguments = Json.read(tracker, ObjectNode.class);
            // The tracker sorts task ids as text.
            arguments.put("dmlc_task_id", Integer.toString(1_000_000 + rank));
            WorkerSockets.confine(
                    arguments.path("dmlc_tracker_uri").asText(),
                    () -> XgboostCApi.call("XGCommunicatorInit", arguments.toString()));
        }
        return new Collective(tracker == null, rank);
    }

    /**
     * Joins, works and leaves. {@code onFailure} hears of a failure before this worker leaves: on a GPU, leaving can wait for
     * the other workers, and those may be waiting for this one in an all-reduce.
     */
    public static <T> T run(
            @Nullable String tracker, int rank, Consumer<Throwable> onFailure, Function<Collective, T> work) {
        try (Collective workers = join(tracker, rank)) {
            try {
                return work.apply(workers);
            } catch (RuntimeException | Error e) {
                if (tracker != null) {
                    onFailure.accept(e);
                }
                throw e;
            }
        }
    }

    public int rank() {
        return rank;
    }

    /** Each value added up over all workers. */
    public double[] sum(double... values) {
        return reduce(values, SUM);
    }

    @Override
    public long[] sum(long[] values) {
        return reduce(values, SUM);
    }

    /** Adds up 64-bit integers, in native memory, over all workers. */
    void sumInPlace(MemorySegment values) {
        XgboostCApi.call("XGCommunicatorAllreduce", values, values.byteSize() / Long.BYTES, INT64, SUM);
    }

    /** The value added up over the workers of a lower rank. */
    public long sumBefore(long value) {
        return sumBefore(new long[] {value})[0];
    }

    long[] sumBefore(long[] values) {
        long[] byRank = new long[((int) max(new long[] {rank})[0] + 1) * values.length];
        System.arraycopy(values, 0, byRank, rank * values.length, values.length);
        long[] all = sum(byRank);
        long[] before = new long[values.length];
        for (int i = 0; i < rank * values.length; i++) {
            before[i % values.length] += all[i];
        }
        return before;
    }

    /** The greatest of each value over all workers. */
    double[] max(double... values) {
        return reduce(values, MAX);
    }

    @Override
    public long[] max(long[] values) {
        return reduce(values, MAX);
    }

    private long[] reduce(long[] values, int operation) {
        return alone
                ? values
                : reduce(MemorySegment.ofArray(values), INT64, operation).toArray(JAVA_LONG);
    }

    private double[] reduce(double[] values, int operation) {
        return alone
                ? values
                : reduce(MemorySegment.ofArray(values), FLOAT64, operation).toArray(JAVA_DOUBLE);
    }

    /** All-reduces values that take eight bytes each. */
    private static MemorySegment reduce(MemorySegment values, int type, int operation) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(values.byteSize(), Long.BYTES).copyFrom(values);
            XgboostCApi.call("XGCommunicatorAllreduce", buffer, values.byteSize() / Long.BYTES, type, operation);
            return MemorySegment.ofArray(buffer.toArray(JAVA_LONG));
        }
    }

    /**
     * Runs work that may fail on some workers only, and then fails on all or on none, so that no worker is left
     * waiting in a later collective call.
     */
    @Override
    public void together(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            sum(1);
            throw e;
        }
        if (sum(0)[0] > 0) {
            throw new CoppiceException(ErrorCode.CANCELLED, "Another worker stopped.");
        }
    }

    @Override
    public void close() {
        if (!alone) {
            XgboostCApi.call("XGCommunicatorFinalize");
        }
    }
}
