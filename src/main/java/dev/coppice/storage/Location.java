package dev.coppice.storage;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.file.Path;
import java.util.List;

/**
 * One file or folder, never a glob: either a percent-encoded absolute URI, or a path relative to the storage root,
 * which stays true when that root moves.
 */
public record Location(@JsonValue String uri) {
    private static final String AUTHORITY = "://";

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Location {
        uri = uri.endsWith("/") && !uri.endsWith(":///") ? uri.substring(0, uri.length() - 1) : uri;
        List<String> names = List.of(path(uri).split("/", -1));
        if (names.contains("..") || names.contains(".") || (!uri.contains(AUTHORITY) && names.contains(""))) {
            throw new IllegalArgumentException("Not a normal location: '" + uri + "'");
        }
    }

    /** A place under the storage root, such as {@code models/fare/1}. */
    public static Location stored(String path) {
        return new Location(Percent.encode(path));
    }

    static Location local(Path path) {
        return new Location(
                "file://" + Percent.encode(path.toAbsolutePath().normalize().toString()));
    }

    /** A file or folder below this one. {@code path} is plain text, with slashes between names. */
    public Location child(String path) {
        return new Location(uri + (uri.endsWith("/") ? "" : "/") + Percent.encode(path));
    }

    public boolean isStored() {
        return !uri.contains(AUTHORITY);
    }

    /** The decoded path, without scheme or host. */
    public String path() {
        return path(uri);
    }

    private static String path(String uri) {
        int authority = uri.indexOf(AUTHORITY);
        if (authority < 0) {
            return Percent.decode(uri);
        }
        int slash = uri.indexOf('/', authority + AUTHORITY.length());
        return slash < 0 ? "/" : Percent.decode(uri.substring(slash));
    }

    /** The plain path from {@code folder}, which must hold this location, down to it. */
    String below(Location folder) {
        String rest = path().substring(folder.path().length());
        return rest.startsWith("/") ? rest.substring(1) : rest;
    }

    @Override
    public String toString() {
        return uri;
    }
}
