package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The test doubles that are written in C, under {@code src/test/resources/native}. They need Linux and {@code cc}. */
public final class NativeSource {
    private NativeSource() {}

    /** Builds a shared library, and gives its path back. */
    public static Path compile(String source, Path library, List<String> flags) throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "The doubles of NVIDIA's libraries need Linux");
        List<String> command = new ArrayList<>(List.of("cc", "-shared", "-fPIC", "-Wall", "-Werror"));
        command.addAll(List.of("-o", library.toString(), "src/test/resources/native/" + source));
        command.addAll(flags);
        Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        String printed = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.onExit().join().exitValue()).as(printed).isZero();
        return library;
    }
}
