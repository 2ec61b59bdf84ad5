package dev.coppice.service.cli.commands;

import com.google.common.io.MoreFiles;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.ProgressBar;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.UUID;

/** Saves an answer to a file, which appears only once it is whole, or writes it to standard output. */
record FileDownload(String file, boolean replace) {
    /** The format that a file's name asks for. */
    static String datasetFormat(String file) {
        return switch (extension(file)) {
            case "csv" -> "csv";
            case "parquet", "pq" -> "parquet";
            case "arrow", "arrows" -> "arrow";
            default ->
                throw new UsageException(
                        "Cannot tell the format of '%s'. End its name in .csv, .parquet or .arrows.".formatted(file));
        };
    }

    static String extension(String file) {
        return MoreFiles.getFileExtension(Path.of(file)).toLowerCase(Locale.ROOT);
    }

    void checkTarget() throws IOException {
        Path target = Path.of(file).toAbsolutePath();
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new UsageException(file + " is not a file. For standard output, give -.");
        }
        if (Files.exists(target) && !replace) {
            throw new FileAlreadyExistsException(file);
        }
        if (!Files.isDirectory(target.resolveSibling(""))) {
            throw new NoSuchFileException(String.valueOf(target.getParent()));
        }
    }

    /** Gives the bytes that were written. */
    long fetch(ApiClient api, String path, Output output) throws IOException {
        if (file.equals(LocalFiles.STANDARD)) {
            return copy(api, path, output.shell().out(), output);
        }
        checkTarget();
        Path target = Path.of(file);
        Path partial = target.resolveSibling(".coppice-" + UUID.randomUUID() + ".part");
        partial.toFile().deleteOnExit();
        try {
            long bytes;
            try (OutputStream out = Files.newOutputStream(partial)) {
                bytes = copy(api, path, out, output);
            }
            if (replace) {
                Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                Files.move(partial, target);
            }
            return bytes;
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static long copy(ApiClient api, String path, OutputStream out, Output output) throws IOException {
        HttpResponse<InputStream> answer = api.open("GET", path, BodyPublishers.noBody());
        long size = answer.headers().firstValueAsLong("Content-Length").orElse(-1);
        try (ProgressBar bar = output.bar();
                InputStream in = LocalFiles.showing(answer.body(), size, bar)) {
            byte[] buffer = new byte[1 << 16];
            long bytes = 0;
            for (int count = receive(in, buffer); count >= 0; count = receive(in, buffer)) {
                out.write(buffer, 0, count);
                output.checkWritten();
                bytes += count;
            }
            return bytes;
        }
    }

    /** Tells a fault of the connection from one of the file. */
    private static int receive(InputStream in, byte[] buffer) {
        try {
            return in.read(buffer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
