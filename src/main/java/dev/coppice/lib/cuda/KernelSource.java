package dev.coppice.lib.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * CUDA source that is compiled as one module. No multiply and add are fused, since that would round differently from
 * the CPU.
 *
 * @param files resources that lie beside {@code owner}, in order
 * @param macros the constants that the host shares with the kernels
 */
public record KernelSource(Class<?> owner, List<String> files, Map<String, ?> macros) {
    private record Key(KernelSource source, int architecture) {}

    private static final Map<Key, byte[]> COMPILED = new ConcurrentHashMap<>();

    /**
     * Machine code for a {@link Gpu#architecture}, which a process compiles once. Throws DEVICE_UNAVAILABLE without
     * NVRTC.
     */
    public byte[] compile(int architecture) {
        // With computeIfAbsent, sources whose hashes collide would wait for each other.
        Key key = new Key(this, architecture);
        byte[] cubin = COMPILED.get(key);
        if (cubin == null) {
            List<String> options = new ArrayList<>(List.of("--fmad=false", "--device-as-default-execution-space"));
            macros.forEach((name, value) -> options.add("-D" + name + "=" + value));
            cubin = Nvrtc.load()
                    .compile(files.stream().map(this::read).collect(Collectors.joining("\n")), architecture, options);
            COMPILED.put(key, cubin);
        }
        return cubin;
    }

    /** The caller closes the result. */
    public GpuModule load(Gpu gpu) {
        return new GpuModule(gpu, compile(gpu.architecture()));
    }

    private String read(String file) {
        try (InputStream in = requireNonNull(owner.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
