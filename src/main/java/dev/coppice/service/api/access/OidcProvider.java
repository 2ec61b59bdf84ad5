package dev.coppice.service.api.access;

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
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An OpenID Connect provider's endpoints and keys. Its methods block, since the first to need those fetches them. */
final class OidcProvider {
    private static final String GOOGLE = "https://accounts.google.com";
    private static final int TIMEOUT_MILLIS = 5_000;

    private record Discovery(
            JsonNode document, Set<String> issuerNames, JWSVerificationKeySelector<SecurityContext> keys) {}

    private final String issuer;
    private final DefaultResourceRetriever http = new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, 1 << 20);
    private volatile @Nullable Discovery discovery;

    OidcProvider(String issuer) {
        this.issuer = issuer;
    }

    String issuer() {
        return issuer;
    }

    /** The provider's discovery document. */
    JsonNode metadata() {
        return discovery().document();
    }

    /** An endpoint of the discovery document. One in plain HTTP counts only if the issuer is in plain HTTP too. */
    Optional<String> endpoint(String name) {
        return Optional.ofNullable(metadata().path(name).textValue())
                .filter(url ->
                        url.startsWith("https://") || (url.startsWith("http://") && issuer.startsWith("http://")));
    }

    /** The claims of a token that the provider has signed for one of these audiences, and that has not expired. */
    JWTClaimsSet verify(String token, Set<String> audiences) throws BadJOSEException {
        Discovery known = discovery();
        DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
        processor.setJWSTypeVerifier(
                new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
        processor.setJWSKeySelector(known.keys());
        // The verifier asks the set whether it holds null, which an immutable one refuses.
        processor.setJWTClaimsSetVerifier(
                new DefaultJWTClaimsVerifier<>(new HashSet<>(audiences), null, Set.of("exp", "iss"), null));
        JWTClaimsSet claims;
        try {
            claims = processor.process(token, null);
        } catch (ParseException | RateLimitReachedException e) {
            throw new BadJOSEException(e.getMessage(), e);
        } catch (JOSEException e) {
            throw unreachable(e);
        }
        if (!known.issuerNames().contains(claims.getIssuer())) {
            throw new BadJWTException("it is from another issuer");
        }
        return claims;
    }

    private CoppiceException unreachable(Exception cause) {
        return new CoppiceException(
                ErrorCode.UNAVAILABLE, "Cannot get the keys of " + issuer + ": " + cause.getMessage(), cause);
    }

    private Discovery discovery() {
        Discovery known = discovery;
        if (known == null) {
            try {
                JsonNode document = fetch(issuer);
                Set<JWSAlgorithm> asymmetric = new HashSet<>(JWSAlgorithm.Family.RSA);
                asymmetric.addAll(JWSAlgorithm.Family.EC);
                URI keys = URI.create(document.path("jwks_uri").asText());
                known = new Discovery(
                        document,
                        issuerNames(document),
                        new JWSVerificationKeySelector<>(
                                asymmetric,
                                JWKSourceBuilder.<SecurityContext>create(keys.toURL(), http)
                                        .outageTolerant(true)
                                        .build()));
            } catch (IOException e) {
                throw unreachable(e);
            }
            discovery = known;
        }
        return known;
    }

    /** The issuer as its own tokens may write it. */
    private Set<String> issuerNames(JsonNode document) throws IOException {
        Set<String> names =
                new HashSet<>(List.of(issuer, document.path("issuer").asText(issuer)));
        if (names.contains(GOOGLE)) {
            names.add(GOOGLE.substring("https://".length()));
        }
        // Entra ID writes version 1 tokens by default, under the name in that version's document, with the same keys.
        if (document.has("tenant_region_scope") && issuer.matches(".*/v2\\.0/?")) {
            names.add(
                    fetch(issuer.replaceFirst("/v2\\.0/?$", "")).path("issuer").asText(issuer));
        }
        return names;
    }

    private JsonNode fetch(String provider) throws IOException {
        URI document = URI.create(provider.replaceFirst("/$", "") + "/.well-known/openid-configuration");
        return Json.read(http.retrieveResource(document.toURL()).getContent(), JsonNode.class);
    }
}
