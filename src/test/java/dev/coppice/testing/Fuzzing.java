package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.error.CoppiceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Runs the fuzz targets under Jazzer, one for each core at a time. A target has {@code fuzzerTestOneInput} and {@code seeds}. */
public final class Fuzzing {
    public static final List<String> TARGETS = List.of(
            "dev.coppice.lib.model.ModelFileFuzzer",
            "dev.coppice.lib.pipeline.ExpressionFuzzer",
            "dev.coppice.service.api.predictions.RequestBodyFuzzer",
            "dev.coppice.service.api.predictions.oip.GrpcRequestFuzzer",
            "dev.coppice.lib.arrow.ArrowFuzzer",
            "dev.coppice.lib.frame.inspect.JsonLinesFuzzer",
            "dev.coppice.lib.csv.TextFuzzer");

    private Fuzzing() {}

    /** The arguments are the seconds for each target, the folder for corpora and findings, and any targets to keep to. */
    public static void main(String[] arguments) throws Exception {
        List<String> wanted = List.of(arguments).subList(2, arguments.length);
        try (ExecutorService pool =
                Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors())) {
            List<CompletableFuture<Boolean>> runs = TARGETS.stream()
                    .filter(target -> wanted.isEmpty() || wanted.contains(simpleName(target)))
                    .map(target -> CompletableFuture.supplyAsync(
                            () -> fuzz(target, arguments[0], Path.of(arguments[1])), pool))
                    .toList();
            System.exit(runs.stream().map(CompletableFuture::join).toList().contains(false) ? 1 : 0);
        }
    }

    private static boolean fuzz(String target, String seconds, Path root) {
        try {
            Path folder = root.resolve(simpleName(target)).toAbsolutePath();
            Path corpus = Files.createDirectories(folder.resolve("corpus"));
            for (byte[] seed : seeds(target)) {
                Files.write(corpus.resolve("seed-" + UUID.nameUUIDFromBytes(seed)), seed);
            }
            Path log = folder.resolve("log");
            int status = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx512m",
                            "-XX:+UseSerialGC",
                            "-XX:+EnableDynamicAgentLoading",
                            "--add-modules=jdk.incubator.vector",
                            "--enable-native-access=ALL-UNNAMED",
                            "--sun-misc-unsafe-memory-access=allow",
                            "-cp",
                            System.getProperty("java.class.path"),
                            "com.code_intelligence.jazzer.Jazzer",
                            "--target_class=" + target,
                            "--instrumentation_includes=dev.coppice.**",
                            "--custom_hook_includes=dev.coppice.**",
                            "--keep_going=20",
                            "--reproducer_path=" + folder,
                            "-artifact_prefix=" + folder + "/",
                            "-max_total_time=" + seconds,
                            "-max_len=16384",
                            "-timeout=30",
                            "-rss_limit_mb=2048",
                            corpus.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start()
                    .onExit()
                    .join()
                    .exitValue();
            List<String> lines = Files.readAllLines(log, ISO_8859_1);
            long findings = lines.stream()
                    .filter(line -> line.startsWith("== Java Exception"))
                    .count();
            String runs = lines.stream()
                    .filter(line -> line.startsWith("Done "))
                    .findAny()
                    .orElse("Stopped early");
            System.out.printf("%s: %s, %d finding(s). See %s%n", simpleName(target), runs, findings, log);
            return status == 0 && findings == 0;
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    @SuppressWarnings("unchecked")
    public static List<byte[]> seeds(String target) throws ReflectiveOperationException {
        return (List<byte[]>) Class.forName(target).getMethod("seeds").invoke(null);
    }

    public static String simpleName(String target) {
        return target.substring(target.lastIndexOf('.') + 1);
    }

    /** Whether the work succeeded. The only failure that it may have is one that blames its input. */
    public static boolean accepts(Runnable work) {
        try {
            work.run();
            return true;
        } catch (CoppiceException e) {
            if (e.code().status() >= 500) {
                throw e;
            }
            return false;
        }
    }

    public static List<byte[]> texts(String... texts) {
        return Stream.of(texts)
                .map(text -> TestService.json(text).getBytes(UTF_8))
                .toList();
    }

    /** The files of a folder, at any depth, that are small enough to be mutated. */
    public static List<byte[]> files(Path folder, String namePattern) throws IOException {
        List<byte[]> files = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
                if (file.getFileName().toString().matches(namePattern) && Files.size(file) <= 16_384) {
                    files.add(Files.readAllBytes(file));
                }
            }
        }
        return files;
    }
}
