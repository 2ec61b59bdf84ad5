package dev.coppice.lib.storage.gcs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.gax.retrying.RetrySettings;
import com.google.auth.Credentials;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.StorageOptions;
import com.google.cloud.storage.StorageRetryStrategy;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;

/**
 * A connection's clients.
 *
 * @param once makes one attempt at each request
 * @param resuming retries by itself, since only it knows how to ask where a large upload broke off
 */
record GcsClients(Storage once, Storage resuming) {
    private static final String PUBLIC_ENDPOINT = "https://storage.googleapis.com";

    static GcsClients of(Connection connection) {
        Credentials credentials = credentials(connection);
        return new GcsClients(
                client(connection, credentials, 1), client(connection, credentials, connection.attempts()));
    }

    private static Storage client(Connection connection, Credentials credentials, int attempts) {
        RetrySettings retries = StorageOptions.getDefaultRetrySettings().toBuilder()
                .setMaxAttempts(attempts)
                .setInitialRetryDelayDuration(Duration.ofMillis(200))
                .setMaxRetryDelayDuration(Duration.ofSeconds(15))
                .setTotalTimeoutDuration(Duration.ofMinutes(10))
                .build();
        return StorageOptions.http()
                .setHost(Objects.requireNonNullElse(connection.endpoint(), PUBLIC_ENDPOINT))
                // No request on objects uses a project, but without one the SDK asks the metadata server for it.
                .setProjectId("unused")
                .setCredentials(credentials)
                .setRetrySettings(retries)
                .setStorageRetryStrategy(StorageRetryStrategy.getUniformStorageRetryStrategy())
                .build()
                .getService();
    }

    private static Credentials credentials(Connection connection) {
        try {
            return switch (connection.credential()) {
                case Credential.Anonymous _ -> NoCredentials.getInstance();
                case Credential.ServiceAccount(Secret json) ->
                    ServiceAccountCredentials.fromStream(
                            new ByteArrayInputStream(json.value().getBytes(UTF_8)));
                case Credential.PlatformIdentity _ -> GoogleCredentials.getApplicationDefault();
                case Credential.AccountKey _, Credential.Sas _, Credential.ServicePrincipal _, Credential.AccessKey _ ->
                    throw new IllegalArgumentException("Not a Google credential");
            };
        } catch (IOException | IllegalArgumentException _) {
            // The parser's message may quote the key.
            String reason = connection.credential() instanceof Credential.ServiceAccount
                    ? "its file is not a service account's JSON key"
                    : "this machine has no default credentials";
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "Cannot use the connection '%s': %s.".formatted(connection.name(), reason));
        }
    }
}
