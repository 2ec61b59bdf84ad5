package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Suggestions;
import dev.coppice.forest.Forest;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.cpu.CpuForest;
import dev.coppice.forest.engine.ForestEngine;
import dev.coppice.forest.engine.ForestRuntime;
import dev.coppice.forest.engine.GpuStatus;
import dev.coppice.forest.engine.Placement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * The forest engine beside XGBoost. The words {@code taxi} and {@code grid} choose a part, {@code cpu} and {@code gpu} a
 * device; without them, all run. {@code --plot=FILE} draws the grid as SVG.
 */
public final class ForestSuite implements Suite {
    private static final List<String> WORDS = List.of("taxi", "grid", "cpu", "gpu");
    private static final String PLOT = "--plot=";

    /** Small batches take this many rows in turn. */
    private static final int VARIED_ROWS = 1024;

    /** For the second JVM, which has narrower vectors. */
    public static void main(String[] args) {
        new ForestSuite().run(List.of(args), new Report(System.out));
    }

    @Override
    public void run(List<String> args, Report report) {
        for (String arg : args) {
            if (!WORDS.contains(arg) && !arg.startsWith(PLOT)) {
                throw new CoppiceException(
                        ErrorCode.INVALID_REQUEST,
                        "Cannot run the forest benchmark '" + arg + "'. " + Suggestions.hint(arg, WORDS));
            }
        }
        try (ForestRuntime runtime = new ForestRuntime()) {
            runtime.warmUp();
            boolean cpu = chosen(args, "cpu", "gpu");
            boolean gpu = chosen(args, "gpu", "cpu");
            if (gpu && runtime.gpuStatus().state() != GpuStatus.State.READY) {
                report.note("The GPU lines are left out: " + runtime.gpuStatus().detail());
                gpu = false;
            }
            if (chosen(args, "taxi", "grid")) {
                report.section("Taxi model: 100 trees, depth 8, 11 features, synthetic trips");
                TaxiLines taxi = new TaxiLines(runtime, report);
                if (gpu) {
                    taxi.gpu();
                }
                if (cpu) {
                    taxi.cpu();
                    repeatWithAvx2(report);
                }
            }
            if (chosen(args, "grid", "taxi")) {
                Map<String, double[]> ratios = new LinkedHashMap<>();
                if (cpu) {
                    grid("CPU, one thread", ForestSuite::onCpu, report, ratios);
                }
                if (gpu) {
                    grid("GPU, rows on the device", (cell, model) -> onGpu(runtime, cell, model), report, ratios);
                }
                for (String arg :
                        args.stream().filter(arg -> arg.startsWith(PLOT)).toList()) {
                    Files.writeString(Path.of(arg.substring(PLOT.length())), GridPlot.svg(GridCell.ALL, ratios));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean chosen(List<String> args, String word, String other) {
        return args.contains(word) || !args.contains(other);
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
                        ForestSuite.class.getName(),
                        "taxi",
                        "cpu")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String table = new String(child.getInputStream().readAllBytes(), UTF_8);
        if (child.onExit().join().exitValue() != 0) {
            throw new IllegalStateException("The run with -XX:UseAVX=2 failed");
        }
        report.note(table.strip().replaceFirst("## .*", "## The same with -XX:UseAVX=2"));
    }

    private static void grid(
            String device, BiFunction<GridCell, byte[], Duel> measure, Report report, Map<String, double[]> all) {
        report.section("Generated forests: " + device);
        double[] ratios = new double[GridCell.ALL.size()];
        for (int i = 0; i < ratios.length; i++) {
            GridCell cell = GridCell.ALL.get(i);
            Duel duel = measure.apply(cell, GridModel.json(cell));
            report.time(cell.label(), "us", duel.ours() * 1e6, "XGBoost", duel.xgboost() * 1e6);
            ratios[i] = duel.ratio();
        }
        all.put(device, ratios);
        double[] sorted = Arrays.stream(ratios).sorted().toArray();
        report.figure("Median ratio", "x", sorted[sorted.length / 2]);
        report.figure("Least ratio", "x", sorted[0]);
    }

    private static Duel onCpu(GridCell cell, byte[] model) {
        Matrix rows = cell.batch(Math.max(cell.rows(), VARIED_ROWS));
        return Duel.onCpu(cell.forest(model), model, rows, cell.rows());
    }

    private static Duel onGpu(ForestRuntime runtime, GridCell cell, byte[] model) {
        Forest forest = cell.forest(model);
        try (ForestEngine engine = runtime.load(forest, Placement.CUDA)) {
            return Duel.onGpu(engine, model, cell.batch(cell.rows()));
        }
    }
}
