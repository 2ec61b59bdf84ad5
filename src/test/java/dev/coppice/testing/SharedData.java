package dev.coppice.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Public data that may not be redistributed, and so lies outside the repository. */
public final class SharedData {
    private SharedData() {}

    /** The folder, whether or not it exists: {@code COPPICE_TEST_DATA}, else {@code ../shared/data}. */
    public static Path root() {
        return Path.of(System.getenv().getOrDefault("COPPICE_TEST_DATA", "../shared/data"))
                .toAbsolutePath()
                .normalize();
    }

    /** A file or folder of the data. Without it the test is skipped, or fails when {@code CI=true}. */
    public static Path path(String relative) {
        Path path = root().resolve(relative);
        if ("true".equals(System.getenv("CI")) && !Files.exists(path)) {
            throw new AssertionError("CI needs " + path);
        }
        assumeTrue(Files.exists(path), () -> "No public data at " + path);
        return path;
    }
}
