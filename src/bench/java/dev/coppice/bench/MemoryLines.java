package dev.coppice.bench;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** What jobs hold under a small budget: the resident memory of their process, or on a GPU what they take of the GPU. */
final class MemoryLines {
    private static final long CPU_BUDGET = 256L << 20;
    private static final long GPU_BUDGET = 2L << 30;
    private static final int TEXT_BYTES = 500;
    private static final Duration POLL = Duration.ofMillis(5);

    private record Measured(EtlService.Run run, double peakMib) {}

    private final EtlBench bench;
    private final String device;
    private final boolean gpu;
    private final long budget;

    MemoryLines(EtlBench bench, String device) {
        this.bench = bench;
        this.device = device;
        gpu = device.equals("cuda");
        budget = gpu ? GPU_BUDGET : CPU_BUDGET;
    }

    void run(ClickFiles clicks, Report report) {
        report.section("Memory on %s, under a budget of %,d MiB".formatted(device, budget >> 20));
        long free = gpu ? Gpu.get().freeBytes() : 0;
        Map<String, String> settings = gpu
                ? Map.of(
                        "coppice.worker.gpu-memory-share",
                        Double.toString((double) budget / Gpu.get().totalBytes()))
                : Map.of("coppice.worker.memory", Long.toString(budget));
        try (EtlService service = bench.serve(settings)) {
            ProcessHandle driver = service.driver();
            LongSupplier used = gpu ? () -> free - Gpu.get().freeBytes() : () -> residentBytes(driver);
            report.figure("Idle", "MiB", used.getAsLong() / 0x1p20);

            int rows = (int) Math.ceilDiv(4 * budget, TEXT_BYTES);
            String huge = service.register(List.of(OneRowGroup.write(bench.fresh(".parquet"), rows, TEXT_BYTES)));
            Measured one = measure(
                    used, () -> service.transform(huge, "[{\"derive\": {\"size\": \"length(text)\"}}]", device));
            if (one.run.rows() != rows) {
                throw new CoppiceException(
                        ErrorCode.INTERNAL, "Of " + rows + " rows, " + one.run.rows() + " were written.");
            }
            String group = "One row group that decodes to %,d MiB: ".formatted(((long) rows * TEXT_BYTES) >> 20);
            report.figure(group + "time", "s", one.run.seconds());
            report.figure(group + "peak", "MiB", one.peakMib);

            String tenth = service.register(clicks.tenth());
            String all = service.register(clicks.files());
            service.transform(service.register(clicks.few()), clicks.steps(), device);
            Measured small = measure(used, () -> service.transform(tenth, clicks.steps(), device));
            Measured large = measure(used, () -> service.transform(all, clicks.steps(), device));
            for (Measured each : List.of(small, large)) {
                report.figure("Criteo recipe, %,d rows: time".formatted(each.run.rows()), "s", each.run.seconds());
                report.figure(
                        "Criteo recipe, %,d rows: of which fitting".formatted(each.run.rows()),
                        "s",
                        each.run.result().at("/seconds/fit").asDouble());
                report.figure("Criteo recipe, %,d rows: peak".formatted(each.run.rows()), "MiB", each.peakMib);
            }
            report.note("Ten times the rows took %.1f x the time and %.2f x the peak memory."
                    .formatted(large.run.seconds() / small.run.seconds(), large.peakMib / small.peakMib));
        }
    }

    private static Measured measure(LongSupplier used, Supplier<EtlService.Run> job) {
        CompletableFuture<EtlService.Run> run = CompletableFuture.supplyAsync(job);
        long peak = 0;
        while (!run.isDone()) {
            peak = Math.max(peak, used.getAsLong());
            LockSupport.parkNanos(POLL.toNanos());
        }
        return new Measured(run.join(), peak / 0x1p20);
    }

    static long residentBytes(ProcessHandle process) {
        try {
            return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                    .filter(line -> line.startsWith("VmRSS:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                    .sum();
        } catch (IOException e) {
            throw new CoppiceException(
                    ErrorCode.INTERNAL, "Cannot measure memory without Linux's /proc. Leave that part out.", e);
        }
    }
}
