package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.Stream;

/** A private temporary folder, made on first use and removed on close. */
final class ScratchFolder implements AutoCloseable {
    private final Path path;
    private int names;

    ScratchFolder(Path parent) {
        this.path = parent.toAbsolutePath().resolve("duckdb-" + UUID.randomUUID());
    }

    Path path() {
        return path;
    }

    /** An unused name in the folder. */
    synchronized Path newPath() {
        try {
            return Files.createDirectories(path).resolve(Integer.toString(names++));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A name for just this file. DuckDB takes any path as a glob, so one with such marks goes through a link. */
    String plainName(Path file) {
        if (file.startsWith(path) || file.toString().chars().noneMatch(c -> "*?[\\".indexOf(c) >= 0)) {
            return file.toString();
        }
        try {
            return Files.createSymbolicLink(newPath(), file).toString();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    CoppiceException failure(IOException cause) {
        return new CoppiceException(
                ErrorCode.STORAGE_FAILED, "Cannot use the scratch folder %s: %s.".formatted(path, cause), cause);
    }

    @Override
    public synchronized void close() {
        if (names == 0) {
            return;
        }
        names = 0;
        try (Stream<Path> paths = Files.walk(path)) {
            for (Path each : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(each);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }
}
