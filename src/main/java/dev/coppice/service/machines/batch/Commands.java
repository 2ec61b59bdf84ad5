package dev.coppice.service.machines.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Runs a batch system's commands, with no shell. */
final class Commands {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    /**
     * The service's settings hold its secrets, which a job's record would show to others. Slurm's variables would filter
     * a listing, or narrow a cancel.
     */
    private static final String WITHHELD = "(COPPICE|QUARKUS|AZURE|GOOGLE|AWS|SQUEUE|SCANCEL)_.*|JAVA_OPTS";

    private Commands() {}

    /** What the command printed, if it succeeded. */
    static String run(List<String> command) {
        return run(command, System.getenv(), TIMEOUT);
    }

    static String run(List<String> command, Map<String, String> environment, Duration timeout) {
        String program = command.getFirst();
        try (Output output = new Output();
                Output errors = new Output()) {
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectOutput(output.file.toFile())
                    .redirectError(errors.file.toFile());
            // Slurm writes a job's log to the folder that it was submitted from.
            File home = new File(System.getProperty("user.home"));
            builder.directory(home.isDirectory() ? home : null);
            builder.environment().clear();
            builder.environment().putAll(environment);
            builder.environment().keySet().removeIf(name -> name.matches(WITHHELD));
            Process process = builder.start();
            process.getOutputStream().close();
            if (!process.waitFor(timeout)) {
                process.destroyForcibly();
                throw failure("%s did not answer within %d s.".formatted(program, timeout.toSeconds()));
            }
            if (process.exitValue() != 0) {
                throw failure("%s ended with status %d: %s"
                        .formatted(
                                program,
                                process.exitValue(),
                                (errors.text() + output.text()).strip().replaceAll("\\s+", " ")));
            }
            return output.text();
        } catch (IOException e) {
            throw failure("Cannot run " + program + ", which must be on the service's PATH: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure(program + " was interrupted.");
        }
    }

    static CoppiceException failure(String message) {
        return new CoppiceException(ErrorCode.DEVICE_UNAVAILABLE, message);
    }

    /** A file, since a pipe that nobody reads would stop a command that prints much. */
    private static final class Output implements AutoCloseable {
        private final Path file;

        Output() throws IOException {
            file = Files.createTempFile("batch", ".txt");
        }

        String text() throws IOException {
            return new String(Files.readAllBytes(file), UTF_8);
        }

        @Override
        public void close() throws IOException {
            Files.deleteIfExists(file);
        }
    }
}
