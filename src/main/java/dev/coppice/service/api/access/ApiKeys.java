package dev.coppice.service.api.access;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The configured keys. Digests are compared, and all of them, so that the time taken tells nothing of any key. */
final class ApiKeys {
    private record Key(byte[] digest, Role role, String name) {}

    private static final Pattern ENTRY = Pattern.compile("(?:([A-Za-z][\\w.-]{0,63})=)?(\\w+):(.+)", Pattern.DOTALL);

    private final List<Key> keys = new ArrayList<>();

    ApiKeys(List<String> entries) {
        for (String entry : entries) {
            Matcher parts = ENTRY.matcher(entry.strip());
            Optional<Role> role = parts.matches() ? Role.granted(parts.group(2)) : Optional.empty();
            if (role.isEmpty()) {
                // The entry is not repeated, since it may be a bare key.
                throw invalidRequest(
                        "Entry " + (keys.size() + 1)
                                + " of COPPICE_API_KEYS must be role:key, with the role predict, read, write or admin. A name may come first, as in ci=write:key.");
            }
            keys.add(new Key(
                    digest(parts.group(3)),
                    role.get(),
                    requireNonNullElse(parts.group(1), Integer.toString(keys.size() + 1))));
        }
    }

    boolean isEmpty() {
        return keys.isEmpty();
    }

    /** The highest role of this key; {@code ANYONE} if it is none of them. */
    Role roleOf(String token) {
        byte[] given = digest(token);
        Role found = Role.ANYONE;
        for (Key key : keys) {
            if (MessageDigest.isEqual(key.digest(), given) && key.role().includes(found)) {
                found = key.role();
            }
        }
        return found;
    }

    /** The name of this key or, if it has none, its place in the list from 1. */
    Optional<String> nameOf(String token) {
        byte[] given = digest(token);
        Key found = null;
        for (Key key : keys) {
            if (MessageDigest.isEqual(key.digest(), given)
                    && (found == null || key.role().includes(found.role()))) {
                found = key;
            }
        }
        return Optional.ofNullable(found).map(Key::name);
    }

    private static byte[] digest(String key) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
