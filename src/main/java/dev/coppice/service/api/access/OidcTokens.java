package dev.coppice.service.api.access;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Checks an issuer's signed tokens, and remembers each until it expires, since a signature costs more than a prediction. */
final class OidcTokens {
    private static final int REMEMBERED = 10_000;

    private record Grant(Role role, Instant expires) {}

    private final OidcProvider provider;
    private final Set<String> audiences;
    private final TokenRoles roles;
    private final Map<String, Grant> known = new ConcurrentHashMap<>();

    OidcTokens(String issuer, AccessSettings.Oidc settings) {
        provider = new OidcProvider(issuer);
        audiences = spellings(settings.audience()
                .orElseThrow(() -> invalidRequest("COPPICE_OIDC_ISSUER needs COPPICE_OIDC_AUDIENCE.")));
        roles = new TokenRoles(settings);
    }

    /** A version 1 token of Entra ID names its audience {@code api://ID}, and a version 2 token the bare id. */
    private static Set<String> spellings(String audience) {
        String id = audience.replaceFirst("^api://(?=[\\p{XDigit}-]{36}$)", "");
        return id.matches("[\\p{XDigit}-]{36}") ? Set.of(id, "api://" + id) : Set.of(audience);
    }

    OidcProvider provider() {
        return provider;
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
            claims = provider.verify(token, audiences);
        } catch (BadJOSEException e) {
            throw new CoppiceException(
                    ErrorCode.UNAUTHENTICATED,
                    "The bearer token is no API key, and no good token of " + provider.issuer() + ": " + e.getMessage(),
                    e);
        }
        if (known.size() >= REMEMBERED) {
            known.clear();
        }
        Role role = roles.of(Json.read(claims.toString(), JsonNode.class));
        known.put(token, new Grant(role, claims.getExpirationTime().toInstant()));
        return role;
    }
}
