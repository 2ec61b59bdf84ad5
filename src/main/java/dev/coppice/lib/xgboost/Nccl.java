package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * A communicator of the NCCL that is linked into XGBoost's GPU library. XGBoost's own C API reduces only host memory, over
 * its sockets. Every worker makes the same calls.
 */
final class Nccl implements AutoCloseable {
    private static final MemoryLayout UNIQUE_ID = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(16, JAVA_LONG));
    private static final int INT64 = 4;
    private static final int SUM = 0;

    private final MethodHandle allReduce =
            function("ncclAllReduce", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);
    private final MemorySegment communicator;

    Nccl(Collective peers, int workers) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment id = arena.allocate(UNIQUE_ID);
            peers.together(() -> {
                // It makes the GPU's context current, which NCCL takes for its own.
                Gpu.get().synchronize();
                if (peers.rank() == 0) {
                    call(function("ncclGetUniqueId", ADDRESS), id);
                }
            });
            // The others hold zeros, so the sum is a broadcast.
            peers.sumInPlace(id);
            MemorySegment made = arena.allocate(ADDRESS);
            call(function("ncclCommInitRank", ADDRESS, JAVA_INT, UNIQUE_ID, JAVA_INT), made, workers, id, peers.rank());
            communicator = made.get(ADDRESS, 0);
        }
    }

    /** Adds up 64-bit integers over all workers, and waits for the sums as XGBoost does. */
    void sumInPlace(DeviceMemory values) {
        long count = values.bytes() / Long.BYTES;
        call(allReduce, values.address(), values.address(), count, INT64, SUM, communicator, MemorySegment.NULL);
        Gpu.get().synchronize();
    }

    private static MethodHandle function(String name, MemoryLayout... parameters) {
        return Linker.nativeLinker()
                .downcallHandle(XgboostCApi.symbol(name), FunctionDescriptor.of(JAVA_INT, parameters));
    }

    private static void call(MethodHandle function, Object... arguments) {
        try {
            int status = (int) function.invokeWithArguments(arguments);
            if (status != 0) {
                MemorySegment text = (MemorySegment) Linker.nativeLinker()
                        .downcallHandle(
                                XgboostCApi.symbol("ncclGetErrorString"), FunctionDescriptor.of(ADDRESS, JAVA_INT))
                        .invokeExact(status);
                throw new CoppiceException(
                        ErrorCode.WORKER_LOST,
                        "A worker lost touch with the others: NCCL says '" + XgboostCApi.string(text) + "'.");
            }
        } catch (Throwable e) {
            throw CoppiceException.from(e);
        }
    }

    /** Unlike NCCL's orderly end, this waits for no other worker. */
    @Override
    public void close() {
        call(function("ncclCommAbort", ADDRESS), communicator);
    }
}
