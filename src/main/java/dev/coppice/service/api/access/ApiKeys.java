package dev.coppice.service.api.access;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The configured keys. Digests are compared, and all of them, so that the time taken tells nothing of any key. */
final class ApiKeys {
    private record Key(byte[] digest, Role role) {}

    private final List<Key> keys = new ArrayList<>();

    ApiKeys(List<String> entries) {
        for (String entry : entries) {
            String[] parts = entry.strip().split(":", 2);
            Optional<Role> role = Role.granted(parts[0]);
            if (role.isEmpty() || parts.length < 2 || parts[1].isEmpty()) {
                // The entry is not repeated, since it may be a bare key.
                throw invalidRequest("Entry " + (keys.size() + 1)
                        + " of COPPICE_API_KEYS must be role:key, with the role predict, read, write or admin.");
            }
            keys.add(new Key(digest(parts[1]), role.get()));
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

    /** Which entry has this key, counted from 1; 0 if none has. */
    int positionOf(String token) {
        byte[] given = digest(token);
        int found = 0;
        for (int i = 0; i < keys.size(); i++) {
            found = MessageDigest.isEqual(keys.get(i).digest(), given) ? i + 1 : found;
        }
        return found;
    }

    private static byte[] digest(String key) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
