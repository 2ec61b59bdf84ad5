package dev.coppice.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.cuda.Gpu;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Fitting, transforming and whole-table steps, as jobs on each device, beside the same work in DuckDB's SQL. */
@Command(name = "etl", description = "Fitting, transforming and whole-table steps, beside DuckDB")
final class EtlSuite extends Suite {
    enum Part {
        CRITEO,
        TABLES,
        WINDOWS,
        MEMORY
    }

    enum Answer {
        YES,
        NO
    }

    @Option(names = "parts", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}")
    List<Part> parts = List.of(Part.values());

    @Option(names = "devices", split = ",", description = "Some of cpu and cuda; by default all that the machine has")
    @Nullable
    List<Processor> processors;

    @Option(names = "rows", description = "The rows of the table; the default depends on the device")
    @Nullable
    Integer rows;

    @Option(names = "runs", description = "How often each line is measured")
    int runs = 3;

    @Option(names = "minCount", description = "The least count of a category")
    @Nullable
    Integer minCount;

    @Option(names = "folder", description = "Where the generated files go")
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "byHand", description = "no to leave out the hand-written SQL of criteo and windows")
    Answer byHand = Answer.YES;

    @Option(
            names = "keys",
            split = ",",
            description = "The windows' keys, some of: ${COMPLETION-CANDIDATES}. With none, the SQL can take minutes")
    List<WindowLines.Key> keys = List.of(WindowLines.Key.values());

    @Override
    void run(Report report) {
        boolean gpu = Gpu.whyUnavailable().isEmpty();
        List<String> devices = Processor.names(processors, Processor.fastest(), Processor.CPU);
        try (EtlBench bench = new EtlBench(folder, runs)) {
            int rows = requireNonNullElse(this.rows, gpu ? 50_000_000 : 5_000_000);
            int minCount = requireNonNullElse(
                    this.minCount, ClickFiles.recipe().findPath("minCount").asInt());
            ClickFiles clicks;
            // The service warms up while the files are generated.
            try (EtlService service = parts.equals(List.of(Part.MEMORY)) ? null : bench.serve(Map.of())) {
                clicks = parts.contains(Part.CRITEO) || parts.contains(Part.MEMORY)
                        ? new ClickFiles(bench, rows, minCount)
                        : null;
                if (parts.contains(Part.CRITEO)) {
                    CriteoLines criteo = new CriteoLines(bench, requireNonNull(service), requireNonNull(clicks));
                    criteo.run(devices, report);
                    if (byHand == Answer.YES) {
                        criteo.compareWithSql(report);
                    }
                    criteo.checkOutputs(report);
                }
                if (parts.contains(Part.TABLES)) {
                    new TableLines(bench, requireNonNull(service)).run(devices, report);
                }
                if (parts.contains(Part.WINDOWS)) {
                    new WindowLines(bench, requireNonNull(service), rows)
                            .run(keys, devices, byHand == Answer.YES, report);
                }
            }
            if (parts.contains(Part.MEMORY)) {
                new MemoryLines(bench, devices.getFirst()).run(requireNonNull(clicks), report);
            }
        }
    }
}
