package dev.coppice.service.api.access;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.List;
import java.util.Optional;

/** Who may call the service. With neither keys nor an issuer, anyone on this machine may. */
@ConfigMapping(prefix = "coppice")
public interface AccessSettings {
    /**
     * The API keys, as {@code role:key} with commas between them. A caller sends one as {@code Authorization: Bearer
     * KEY}. Make them long and random. With {@code name=role:key}, changes are recorded under that name.
     */
    Optional<List<String>> apiKeys();

    /** Whether a proxy, an Ingress or a mesh ends TLS, so that plain HTTP may be served beyond loopback. */
    @WithDefault("false")
    boolean behindTlsProxy();

    Oidc oidc();

    /** Bearer tokens of an OpenID Connect provider. */
    interface Oidc {
        /** An OpenID Connect provider whose signed tokens are accepted until they expire. */
        Optional<String> issuer();

        /** What a token's {@code aud} must hold, since an issuer also signs tokens for other services. */
        Optional<String> audience();

        /**
         * The claim that lists roles, or a path such as {@code realm_access.roles}. {@code scope} also reads
         * {@code scp}. A role may be written {@code coppice.read}.
         */
        @WithDefault("roles")
        String rolesClaim();

        /**
         * Roles for tokens that carry none, as {@code role:subject} or {@code role:email}. An address counts only with
         * {@code email_verified}.
         */
        Optional<List<String>> principals();

        /** The console's client id at the provider. With it, the console signs in there. */
        Optional<String> clientId();

        /** That client's secret, if it has one. It is sent to the provider alone. */
        Optional<String> clientSecret();

        /** What the console asks the provider for, with spaces between them. One must be {@code openid}. */
        @WithDefault("openid profile email")
        String scopes();
    }
}
