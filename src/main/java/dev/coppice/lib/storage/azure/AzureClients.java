package dev.coppice.lib.storage.azure;

import com.azure.core.client.traits.AzureNamedKeyCredentialTrait;
import com.azure.core.client.traits.AzureSasCredentialTrait;
import com.azure.core.client.traits.TokenCredentialTrait;
import com.azure.core.credential.AzureNamedKeyCredential;
import com.azure.core.credential.AzureSasCredential;
import com.azure.core.http.HttpClient;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import com.azure.storage.file.datalake.DataLakeFileSystemClient;
import com.azure.storage.file.datalake.DataLakeServiceClientBuilder;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Secret;
import java.time.Duration;
import java.util.Objects;

/** Builds a connection's clients. They use the JDK's HTTP client, since Quarkus and Spark each bring another Netty. */
final class AzureClients {
    private static final RequestRetryOptions ONE_ATTEMPT =
            new RequestRetryOptions(RetryPolicyType.FIXED, 1, (Duration) null, null, null, null);

    private final Connection connection;
    private final String endpoint;
    private final HttpClient http = new JdkHttpClientBuilder().build();

    AzureClients(Connection connection) {
        this.connection = connection;
        this.endpoint = Objects.requireNonNullElse(
                connection.endpoint(), "https://%s.blob.core.windows.net".formatted(connection.account()));
    }

    BlobContainerClient blobs(String container) {
        return signed(new BlobServiceClientBuilder()
                        .endpoint(endpoint.replaceFirst("^(https://[a-z0-9]+)\\.dfs\\.", "$1.blob.")))
                .httpClient(http)
                .retryOptions(ONE_ATTEMPT)
                .buildClient()
                .getBlobContainerClient(container);
    }

    DataLakeFileSystemClient folders(String container) {
        return signed(new DataLakeServiceClientBuilder().endpoint(endpoint))
                .httpClient(http)
                .retryOptions(ONE_ATTEMPT)
                .buildClient()
                .getFileSystemClient(container);
    }

    private <B extends AzureNamedKeyCredentialTrait<B> & AzureSasCredentialTrait<B> & TokenCredentialTrait<B>> B signed(
            B builder) {
        return switch (connection.credential()) {
            case Credential.Anonymous _ -> builder;
            case Credential.AccountKey(Secret key) ->
                builder.credential(new AzureNamedKeyCredential(connection.account(), key.value()));
            case Credential.Sas(Secret token) -> builder.credential(new AzureSasCredential(token.value()));
            case Credential.ServicePrincipal _, Credential.PlatformIdentity _ ->
                builder.credential(AzureTokens.of(connection.credential(), http));
            case Credential.ServiceAccount _, Credential.AccessKey _ ->
                throw new IllegalArgumentException("Not an Azure credential");
        };
    }
}
