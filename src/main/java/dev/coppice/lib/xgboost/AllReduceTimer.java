package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Times sums of 64-bit integers over all workers, by the way that histograms travel. Every worker makes the same calls. */
public final class AllReduceTimer implements AutoCloseable {
    /** A size is repeated for about this long. */
    private static final double SECONDS = 0.25;

    private static final int MIN_REPEATS = 3;
    private static final int MAX_REPEATS = 1000;

    private final Collective peers;
    private final int workers;
    private final @Nullable Nccl nccl;

    public AllReduceTimer(Collective peers, Device device) {
        this.peers = peers;
        workers = (int) peers.sum(1)[0];
        nccl = device == Device.CUDA ? new Nccl(peers, workers) : null;
    }

    public int workers() {
        return workers;
    }

    /** The mean time of one all-reduce on the slowest worker. An untimed one comes first, and its sums must be right. */
    public double seconds(int bytes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment values = arena.allocate(JAVA_LONG, bytes / Long.BYTES);
            for (int i = 0; i < bytes / Long.BYTES; i++) {
                values.setAtIndex(JAVA_LONG, i, (peers.rank() + 1L) * (i + 1));
            }
            return nccl == null ? onHost(values) : onGpu(values, nccl);
        }
    }

    private double onHost(MemorySegment values) {
        peers.sumInPlace(values);
        peers.together(() -> check(values, workers));
        return time(() -> peers.sumInPlace(values));
    }

    private double onGpu(MemorySegment values, Nccl gpus) {
        try (DeviceMemory onDevice = Gpu.get().upload(values)) {
            gpus.sumInPlace(onDevice);
            Gpu.get().copyToHost(onDevice.address(), values);
            peers.together(() -> check(values, workers));
            return time(() -> gpus.sumInPlace(onDevice));
        }
    }

    static void check(MemorySegment sums, int workers) {
        long ranks = workers * (workers + 1L) / 2;
        for (long i = 0; i < sums.byteSize() / Long.BYTES; i++) {
            if (sums.getAtIndex(JAVA_LONG, i) != ranks * (i + 1)) {
                throw new CoppiceException(
                        ErrorCode.DEVICE_FAULT,
                        "An all-reduce of %d bytes gave a wrong sum: number %d is %d, and should be %d."
                                .formatted(sums.byteSize(), i, sums.getAtIndex(JAVA_LONG, i), ranks * (i + 1)));
            }
        }
    }

    private double time(Runnable allReduce) {
        return mean(allReduce, Math.clamp((long) (SECONDS / mean(allReduce, 1)), MIN_REPEATS, MAX_REPEATS));
    }

    private double mean(Runnable allReduce, int repeats) {
        long start = System.nanoTime();
        for (int i = 0; i < repeats; i++) {
            allReduce.run();
        }
        return peers.max((System.nanoTime() - start) / 1e9 / repeats)[0];
    }

    @Override
    public void close() {
        if (nccl != null) {
            nccl.close();
        }
    }
}
