package dev.coppice.service.cli.commands;

import dev.coppice.service.cli.ProgressBar;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** The files that commands are given, where {@code -} is standard input or output. */
final class LocalFiles {
    static final String STANDARD = "-";

    private LocalFiles() {}

    static InputStream open(String file, Shell shell) throws IOException {
        if (file.equals(STANDARD)) {
            return shell.in();
        }
        if (Files.isDirectory(Path.of(file))) {
            throw new UsageException(file + " is a folder. Name one file.");
        }
        return Files.newInputStream(Path.of(file));
    }

    static byte[] read(String file, Shell shell) throws IOException {
        try (InputStream in = open(file, shell)) {
            return in.readAllBytes();
        }
    }

    /** In bytes, or -1 for a pipe. */
    static long size(String file) throws IOException {
        return !file.equals(STANDARD) && Files.isRegularFile(Path.of(file)) ? Files.size(Path.of(file)) : -1;
    }

    /** Shows how much of a stream has been read. Where its size is not known, that is only the megabytes. */
    static InputStream showing(InputStream in, long size, ProgressBar bar) {
        return new FilterInputStream(in) {
            private long count;

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int read = super.read(bytes, offset, length);
                count += Math.max(0, read);
                // Small files pass too quickly for a bar to say anything.
                if (count >= 1_000_000) {
                    bar.show(size > 0 ? (double) count / size : read < 0 ? 1 : 0, count / 1_000_000 + " MB");
                }
                return read;
            }
        };
    }

    static String describe(IOException failure) {
        return switch (failure) {
            case NoSuchFileException e -> "No such file or folder: " + e.getFile();
            case AccessDeniedException e -> "Permission denied: " + e.getFile();
            case FileAlreadyExistsException e -> e.getFile() + " exists. --force replaces it.";
            default -> String.valueOf(failure.getMessage());
        };
    }
}
