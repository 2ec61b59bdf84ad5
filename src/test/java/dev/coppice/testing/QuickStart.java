package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.storage.Folders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;

/**
 * JVM flags that shorten the start of a service and its driver, which is most of a test's time: less compiling, and an
 * archive of each one's classes, recorded once a build.
 */
final class QuickStart {
    private static final String QUICK_COMPILER = "-XX:TieredStopAtLevel=1";
    private static final String OPTIMIZED_KERNELS = "-XX:+UnlockDiagnosticVMOptions -XX:CompilerDirectivesFile=\""
            + Path.of("src/test/resources/compiler-directives.json").toAbsolutePath() + "\"";
    /** Together these saved about a tenth of a start's CPU time on a virtual machine. Only Linux knows the last. */
    private static final String MEMORY =
            " -XX:+UseSerialGC -XX:+IgnoreUnrecognizedVMOptions -XX:+UseTransparentHugePages";

    private static final String ARCHIVE = "-XX:SharedArchiveFile";

    /** Maven sets it. A host without Maven may have no {@code jcmd} either, and records nothing. */
    private static final String FOLDER = System.getProperty("test.class-archives");

    private QuickStart() {}

    /** For the environment, where a driver or a pool's member finds them. */
    static String flags() {
        return withDriverArchive(QUICK_COMPILER);
    }

    /** For a service that lives for a test or a class: the quick compiler alone. */
    static Map<String, String> settings() {
        return settings(QUICK_COMPILER);
    }

    /** For a service that scores and clusters many rows, whose vector kernels need the optimizing compiler. */
    static Map<String, String> settingsWithOptimizedKernels() {
        return settings(OPTIMIZED_KERNELS);
    }

    /** The service has another class path than its driver, and so another archive. */
    private static Map<String, String> settings(String compiler) {
        return FOLDER == null
                ? Map.of(TestService.JVM_FLAGS, compiler)
                : Map.of(
                        TestService.JVM_FLAGS,
                        withDriverArchive(compiler),
                        ARCHIVE,
                        archive("service").toString());
    }

    private static String withDriverArchive(String compiler) {
        return FOLDER == null ? compiler : compiler + MEMORY + " " + ARCHIVE + "=\"" + archive("driver") + "\"";
    }

    private static synchronized File archive(String name) {
        File archive = new File(FOLDER, name + ".jsa");
        // Tests run in two processes.
        try (FileChannel lock =
                FileChannel.open(Path.of(FOLDER + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            var _ = lock.lock();
            if (archive.lastModified() < new File(System.getProperty("coppice.service.jar")).lastModified()) {
                recordBoth();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return archive;
    }

    private static void recordBoth() throws IOException {
        Path folder = Path.of(FOLDER, "recording").toAbsolutePath();
        Folders.empty(Path.of(FOLDER));
        Map<String, String> settings = Map.of(TestService.JVM_FLAGS, QUICK_COMPILER + " -XX:+RecordDynamicDumpInfo");
        try (TestService service = new TestService(folder, settings)) {
            String dataset = service.upload(Tables.prices(100));
            String model = service.train(TestService.request(dataset, "`rounds`: 2"))
                    .path("model")
                    .asText();
            service.predict(model, "{`x`: 4, `colour`: `blue`, `shop`: 1}");
            Process driver = dump(service.health("driver").path("pid").asLong(), "driver");
            for (Process dump : new Process[] {driver, dump(service.process().pid(), "service")}) {
                String output = new String(dump.getInputStream().readAllBytes(), UTF_8);
                assertThat(dump.onExit().join().exitValue()).as(output).isZero();
            }
        }
    }

    private static Process dump(long pid, String name) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                        Long.toString(pid),
                        "VM.cds",
                        "dynamic_dump",
                        "\"" + new File(FOLDER, name + ".jsa") + "\"")
                .redirectErrorStream(true)
                .start();
    }
}
