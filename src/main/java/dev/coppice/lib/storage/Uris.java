package dev.coppice.lib.storage;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads URIs as people type them, which {@link java.net.URI} refuses for a space or a brace. */
final class Uris {
    private static final Pattern SCHEME =
            Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):(?://([^/]*))?(.*)", Pattern.DOTALL);
    private static final String ACCOUNT = "[a-z0-9]{3,24}";
    private static final Pattern AZURE = Pattern.compile(
            "([a-z0-9][a-z0-9-]{2,62}|\\$[a-z]+)(?:@(" + ACCOUNT + ")(?:\\.(?:dfs|blob)\\.([a-z0-9.-]+))?)?");
    private static final Pattern BUCKET = Pattern.compile("[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]");
    private static final Pattern SIGNED = Pattern.compile(
            "(?i)[?&;](sig|sv|signature|x-(?:goog|amz)-[a-z-]+|AWSAccessKeyId|access_token)=|AccountKey=|://[^/@]*:[^/@]*@");

    private Uris() {}

    static boolean isAccount(String name) {
        return name.matches(ACCOUNT);
    }

    static Address parse(String uri) {
        // Where the URI is not repeated, that is because it may hold a password or a signature.
        if (SIGNED.matcher(uri).find()) {
            throw invalid(
                    "a URI with a password or a signature",
                    "credentials belong in a connection, which the request then names");
        }
        Matcher parts = SCHEME.matcher(uri.strip());
        if (!parts.matches()) {
            throw invalid(uri, "it is not a URI. Write a local path as file:///folder/name.csv");
        }
        String scheme = parts.group(1).toLowerCase(Locale.ROOT);
        String host = Objects.requireNonNullElse(parts.group(2), "").toLowerCase(Locale.ROOT);
        String path = parts.group(3);
        Address address = switch (scheme) {
            case "file" -> local(uri, host, path);
            case "abfss", "abfs", "az", "wasbs", "wasb" -> azure(uri, host, path);
            case "gs", "gcs" -> gcs(uri, host, path);
            case "s3", "s3a", "s3n" -> s3(host, path);
            default ->
                throw invalid(
                        "a " + scheme + ": URI",
                        "the scheme is unknown. Use abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH, gs://BUCKET/PATH, s3://BUCKET/PATH or file:///PATH, or upload the file");
        };
        if (Percent.decode(path).indexOf('\0') >= 0) {
            throw invalid(uri, "a path cannot hold a null character");
        }
        return address;
    }

    private static Address local(String uri, String host, String path) {
        if (!(host.isEmpty() || host.equals("localhost")) || !path.startsWith("/")) {
            throw invalid(uri, "a file: URI takes three slashes and an absolute path, as in file:///folder/name.csv");
        }
        return new Address(null, "", null, null, path);
    }

    private static Address azure(String uri, String host, String path) {
        Matcher parts = AZURE.matcher(host);
        if (!parts.matches()) {
            throw invalid(
                    uri,
                    "write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH, or az://CONTAINER/PATH. Only a connection can set an endpoint");
        }
        return new Address(Cloud.AZURE, parts.group(1), parts.group(2), parts.group(3), path);
    }

    private static Address gcs(String uri, String host, String path) {
        if (!BUCKET.matcher(host).matches()) {
            throw invalid(
                    uri,
                    "write gs://BUCKET/PATH, with no wildcard in the bucket's name. Only a connection can set an endpoint");
        }
        return new Address(Cloud.GCS, host, null, null, path);
    }

    /** The URI is not repeated: Hadoop's once held a key, and a secret with a slash in it is not told from a path. */
    private static Address s3(String host, String path) {
        if (!BUCKET.matcher(host).matches()) {
            throw invalid(
                    "that s3: URI",
                    "write s3://BUCKET/PATH, with no wildcard in the bucket's name. Only a connection can set an endpoint or a key");
        }
        return new Address(Cloud.S3, host, null, null, path);
    }

    /** A folder named in configuration, by URI or by path. */
    static Address configured(String folder) {
        return parse(
                SCHEME.matcher(folder).matches()
                        ? folder
                        : Location.local(Path.of(folder)).uri());
    }

    static CoppiceException invalid(String uri, String reason) {
        return invalidRequest("Cannot use %s: %s.".formatted(uri, reason));
    }
}
