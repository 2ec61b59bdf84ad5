package dev.coppice.lib.storage.s3;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.storage.CloudException;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Secret;
import java.net.URI;
import java.time.Duration;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Builds a connection's client, from its settings alone. Only the default identity looks at the machine. */
final class S3Clients {
    /** Answers for any of AWS's public buckets, or says where it is. Most other stores take it too. */
    private static final String FIRST_REGION = "us-east-1";

    /** One pool for all clients, which are never closed. It is large enough that no reader waits for it. */
    private static final SdkHttpClient HTTP = Apache5HttpClient.builder()
            .maxConnections(4096)
            .connectionTimeout(Duration.ofSeconds(10))
            // An attempt on a connection that the store has closed meanwhile would be wasted.
            .connectionMaxIdleTime(Duration.ofSeconds(10))
            .socketTimeout(Duration.ofMinutes(1))
            .build();

    private S3Clients() {}

    static S3Client of(Connection connection) {
        S3ClientBuilder builder = S3Client.builder()
                .httpClient(HTTP)
                .credentialsProvider(credentials(connection.credential()))
                .region(Region.of(requireNonNullElse(connection.region(), FIRST_REGION)))
                .crossRegionAccessEnabled(true)
                .forcePathStyle(connection.hasPathStyle())
                // The mode "auto", which the environment could choose, asks the metadata server.
                .defaultsMode(DefaultsMode.LEGACY)
                // Many other stores refuse the checksums that trail a chunked body. Writes carry an MD5 in their place.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .overrideConfiguration(client -> client.retryStrategy(AwsRetryStrategy.doNotRetry())
                        .defaultProfileFile(ProfileFile.aggregator().build()));
        if (connection.endpoint() != null) {
            builder.endpointOverride(URI.create(connection.endpoint()));
        }
        return builder.build();
    }

    private static AwsCredentialsProvider credentials(Credential credential) {
        return switch (credential) {
            case Credential.Anonymous _ -> AnonymousCredentialsProvider.create();
            case Credential.AccessKey(String id, Secret secret, Secret token) ->
                StaticCredentialsProvider.create(
                        token == null
                                ? AwsBasicCredentials.create(id, secret.value())
                                : AwsSessionCredentials.create(id, secret.value(), token.value()));
            case Credential.PlatformIdentity _ -> defaultChain();
            case Credential.AccountKey _,
                    Credential.Sas _,
                    Credential.ServicePrincipal _,
                    Credential.ServiceAccount _ -> throw new IllegalArgumentException("Not an S3 credential");
        };
    }

    private static AwsCredentialsProvider defaultChain() {
        AwsCredentialsProvider chain = DefaultCredentialsProvider.builder().build();
        return () -> {
            try {
                return chain.resolveCredentials();
            } catch (SdkException _) {
                throw CloudException.signIn();
            }
        };
    }
}
