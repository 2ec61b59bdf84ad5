package dev.coppice.lib.frame.cudf;

import dev.coppice.lib.csv.RecordScanner;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.KernelSource;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.text.DatePattern;
import dev.coppice.lib.text.DecimalToDouble;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The kernels that decode text. They depend on no file, so a process compiles and loads them once, and keeps them. */
final class TextKernels {
    /** The text that one thread scans for record ends. */
    static final int SPAN_BYTES = 256;

    /** The summaries that one thread combines. */
    static final int FAN_OUT = 32;

    /** What {@code decodeRecords} says of a record: a blank line, a good row, or one for the CPU. */
    static final byte NO_ROW = 0;

    static final byte ROW = 1;
    static final byte HARD = 2;

    /** A type's code in the kernels is its position here. */
    static final List<ColumnType> TYPES = List.of(ColumnType.values());

    private static @Nullable CompletableFuture<Optional<TextKernels>> loading;

    final GpuModule.Kernel summarizeSpans;
    final GpuModule.Kernel combineSummaries;
    final GpuModule.Kernel spreadPositions;
    final GpuModule.Kernel markRecords;
    final GpuModule.Kernel decodeRecords;
    final GpuModule.Kernel packValidity;
    final GpuModule.Kernel copyStrings;

    private TextKernels(GpuModule module) {
        summarizeSpans = module.kernel("summarizeSpans");
        combineSummaries = module.kernel("combineSummaries");
        spreadPositions = module.kernel("spreadPositions");
        markRecords = module.kernel("markRecords");
        decodeRecords = module.kernel("decodeRecords");
        packValidity = module.kernel("packValidity");
        copyStrings = module.kernel("copyStrings");
    }

    /** The first call starts the compiler in the background. The result is empty on a machine without NVRTC. */
    static synchronized CompletableFuture<Optional<TextKernels>> load() {
        if (loading == null || loading.isCompletedExceptionally()) {
            loading = CompletableFuture.supplyAsync(
                    TextKernels::compileAndLoad,
                    task -> Thread.ofPlatform().name("text-kernels").daemon().start(task));
        }
        return loading;
    }

    private static Optional<TextKernels> compileAndLoad() {
        try {
            return Optional.of(new TextKernels(source().load(Gpu.get())));
        } catch (CoppiceException e) {
            if (e.code() != ErrorCode.DEVICE_UNAVAILABLE) {
                throw e;
            }
            System.getLogger(TextKernels.class.getName())
                    .log(System.Logger.Level.WARNING, "Text files will be decoded on the CPU. " + e.getMessage());
            return Optional.empty();
        }
    }

    static KernelSource source() {
        Map<String, Object> macros = new HashMap<>(Map.of(
                "SPAN_BYTES",
                SPAN_BYTES,
                "FAN_OUT",
                FAN_OUT,
                "NO_ROW",
                NO_ROW,
                "ROW",
                ROW,
                "HARD",
                HARD,
                "MAX_RECORD_BYTES",
                RecordScanner.MAX_RECORD_BYTES,
                "DIRECTIVE",
                DatePattern.DIRECTIVE,
                "MIN_EXPONENT",
                "(" + DecimalToDouble.MIN_EXPONENT + ")",
                "MAX_EXPONENT",
                DecimalToDouble.MAX_EXPONENT));
        TYPES.forEach(type -> macros.put(type.name(), TYPES.indexOf(type)));
        return new KernelSource(
                TextKernels.class, List.of("records.cu", "numbers.cu", "times.cu", "fields.cu"), macros);
    }
}
