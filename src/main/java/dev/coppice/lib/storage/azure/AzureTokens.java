package dev.coppice.lib.storage.azure;

import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.azure.identity.DefaultAzureCredentialBuilder;
import dev.coppice.lib.storage.Credential;

/** Signs in to Entra ID, for storage and for scale sets. */
public final class AzureTokens {
    private AzureTokens() {}

    /** {@code credential} is a service principal, or the platform's identity. */
    public static TokenCredential of(Credential credential, HttpClient http) {
        return switch (credential) {
            case Credential.ServicePrincipal principal ->
                principal(principal, http).build();
            case Credential.PlatformIdentity _ ->
                new DefaultAzureCredentialBuilder().httpClient(http).build();
            default -> throw new IllegalArgumentException("Not a credential of Entra ID");
        };
    }

    private static ClientSecretCredentialBuilder principal(Credential.ServicePrincipal principal, HttpClient http) {
        ClientSecretCredentialBuilder builder = new ClientSecretCredentialBuilder()
                .httpClient(http)
                .tenantId(principal.tenant())
                .clientId(principal.client())
                .clientSecret(principal.secret().value());
        // Discovery would ask the public cloud about the authority, which a network that needs another may not reach.
        return principal.authority() == null
                ? builder
                : builder.authorityHost(principal.authority()).disableInstanceDiscovery();
    }
}
