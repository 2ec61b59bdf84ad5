package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.cpu.CpuForest;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.forest.engine.GpuStatus;
import dev.coppice.lib.forest.engine.Placement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The forest engine beside XGBoost. */
@Command(name = "forest", description = "The forest engine, beside XGBoost")
final class ForestSuite extends Suite {
    /** Small batches take this many rows in turn. */
    private static final int VARIED_ROWS = 1024;

    enum Part {
        TAXI,
        DEPLOYED,
        RAGGED,
        GRID,
        DRIFT
    }

    enum Target {
        CPU,
        GPU
    }

    @Option(names = "part", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}")
    List<Part> parts = List.of(Part.values());

    @Option(names = "device", split = ",", description = "Some of cpu and gpu")
    List<Target> devices = List.of(Target.values());

    @Option(names = "plot", description = "Draws the grid into this SVG file")
    @Nullable
    Path plot;

    @Option(
            names = "models",
            description =
                    "A folder of models, each with float32 rows in NAME.rows.f32, to measure in place of the deployed shapes")
    @Nullable
    Path models;

    @Override
    void run(Report report) {

        try (ForestRuntime runtime = new ForestRuntime()) {
            long start = System.nanoTime();
            runtime.warmUp();
            double warmUp = (System.nanoTime() - start) / 1e6;
            boolean gpu = devices.contains(Target.GPU) && runtime.gpuStatus().state() == GpuStatus.State.READY;
            if (devices.contains(Target.GPU) && !gpu) {
                report.note("The GPU lines are left out: " + runtime.gpuStatus().detail());
            }
            if (parts.contains(Part.TAXI)) {
                report.section("Taxi model: 100 trees, depth 8, 11 features, synthetic trips");
                report.figure("Compile and warm the kernels, once a process", "ms", warmUp);
                TaxiLines taxi = new TaxiLines(runtime, report);
                if (gpu) {
                    taxi.gpu();
                }
                if (devices.contains(Target.CPU)) {
                    taxi.cpu();
                    repeatWithAvx2(report);
                }
            }
            if (parts.contains(Part.DEPLOYED)) {
                deployed(runtime, gpu, report);
            }
            if (parts.contains(Part.RAGGED)) {
                ragged(runtime, gpu, report);
            }
            if (parts.contains(Part.DRIFT) && devices.contains(Target.CPU)) {
                DriftLines.run(report);
            }
            if (parts.contains(Part.GRID)) {
                List<byte[]> files =
                        GridCell.ALL.parallelStream().map(GridModel::json).toList();
                Map<String, double[]> ratios = new LinkedHashMap<>();
                if (gpu) {
                    String title = "GPU, rows on the device";
                    ratios.put(title, grid(title, files, (cell, model) -> onGpu(runtime, cell, model), report));
                }
                if (devices.contains(Target.CPU)) {
                    String title = "CPU, one thread";
                    ratios.put(title, grid(title, files, ForestSuite::onCpu, report));
                }
                if (plot != null) {
                    Files.writeString(plot, GridPlot.svg(GridCell.ALL, ratios));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void deployed(ForestRuntime runtime, boolean gpu, Report report) throws IOException {
        Stream<BenchModel> each = models == null
                ? GridCell.DEPLOYED.stream().map(BenchModel::of)
                : BenchModel.find(models).stream().map(BenchModel::read);
        each.forEach(model -> {
            report.section(model.name());
            ModelLines lines = new ModelLines(runtime, report, model);
            if (gpu) {
                lines.gpu();
            }
            if (devices.contains(Target.CPU)) {
                lines.cpu();
            }
        });
    }

    private void ragged(ForestRuntime runtime, boolean gpu, Report report) {
        report.section("Ragged forests: 1M rows on the GPU, and 10,000 on one thread of the CPU");
        for (BenchModel model :
                GridCell.RAGGED.parallelStream().map(BenchModel::of).toList()) {
            ModelLines lines = new ModelLines(runtime, report, model);
            if (gpu) {
                lines.onDevice("GPU, " + model.name());
            }
            if (devices.contains(Target.CPU)) {
                lines.oneCore("CPU, " + model.name());
            }
        }
    }

    private static void repeatWithAvx2(Report report) throws IOException {
        if (CpuForest.vectorBits() <= 256 || !List.of("amd64", "x86_64").contains(System.getProperty("os.arch"))) {
            return;
        }
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:UseAVX=2",
                        "--add-modules=jdk.incubator.vector",
                        "--enable-native-access=ALL-UNNAMED",
                        "--class-path=" + System.getProperty("java.class.path"),
                        BenchMain.class.getName(),
                        "forest",
                        "part=taxi",
                        "device=cpu")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String table = new String(child.getInputStream().readAllBytes(), UTF_8);
        if (child.onExit().join().exitValue() != 0) {
            throw new IllegalStateException("The run with -XX:UseAVX=2 failed");
        }
        report.note(
                table.substring(table.indexOf("## ")).strip().replaceFirst("## .*", "## The same with -XX:UseAVX=2"));
    }

    private static double[] grid(
            String title, List<byte[]> models, BiFunction<GridCell, byte[], PairedTiming> measure, Report report) {
        report.section("Generated forests: " + title);
        double[] ratios = new double[models.size()];
        for (int i = 0; i < ratios.length; i++) {
            GridCell cell = GridCell.ALL.get(i);
            PairedTiming timing = measure.apply(cell, models.get(i));
            report.time(cell.label(), "us", timing.ours() * 1e6, "XGBoost", timing.xgboost() * 1e6);
            ratios[i] = timing.ratio();
        }
        double[] sorted = Arrays.stream(ratios).sorted().toArray();
        report.figure("Median ratio", "x", sorted[sorted.length / 2]);
        report.figure("Least ratio", "x", sorted[0]);
        return ratios;
    }

    private static PairedTiming onCpu(GridCell cell, byte[] model) {
        Matrix rows = cell.batch(Math.max(cell.rows(), VARIED_ROWS));
        return PairedTiming.onCpu(cell.forest(model), model, rows, cell.rows());
    }

    private static PairedTiming onGpu(ForestRuntime runtime, GridCell cell, byte[] model) {
        try (ForestEngine engine = runtime.load(cell.forest(model), Placement.CUDA)) {
            return PairedTiming.onGpu(engine, model, cell.batch(cell.rows()));
        }
    }
}
