package dev.coppice.service.python;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.coppice.testing.TestService;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks clients/python with the tools of its environment.yml, and runs its tests against the real service. */
class PythonClientIT {
    private static final String PYTHON = "COPPICE_TEST_PYTHON";
    private static final String CLIENT = "clients/python";

    @TempDir
    Path folder;

    @BeforeAll
    static void findPython() {
        if (System.getenv(PYTHON) == null) {
            String lack = "The Python client's tests need " + PYTHON + " to name a Python that has the packages of "
                    + CLIENT + "/environment.yml.";
            assertThat(System.getenv("CI")).as(lack).isNotEqualTo("true");
            System.err.println("Skipped. " + lack);
            abort(lack);
        }
    }

    @Test
    void ruffFindsNothing() throws Exception {
        run(".", Map.of(), "ruff", "check", CLIENT, "examples", "src/test/peers");
        run(".", Map.of(), "ruff", "format", "--check", CLIENT, "examples");
    }

    @Test
    void theTypesAreRight() throws Exception {
        run(CLIENT, Map.of(), "mypy");
    }

    @Test
    void itsTestsPass() throws Exception {
        String url = TestService.shared().process().base().toString();

        run(CLIENT, Map.of("COPPICE_URL", url), "pytest", "--quiet");
    }

    private void run(String directory, Map<String, String> environment, String... module) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getenv(PYTHON), "-m"));
        command.addAll(List.of(module));
        Path output = folder.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(new File(directory))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            boolean passed = process.waitFor(5, TimeUnit.MINUTES) && process.exitValue() == 0;
            assertThat(passed).as("%s%n%s", command, Files.readString(output)).isTrue();
        } finally {
            process.destroyForcibly();
        }
    }
}
