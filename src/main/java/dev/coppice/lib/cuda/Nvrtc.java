package dev.coppice.lib.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.stream.Stream;

/** NVIDIA's run-time compiler for CUDA C++. Thread-safe. It needs no GPU. */
public final class Nvrtc {
    private static final String LIBRARY = "libnvrtc.so.13";

    private final SymbolLookup library;

    private Nvrtc(SymbolLookup library) {
        this.library = library;
    }

    /** Looks on the system's library path, then in the toolkit that {@code CUDA_HOME} names or /usr/local/cuda. */
    public static Nvrtc load() {
        String toolkit = System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda");
        IllegalArgumentException failure = null;
        for (String name : List.of(LIBRARY, toolkit + "/lib64/" + LIBRARY)) {
            try {
                return new Nvrtc(SymbolLookup.libraryLookup(name, Arena.global()));
            } catch (IllegalArgumentException e) {
                failure = e;
            }
        }
        throw new CoppiceException(
                ErrorCode.DEVICE_UNAVAILABLE,
                "Cannot compile GPU kernels: " + LIBRARY + " was not found. Install CUDA 13's NVRTC, or set CUDA_HOME.",
                failure);
    }

    /** Machine code for a {@link Gpu#architecture}. */
    public byte[] compile(String source, int architecture, List<String> options) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment holder = arena.allocate(JAVA_LONG);
            call(
                    "nvrtcCreateProgram",
                    holder.address(),
                    arena.allocateFrom(source).address(),
                    0,
                    0,
                    0,
                    0);
            long program = holder.get(JAVA_LONG, 0);
            try {
                long[] texts = Stream.concat(Stream.of("--gpu-architecture=sm_" + architecture), options.stream())
                        .mapToLong(option -> arena.allocateFrom(option).address())
                        .toArray();
                long list = arena.allocateFrom(JAVA_LONG, texts).address();
                if (new NativeFunction(library, "nvrtcCompileProgram", 3).call(program, texts.length, list) != 0) {
                    throw failure(fetch("nvrtcGetProgramLog", program, arena).getString(0));
                }
                return fetch("nvrtcGetCUBIN", program, arena).toArray(JAVA_BYTE);
            } finally {
                call("nvrtcDestroyProgram", holder.address());
            }
        }
    }

    private MemorySegment fetch(String getter, long program, Arena arena) {
        MemorySegment size = arena.allocate(JAVA_LONG);
        call(getter + "Size", program, size.address());
        MemorySegment content = arena.allocate(size.get(JAVA_LONG, 0));
        call(getter, program, content.address());
        return content;
    }

    private void call(String name, long... arguments) {
        int status = new NativeFunction(library, name, arguments.length).call(arguments);
        if (status != 0) {
            throw failure(name + " answered " + status);
        }
    }

    private static CoppiceException failure(String reason) {
        return new CoppiceException(ErrorCode.DEVICE_UNAVAILABLE, "Cannot compile GPU kernels: " + reason.strip());
    }
}
