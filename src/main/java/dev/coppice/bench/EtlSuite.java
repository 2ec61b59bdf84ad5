package dev.coppice.bench;

import static java.util.Objects.requireNonNull;

import dev.coppice.cuda.Gpu;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Fitting, transforming and whole-table steps, as jobs on each device, beside the same work in DuckDB's SQL. */
final class EtlSuite implements Suite {
    @Override
    public void run(List<String> args, Report report) {
        SuiteOptions options =
                new SuiteOptions(args, "parts", "devices", "rows", "runs", "minCount", "folder", "byHand");
        boolean gpu = Gpu.whyUnavailable().isEmpty();
        List<String> parts = options.choices("parts", "criteo,tables,memory", "criteo", "tables", "memory");
        List<String> devices = options.choices("devices", gpu ? "cuda,cpu" : "cpu", "cuda", "cpu");
        int runs = options.number("runs", 3);
        try (EtlBench bench =
                new EtlBench(Path.of(options.text("folder", System.getProperty("java.io.tmpdir"))), runs)) {
            int rows = options.number("rows", gpu ? 50_000_000 : 5_000_000);
            int minCount = options.number(
                    "minCount", ClickFiles.recipe().findPath("minCount").asInt());
            ClickFiles clicks;
            // The service warms up while the files are generated.
            try (EtlService service = parts.equals(List.of("memory")) ? null : bench.serve(Map.of())) {
                clicks = parts.equals(List.of("tables")) ? null : new ClickFiles(bench, rows, minCount);
                if (parts.contains("criteo")) {
                    CriteoLines criteo = new CriteoLines(bench, requireNonNull(service), requireNonNull(clicks));
                    criteo.run(devices, report);
                    if (options.choices("byHand", "yes", "yes", "no").contains("yes")) {
                        criteo.compareWithSql(report);
                    }
                    criteo.checkOutputs(report);
                }
                if (parts.contains("tables")) {
                    new TableLines(bench, requireNonNull(service)).run(devices, report);
                }
            }
            if (parts.contains("memory")) {
                new MemoryLines(bench, devices.getFirst()).run(requireNonNull(clicks), report);
            }
        }
    }
}
