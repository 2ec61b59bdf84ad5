package dev.coppice.lib.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/** The functions of the CUDA driver that we call. */
final class CudaDriver {
    static final String LIBRARY = "libcuda.so.1";

    private static final int OUT_OF_MEMORY = 2;

    private final SymbolLookup library = SymbolLookup.libraryLookup(LIBRARY, Arena.global());
    private final NativeFunction errorName = function("cuGetErrorName", 2);

    final NativeFunction init = function("cuInit", 1);
    final NativeFunction version = function("cuDriverGetVersion", 1);
    final NativeFunction deviceCount = function("cuDeviceGetCount", 1);
    final NativeFunction deviceGet = function("cuDeviceGet", 2);
    final NativeFunction deviceName = function("cuDeviceGetName", 3);
    final NativeFunction deviceMemory = function("cuDeviceTotalMem_v2", 2);
    final NativeFunction deviceAttribute = function("cuDeviceGetAttribute", 3);
    final NativeFunction retainContext = function("cuDevicePrimaryCtxRetain", 2);
    final NativeFunction setContext = function("cuCtxSetCurrent", 1);
    final NativeFunction synchronizeContext = function("cuCtxSynchronize", 0);
    final NativeFunction memoryInfo = function("cuMemGetInfo_v2", 2);
    final NativeFunction allocate = function("cuMemAlloc_v2", 2);
    final NativeFunction free = function("cuMemFree_v2", 1);
    final NativeFunction allocateHost = function("cuMemHostAlloc", 3);
    final NativeFunction freeHost = function("cuMemFreeHost", 1);
    final NativeFunction pointerAttributes = function("cuPointerGetAttributes", 4);
    final NativeFunction copyAsync = function("cuMemcpyAsync", 4);
    final NativeFunction createStream = function("cuStreamCreateWithPriority", 3);
    final NativeFunction awaitEvent = function("cuStreamWaitEvent", 3);
    final NativeFunction createEvent = function("cuEventCreate", 2);
    final NativeFunction recordEvent = function("cuEventRecord", 2);
    final NativeFunction destroyEvent = function("cuEventDestroy_v2", 1);
    final NativeFunction destroyStream = function("cuStreamDestroy_v2", 1);
    final NativeFunction queryStream = function("cuStreamQuery", 1);
    final NativeFunction synchronizeStream = function("cuStreamSynchronize", 1);
    final NativeFunction loadModule = function("cuModuleLoadData", 2);
    final NativeFunction unloadModule = function("cuModuleUnload", 1);
    final NativeFunction moduleFunction = function("cuModuleGetFunction", 3);
    final NativeFunction setFunctionAttribute = function("cuFuncSetAttribute", 3);
    final NativeFunction launch = function("cuLaunchKernel", 11);

    private NativeFunction function(String name, int arguments) {
        return new NativeFunction(library, name, arguments);
    }

    /** Calls a function, and throws OUT_OF_MEMORY or DEVICE_FAULT unless it succeeds. */
    void call(NativeFunction function, long... arguments) {
        int status = function.call(arguments);
        if (status != 0) {
            throw new CoppiceException(
                    status == OUT_OF_MEMORY ? ErrorCode.OUT_OF_MEMORY : ErrorCode.DEVICE_FAULT,
                    "The GPU answered " + function.name() + " with " + describe(status));
        }
    }

    /** Calls a function whose first argument points to its result, an integer or a handle, and returns that. */
    long result(NativeFunction function, long... others) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            long[] arguments = new long[others.length + 1];
            arguments[0] = result.address();
            System.arraycopy(others, 0, arguments, 1, others.length);
            call(function, arguments);
            return result.get(JAVA_LONG, 0);
        }
    }

    String describe(int status) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(ADDRESS);
            return errorName.call(status, name.address()) == 0
                    ? name.get(ADDRESS, 0).reinterpret(Integer.MAX_VALUE).getString(0)
                    : "error " + status;
        }
    }
}
