package dev.coppice.storage;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads URIs as people type them, which {@link java.net.URI} refuses for a space or a brace. */
final class Uris {
    private static final Pattern SCHEME =
            Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):(?://([^/]*))?(.*)", Pattern.DOTALL);
    private static final Set<String> CLOUDS = Set.of("abfss", "abfs", "az", "gs", "gcs");

    private Uris() {}

    /** The path of a {@code file:} URI, still encoded. */
    static String localPath(String uri) {
        Matcher parts = SCHEME.matcher(uri.strip());
        if (!parts.matches()) {
            throw invalid(uri, "it is not a URI. Write a local path as file:///folder/name.csv");
        }
        String scheme = parts.group(1).toLowerCase(Locale.ROOT);
        if (!scheme.equals("file")) {
            // The rest is not repeated, since it may hold a password or a signature.
            String reason = CLOUDS.contains(scheme) ? "cloud storage is not supported yet" : "the scheme is unknown";
            throw invalid("a " + scheme + ": URI", reason + ". Use a file: URI, or upload the file");
        }
        String host = parts.group(2);
        String path = parts.group(3);
        if (!(host == null || host.isEmpty() || host.equalsIgnoreCase("localhost")) || !path.startsWith("/")) {
            throw invalid(uri, "a file: URI takes three slashes and an absolute path, as in file:///folder/name.csv");
        }
        if (Percent.decode(path).indexOf('\0') >= 0) {
            throw invalid(uri, "a path cannot hold a null character");
        }
        return path;
    }

    /** A folder named in configuration, by URI or by path. */
    static Location configured(String folder) {
        return Location.local(Path.of(SCHEME.matcher(folder).matches() ? Percent.decode(localPath(folder)) : folder));
    }

    static CoppiceException invalid(String uri, String reason) {
        return new CoppiceException(ErrorCode.INVALID_REQUEST, "Cannot use %s: %s.".formatted(uri, reason));
    }
}
