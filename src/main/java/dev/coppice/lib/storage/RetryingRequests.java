package dev.coppice.lib.storage;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * Repeats a connection's requests while they fail in passing, and words their failures. The SDKs' own retries are off,
 * so that all clouds follow one policy, which also covers an answer that breaks off.
 *
 * @param fitting the configured connections that could serve the same place
 */
record RetryingRequests(Connection connection, List<String> fitting) {
    private static final long FIRST_PAUSE_MILLIS = 200;
    private static final long MAX_PAUSE_MILLIS = 15_000;

    /** A mistyped account is far likelier than a name server's hiccup, and should not take long to hear of. */
    private static final int UNKNOWN_HOST_ATTEMPTS = 3;

    /** Sends a request about a file, and gives empty if there is no such file. */
    <T> Optional<T> ifPresent(String verb, Location location, Supplier<T> request) {
        for (int attempt = 1; ; attempt++) {
            try {
                return Optional.of(request.get());
            } catch (CloudException refusal) {
                if (Thread.currentThread().isInterrupted()) {
                    throw ConcurrentRequests.interrupted();
                }
                if (refusal.kind() == CloudException.Kind.NO_FILE) {
                    return Optional.empty();
                }
                if (attempt >= attempts(refusal)) {
                    throw explain(refusal, verb, location);
                }
                pause(attempt);
            }
        }
    }

    /** Sends a request that does not need an existing file. */
    <T> T send(String verb, Location location, Supplier<T> request) {
        return ifPresent(verb, location, request).orElseThrow(() -> noBucket(verb, location));
    }

    private int attempts(CloudException refusal) {
        return switch (refusal.kind()) {
            case PASSING -> connection.attempts();
            case UNKNOWN_HOST -> Math.min(UNKNOWN_HOST_ATTEMPTS, connection.attempts());
            default -> 1;
        };
    }

    /** Sleeps for a random time in the upper half of the backoff, so that throttled workers do not return together. */
    private static void pause(int attempt) {
        long most = Math.min(MAX_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(attempt - 1, 20));
        try {
            Thread.sleep(ThreadLocalRandom.current().nextLong(most / 2, most));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ConcurrentRequests.interrupted();
        }
    }

    private CoppiceException explain(CloudException refusal, String verb, Location location) {
        String start = "Cannot %s %s: ".formatted(verb, location);
        String reason = refusal.getMessage();
        return switch (refusal.kind()) {
            case NO_FILE, NO_BUCKET -> noBucket(verb, location);
            case CHANGED -> StoredFile.changed(location, "changed");
            case DENIED ->
                new CoppiceException(
                        ErrorCode.ACCESS_DENIED,
                        start
                                + (connection.name().isEmpty()
                                        ? "it is not public (%s). %s".formatted(reason, askForConnection())
                                        : "the connection '%s' was denied (%s). Check that its credential is current, and may %s there."
                                                .formatted(connection.name(), reason, verb)));
            case UNKNOWN_HOST ->
                new CoppiceException(
                        ErrorCode.STORAGE_UNAVAILABLE,
                        start + reason + ". Check the account's or region's name, the endpoint and the network.");
            case PASSING, SPENT ->
                new CoppiceException(
                        ErrorCode.STORAGE_UNAVAILABLE,
                        start
                                + "the store is unreachable or busy; attempt %d was the last (%s). Try again later."
                                        .formatted(connection.attempts(), reason));
            case OTHER ->
                new CoppiceException(ErrorCode.STORAGE_FAILED, start + "the request failed (" + reason + ").");
        };
    }

    private CoppiceException noBucket(String verb, Location location) {
        String bucket = connection.cloud() == Cloud.AZURE ? "container" : "bucket";
        return new CoppiceException(
                ErrorCode.FILE_NOT_FOUND,
                "Cannot %s %s: there is no such %s%s"
                        .formatted(
                                verb,
                                location,
                                bucket,
                                connection.name().isEmpty()
                                        ? ", or it is not public. " + askForConnection()
                                        : ". Check its name."));
    }

    private String askForConnection() {
        return fitting.isEmpty()
                ? "Configure a connection with a credential, and name it in 'connection'."
                : "Name a connection in 'connection': " + String.join(" or ", fitting) + ".";
    }
}
