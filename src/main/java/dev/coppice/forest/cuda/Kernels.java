package dev.coppice.forest.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.cuda.Gpu;
import dev.coppice.cuda.GpuModule;
import dev.coppice.cuda.Nvrtc;
import dev.coppice.forest.Link;
import dev.coppice.forest.Precision;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The compiled kernels. They depend on no model, so a process compiles them once. */
final class Kernels implements AutoCloseable {
    private static final Map<List<String>, byte[]> COMPILED = new ConcurrentHashMap<>();

    private final GpuModule module;

    Kernels(Gpu gpu) {
        module = new GpuModule(gpu, COMPILED.computeIfAbsent(options(), options -> compile(gpu.architecture())));
    }

    static byte[] compile(int architecture) {
        return Nvrtc.load().compile(read("common.cuh") + read("walk.cu") + read("ranked.cu"), architecture, options());
    }

    private static List<String> options() {
        // A fused multiply-add would round differently from the CPU.
        List<String> options = new ArrayList<>(List.of("--fmad=false", "-DLEAST_GAP=" + Link.LEAST_GAP));
        for (Link.Kind kind : Link.Kind.values()) {
            options.add("-DLINK_" + kind.name() + "=" + code(kind));
        }
        WalkLayout.constants().forEach((name, value) -> options.add("-D" + name + "=" + value));
        RankedLayout.constants().forEach((name, value) -> options.add("-D" + name + "=" + value));
        return options;
    }

    @SuppressWarnings("EnumOrdinal") // the kernels are compiled with these same numbers
    static int code(Link.Kind kind) {
        return kind.ordinal();
    }

    /** One of the kernels named {@code FAMILY_PRECISION_VARIANT}. */
    GpuModule.Kernel find(String family, Precision precision, String variant) {
        return module.kernel(family + "_" + precision.name().toLowerCase(Locale.ROOT) + "_" + variant);
    }

    private static String read(String resource) {
        try (InputStream in = Objects.requireNonNull(Kernels.class.getResourceAsStream(resource), resource)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        module.close();
    }
}
