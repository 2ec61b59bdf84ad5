package dev.coppice.service.catalog;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.storage.Cloud;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** One named way into a cloud. Every name here is one word, so that an environment variable can spell it. */
public interface ConnectionSettings {
    /** {@code azure}, {@code gcs} or {@code s3}. */
    Cloud type();

    /** The Azure storage account. */
    Optional<String> account();

    /** The address to use in place of the vendor's public one. */
    Optional<String> endpoint();

    /** The Azure account's key, or the id of an S3 access key, with {@link #secret}. */
    Optional<String> key();

    /** An Azure shared access signature. */
    Optional<String> sas();

    /** An Azure service principal's tenant, with {@link #client} and {@link #secret}. */
    Optional<String> tenant();

    Optional<String> client();

    Optional<String> secret();

    /** Where a service principal signs in, if not in Azure's public cloud. */
    Optional<String> authority();

    /** A Google service account's JSON key. */
    Optional<Path> file();

    /** {@code default}, for the platform's own identity. */
    Optional<String> identity();

    /** The session token of a temporary S3 access key. */
    Optional<String> token();

    /** Where an S3 bucket is first looked for. */
    Optional<String> region();

    /** {@code path} or {@code virtual}: where an S3 request names its bucket. */
    Optional<Connection.Style> style();

    OptionalInt attempts();

    default Connection connection(String name) {
        List<Credential> given = new ArrayList<>();
        boolean s3 = type() == Cloud.S3;
        Connection.require(s3 || token().isEmpty(), name, "token is for S3 only");
        if (!s3) {
            key().ifPresent(key -> given.add(new Credential.AccountKey(new Secret(key))));
        } else if (Stream.of(key(), secret(), token()).anyMatch(Optional::isPresent)) {
            Connection.require(key().isPresent() && secret().isPresent(), name, "an access key needs key and secret");
            given.add(new Credential.AccessKey(
                    key().orElseThrow().strip(),
                    new Secret(secret().orElseThrow()),
                    token().map(Secret::new).orElse(null)));
        }
        sas().ifPresent(token -> given.add(new Credential.Sas(new Secret(token))));
        if (Stream.of(tenant(), client(), authority()).anyMatch(Optional::isPresent) || (!s3 && secret().isPresent())) {
            Connection.require(
                    Stream.of(tenant(), client(), secret()).allMatch(Optional::isPresent),
                    name,
                    "a service principal needs tenant, client and secret");
            given.add(new Credential.ServicePrincipal(
                    tenant().orElseThrow(),
                    client().orElseThrow(),
                    new Secret(secret().orElseThrow()),
                    authority().orElse(null)));
        }
        file().ifPresent(file -> given.add(new Credential.ServiceAccount(read(name, file))));
        identity().ifPresent(identity -> {
            Connection.require(identity.equals("default"), name, "identity can only be 'default'");
            given.add(new Credential.PlatformIdentity());
        });
        Connection.require(given.size() <= 1, name, "it has more than one credential. Keep one");
        return new Connection(
                name,
                type(),
                given.isEmpty() ? new Credential.Anonymous() : given.getFirst(),
                account().orElse(null),
                endpoint().map(address -> address.replaceFirst("/+$", "")).orElse(null),
                attempts().orElse(Connection.DEFAULT_ATTEMPTS),
                region().orElse(null),
                style().orElse(null));
    }

    /** Quarkus passes over a variable that it cannot place, which would leave a connection absent or anonymous. */
    static void checkVariable(String variable) {
        String settings =
                "TYPE|ACCOUNT|ENDPOINT|KEY|SAS|TENANT|CLIENT|SECRET|AUTHORITY|FILE|IDENTITY|TOKEN|REGION|STYLE|ATTEMPTS";
        if (variable.startsWith("COPPICE_CONNECTIONS_")
                && !variable.matches("COPPICE_CONNECTIONS_[A-Z0-9]+_(" + settings + ")")) {
            throw invalidRequest(
                    "Unknown setting %s. Write COPPICE_CONNECTIONS_NAME_SETTING, with a name of one word, and one of %s."
                            .formatted(variable, settings.replace("|", ", ")));
        }
    }

    private static Secret read(String name, Path file) {
        try {
            return new Secret(Files.readString(file));
        } catch (IOException e) {
            // Not the path, in case the key itself was given in its place.
            throw invalidRequest("Cannot use the connection '%s': its file cannot be read (%s)."
                    .formatted(name, e.getClass().getSimpleName()));
        }
    }
}
