package dev.coppice.service.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.coppice.testing.NativeSource;
import dev.coppice.testing.PoolMember;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code doctor} on a pool, and on machines that it and a joining worker must refuse. */
public class DoctorIT {
    /** What it prints, if it ends with that status. */
    public static String doctor(Map<String, String> environment, int status, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-jar",
                System.getProperty("coppice.service.jar"),
                "doctor"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process doctor = builder.start();
        String printed = new String(doctor.getInputStream().readAllBytes(), UTF_8);
        assertThat(doctor.onExit().join().exitValue()).as(printed).isEqualTo(status);
        return printed;
    }

    @Test
    void timesTheAllReduceOfAServicesPool() throws IOException {
        String url = TestService.shared().process().base().toString();

        assertThat(doctor(Map.of(), 0, url, "2"))
                .containsPattern("ok +All-reduce +2 workers on 1 host.* ms for 8 bytes, .* GB/s on the bus at 64 MiB")
                .contains("The pool is ready.");
        assertThat(doctor(Map.of(), 1, url, "1000")).containsPattern("FAILED +All-reduce +Cannot use 1000 workers");
        assertThat(doctor(Map.of(), 2, "head:8080")).contains("takes a service's URL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 13000 580.65.06   | 70 Tesla V100-SXM2-16GB        | the Tesla V100-SXM2-16GB has compute capability 7.0; Coppice needs 7.5
            0 12020 535.104.05  | 70 Tesla V100-SXM2-16GB        | the Tesla V100-SXM2-16GB has compute capability 7.0
            0 13000 580.65.06   | 90 NVIDIA H100,61 Quadro P400  | the Quadro P400 has compute capability 6.1
            0 12020 535.104.05  | 75 Tesla T4                    | the NVIDIA driver 535.104.05 runs CUDA 12.2; Coppice needs CUDA 13, which takes driver 580
            803 13000 470.82.01 | 75 Tesla T4                    | the NVIDIA driver 470.82.01 answers error 803
            """)
    void refusesAnOldGpuOrDriverByName(String driver, String gpus, String reason, @TempDir Path folder)
            throws IOException {
        assertThat(doctor(machine(driver, gpus, folder), 1))
                .containsPattern("FAILED +GPU +" + Pattern.quote(reason))
                .contains("1 check(s) failed.");
    }

    @Test
    void aWorkerWithAnOldGpuDoesNotJoin(@TempDir Path folder) throws IOException {
        Map<String, String> v100 = machine("0 13000 580.65.06", "70 Tesla V100-SXM2-16GB", folder);

        try (PoolMember worker = new PoolMember("worker", "spark://127.0.0.1:0", folder, v100)) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> ProcessHandle.of(worker.pid()).isEmpty());
            assertThat(worker.log())
                    .contains("Cannot run the worker: the Tesla V100-SXM2-16GB has compute capability 7.0");
        }
    }

    /** The environment in which {@code old-driver.c} is the NVIDIA driver, with every function that Coppice binds. */
    private static Map<String, String> machine(String driver, String gpus, Path folder) throws IOException {
        String described = Files.readString(Path.of("src/test/resources/native/old-driver.c"));
        List<String> others = Pattern.compile("\"(cu[A-Z]\\w+)\"")
                .matcher(Files.readString(Path.of("src/main/java/dev/coppice/lib/cuda/CudaDriver.java")))
                .results()
                .map(found -> found.group(1))
                .filter(function -> !described.contains(" " + function + "("))
                .map(function -> "-Wl,--defsym=" + function + "=unsupported")
                .toList();
        Path library = NativeSource.compile("old-driver.c", folder.resolve("libcuda.so.1"), others);
        Files.copy(library, folder.resolve("libnvidia-ml.so.1"));
        return Map.of("LD_LIBRARY_PATH", folder.toString(), "OLD_DRIVER", driver, "OLD_GPUS", gpus);
    }
}
