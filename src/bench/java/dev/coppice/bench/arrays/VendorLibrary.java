package dev.coppice.bench.arrays;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A numerical library that is installed on this machine. Its functions take integers and pointers, all passed as longs. */
enum VendorLibrary {
    OPENBLAS("libopenblas.so.0", "OpenBLAS (the package libopenblas0-pthread, or openblas)"),
    FFTW("libfftw3_threads.so.3", "FFTW (the package libfftw3-double3, or fftw-libs)"),
    CUBLAS("libcublas.so.13", "CUDA 13's cuBLAS, or set CUDA_HOME"),
    CUFFT("libcufft.so.12", "CUDA 13's cuFFT, or set CUDA_HOME"),
    CUSOLVER("libcusolver.so.12", "CUDA 13's cuSOLVER, or set CUDA_HOME");

    private static final Map<String, MethodHandle> FUNCTIONS = new ConcurrentHashMap<>();

    private final String file;
    private final String remedy;

    VendorLibrary(String file, String remedy) {
        this.file = file;
        this.remedy = remedy;
    }

    /** Calls a function whose answer is 0 if it succeeded. */
    void check(String function, Object... arguments) {
        int status = (int) call(JAVA_INT, function, arguments);
        if (status != 0) {
            throw new CoppiceException(ErrorCode.DEVICE_FAULT, function + " answered " + status);
        }
    }

    /** Calls a function that gives a pointer, or nothing of use. */
    long call(String function, Object... arguments) {
        return (long) call(JAVA_LONG, function, arguments);
    }

    Object call(MemoryLayout answer, String function, Object... arguments) {
        MethodHandle handle = FUNCTIONS.computeIfAbsent(function, _ -> bind(answer, function, arguments.length));
        try {
            return handle.invokeWithArguments(
                    Stream.of(arguments).map(VendorLibrary::word).toList());
        } catch (Throwable e) {
            throw CoppiceException.from(e);
        }
    }

    private MethodHandle bind(MemoryLayout answer, String function, int arguments) {
        MemoryLayout[] words = Collections.nCopies(arguments, JAVA_LONG).toArray(MemoryLayout[]::new);
        return Linker.nativeLinker().downcallHandle(load().findOrThrow(function), FunctionDescriptor.of(answer, words));
    }

    private SymbolLookup load() {
        String toolkit = System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda");
        IllegalArgumentException failure = null;
        for (String name : List.of(file, toolkit + "/lib64/" + file)) {
            try {
                return SymbolLookup.libraryLookup(name, Arena.global());
            } catch (IllegalArgumentException e) {
                failure = e;
            }
        }
        throw new CoppiceException(
                ErrorCode.DEVICE_UNAVAILABLE, file + " was not found. Install " + remedy + ".", failure);
    }

    private static long word(Object argument) {
        return switch (argument) {
            case MemorySegment memory -> memory.address();
            case DeviceMemory memory -> memory.address();
            case Character letter -> letter;
            default -> ((Number) argument).longValue();
        };
    }
}
