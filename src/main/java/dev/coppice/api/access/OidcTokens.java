package dev.coppice.api.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.Json;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks an issuer's signed tokens, and remembers each until it expires, since a signature costs more than a prediction. */
final class OidcTokens {
    private static final int REMEMBERED = 10_000;
    private static final int TIMEOUT_MILLIS = 5_000;

    private record Grant(Role role, Instant expires) {}

    private final String issuer;
    private final String audience;
    private final String rolesClaim;
    private final Map<String, Grant> known = new ConcurrentHashMap<>();
    private volatile @Nullable DefaultJWTProcessor<SecurityContext> processor;

    OidcTokens(String issuer, AccessSettings.Oidc settings) {
        this.issuer = issuer;
        this.audience = settings.audience()
                .orElseThrow(() -> new CoppiceException(
                        ErrorCode.INVALID_REQUEST, "COPPICE_OIDC_ISSUER needs COPPICE_OIDC_AUDIENCE."));
        this.rolesClaim = settings.rolesClaim();
    }

    /** The role of a token that was checked before. It does not block. */
    Optional<Role> remembered(String token) {
        return Optional.ofNullable(known.get(token))
                .filter(grant -> Instant.now().isBefore(grant.expires()))
                .map(Grant::role);
    }

    /** The token's highest role, or {@code ANYONE} for a good token with none. It may ask the issuer for its keys. */
    Role check(String token) {
        JWTClaimsSet claims;
        try {
            claims = processor().process(token, null);
        } catch (ParseException | BadJOSEException | RateLimitReachedException e) {
            throw new CoppiceException(
                    ErrorCode.UNAUTHENTICATED,
                    "The bearer token is no API key, and no good token of " + issuer + ": " + e.getMessage(),
                    e);
        } catch (JOSEException | IOException e) {
            throw new CoppiceException(
                    ErrorCode.UNAVAILABLE, "Cannot get the keys of " + issuer + ": " + e.getMessage(), e);
        }
        if (known.size() >= REMEMBERED) {
            known.clear();
        }
        Role role = highestRole(claims);
        known.put(token, new Grant(role, claims.getExpirationTime().toInstant()));
        return role;
    }

    /** Roles may be a list, or words as in {@code scope}; {@code coppice.read} and {@code coppice:read} count too. */
    private Role highestRole(JWTClaimsSet claims) {
        JsonNode all = Json.read(claims.toString(), JsonNode.class);
        JsonNode roles = all.has(rolesClaim) ? all.path(rolesClaim) : all.at("/" + rolesClaim.replace('.', '/'));
        return (roles.isArray()
                        ? roles.valueStream().map(JsonNode::asText)
                        : Stream.of(roles.asText().split(" ", -1)))
                .flatMap(name -> Role.granted(name.replaceFirst("^coppice[.:]", "")).stream())
                .max(Comparator.naturalOrder())
                .orElse(Role.ANYONE);
    }

    private DefaultJWTProcessor<SecurityContext> processor() throws IOException {
        DefaultJWTProcessor<SecurityContext> made = processor;
        if (made == null) {
            DefaultResourceRetriever http = new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, 1 << 20);
            URI discovery = URI.create(issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration");
            String keys = Json.read(http.retrieveResource(discovery.toURL()).getContent(), JsonNode.class)
                    .path("jwks_uri")
                    .asText();
            Set<JWSAlgorithm> asymmetric = new HashSet<>(JWSAlgorithm.Family.RSA);
            asymmetric.addAll(JWSAlgorithm.Family.EC);
            made = new DefaultJWTProcessor<>();
            made.setJWSTypeVerifier(
                    new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
            made.setJWSKeySelector(new JWSVerificationKeySelector<>(
                    asymmetric,
                    JWKSourceBuilder.<SecurityContext>create(URI.create(keys).toURL(), http)
                            .outageTolerant(true)
                            .build()));
            made.setJWTClaimsSetVerifier(new DefaultJWTClaimsVerifier<>(
                    audience, new JWTClaimsSet.Builder().issuer(issuer).build(), Set.of("exp")));
            processor = made;
        }
        return made;
    }
}
