package dev.coppice.lib.storage;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.storage.azure.AzureContainer;
import dev.coppice.lib.storage.gcs.GcsBucket;
import dev.coppice.lib.storage.s3.S3Bucket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides where a cloud URI's requests go and what signs them. Nothing in a URI but an account's or a bucket's name becomes part of a host. */
final class Connections {
    private static final String PUBLIC_AZURE = "core.windows.net";
    private static final int KEPT_CLIENTS = 256;

    /** Clients hold tokens and open sockets, so all of a process's tasks share them. */
    private static final SequencedMap<Route, Bucket> CLIENTS = new LinkedHashMap<>(16, 0.75f, true);

    private record Route(Connection connection, String bucket) {}

    private final Map<String, Connection> byName = new TreeMap<>();

    Connections(List<Connection> connections) {
        connections.forEach(connection -> byName.put(key(connection.name()), connection));
    }

    /** An environment variable cannot spell case. */
    private static String key(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    Connection named(String name) {
        Connection found = byName.get(key(name));
        if (found == null) {
            // A long one may be a key that was pasted in the name's place.
            String shown = name.matches("[\\w.-]{0,32}") ? " '" + name + "'" : "";
            throw invalidRequest("Unknown connection%s: it must be a name from COPPICE_CONNECTIONS_*. %s"
                    .formatted(shown, Suggestions.hint(name, byName.keySet())));
        }
        return found;
    }

    /** The one spelling of a cloud address's bucket or container. */
    Location top(Address address, @Nullable String connection, @Nullable String account) {
        Connection chosen = choose(address, connection, account);
        String uri = switch (chosen.cloud()) {
            case AZURE -> "abfss://%s@%s.dfs.%s".formatted(address.bucket(), chosen.account(), domain(chosen));
            case GCS -> "gs://" + address.bucket();
            case S3 -> "s3://" + address.bucket();
        };
        return new Location(uri, connection == null ? null : chosen.name());
    }

    /** The store of a location from {@link #top}. The checks are made again, as configuration may have changed. */
    CloudStore store(Location location) {
        Location top = location.top();
        Address address = Uris.parse(top.uri());
        Connection connection = choose(address, top.connection(), null);
        List<String> fitting = byName.values().stream()
                .filter(each ->
                        each.cloud() == connection.cloud() && Objects.equals(each.account(), connection.account()))
                .map(Connection::name)
                .toList();
        return new CloudStore(
                top, client(new Route(connection, address.bucket())), new RetryingRequests(connection, fitting));
    }

    private Connection choose(Address address, @Nullable String name, @Nullable String givenAccount) {
        Cloud cloud = Objects.requireNonNull(address.cloud());
        String account = address.account() != null || cloud != Cloud.AZURE ? address.account() : givenAccount;
        String place = (cloud == Cloud.AZURE ? "the container '%s'" : "the bucket '%s'").formatted(address.bucket());
        if (account != null && !Uris.isAccount(account)) {
            throw Uris.invalid(
                    place, "'account' must be a storage account's name, of 3 to 24 small letters and digits");
        }
        if (name == null && account == null && cloud == Cloud.AZURE) {
            throw Uris.invalid(
                    place,
                    "no storage account is named. Add 'account' or 'connection', or write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH");
        }
        Connection connection = name == null ? Connection.anonymous(cloud, account) : named(name);
        if (connection.cloud() != cloud) {
            throw Uris.invalid(
                    place, "it is in %s, and the connection '%s' is for %s".formatted(cloud, name, connection.cloud()));
        }
        if (account != null && !account.equals(connection.account())) {
            throw Uris.invalid(
                    place,
                    "it is in the account '%s', and the connection '%s' is for '%s' only"
                            .formatted(account, name, connection.account()));
        }
        if (address.domain() != null && !address.domain().equals(domain(connection))) {
            throw Uris.invalid(
                    place,
                    "its host must end in dfs.%s. Only a connection can set another endpoint"
                            .formatted(domain(connection)));
        }
        return connection;
    }

    /** A national cloud's is told by its endpoint. */
    private static String domain(Connection connection) {
        Matcher host = Pattern.compile("https://[a-z0-9]+\\.(?:blob|dfs)\\.([a-z0-9.-]+)/?")
                .matcher(Objects.requireNonNullElse(connection.endpoint(), ""));
        return host.matches() ? host.group(1) : PUBLIC_AZURE;
    }

    /** Makes a cloud's client. No class of its SDK is loaded before this runs. */
    private static Bucket client(Route route) {
        synchronized (CLIENTS) {
            if (CLIENTS.size() > KEPT_CLIENTS) {
                CLIENTS.pollFirstEntry();
            }
            return CLIENTS.computeIfAbsent(
                    route, _ -> switch (route.connection().cloud()) {
                        case AZURE -> new AzureContainer(route.connection(), route.bucket());
                        case GCS -> new GcsBucket(route.connection(), route.bucket());
                        case S3 -> new S3Bucket(route.connection(), route.bucket());
                    });
        }
    }
}
