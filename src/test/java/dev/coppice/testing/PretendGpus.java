package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.cuda.Gpu;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes one real GPU pass for up to four, so that XGBoost's all-reduce runs through the real NCCL. That shows whether
 * training is right, and nothing about its speed: the ranks take turns on the GPU, and talk over loopback.
 *
 * <p>An {@code nvidia-smi} of its own lists the GPU under abbreviations of its UUID, all of which CUDA accepts. {@code
 * pretend-gpus.c} gets those past the checks of XGBoost and NCCL.
 */
public final class PretendGpus {
    /** The first groups of {@code GPU-8932f937-d72c-4106-c12f-20bd9faed9f6} end here. */
    private static final List<Integer> ABBREVIATIONS = List.of(12, 17, 22, 27);

    /** What can happen to one rank in the middle of an all-reduce. */
    public enum Fault {
        KILL,
        FREEZE
    }

    private final Path folder;
    private final Map<String, String> environment;

    public PretendGpus(Path parent, int count) throws IOException {
        folder = Files.createTempDirectory(parent, "pretend-gpus");
        String uuid = realUuid();
        String listing = IntStream.range(0, count)
                .mapToObj(i -> "echo '%d, %s, %d, Pretended %d'\n"
                        .formatted(
                                i,
                                uuid.substring(0, ABBREVIATIONS.get(i)),
                                Gpu.get().totalBytes() >> 20,
                                i))
                .collect(Collectors.joining());
        Path smi = Files.writeString(folder.resolve("nvidia-smi"), "#!/bin/sh\n" + listing);
        Files.setPosixFilePermissions(smi, PosixFilePermissions.fromString("rwx------"));
        Path library = NativeSource.compile("pretend-gpus.c", folder.resolve("pretend-gpus.so"), List.of("-ldl"));
        environment = Map.of(
                "PATH", folder + File.pathSeparator + System.getenv("PATH"),
                "CUDA_VISIBLE_DEVICES", uuid.substring(0, ABBREVIATIONS.getFirst()),
                "LD_PRELOAD", library.toString(),
                "PRETEND_GPUS", folder.toString(),
                "NCCL_IB_DISABLE", "1");
    }

    private static String realUuid() throws IOException {
        String first = System.getenv().getOrDefault("CUDA_VISIBLE_DEVICES", "0").split(",", 2)[0];
        Process smi = new ProcessBuilder("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader", "--id=" + first)
                .redirectErrorStream(true)
                .start();
        String uuid = new String(smi.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(uuid).startsWith("GPU-");
        return uuid;
    }

    /** For the process that starts the executors: a standalone worker, or a service with a {@code host} pool. */
    public Map<String, String> environment() {
        return environment;
    }

    /** The fault will strike one rank, a hundred all-reduces from now. */
    public void arm(Fault fault) throws IOException {
        Files.createFile(folder.resolve(fault.name().toLowerCase(Locale.ROOT)));
    }

    /** The bytes of each message that XGBoost has given NCCL to all-reduce since the last call, for each process. */
    public Map<String, List<Long>> takeAllReduces() throws IOException {
        Path file = folder.resolve("all-reduces");
        List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
        Files.deleteIfExists(file);
        return lines.stream()
                .map(line -> line.split(" ", 2))
                .collect(Collectors.groupingBy(
                        fields -> fields[0],
                        Collectors.mapping(fields -> Long.valueOf(fields[1]), Collectors.toList())));
    }
}
