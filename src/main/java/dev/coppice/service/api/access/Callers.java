package dev.coppice.service.api.access;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.JWTParser;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.text.ParseException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells callers apart, for their shares of the pool and for the change log. */
@Singleton
public final class Callers {
    private static final String ANYONE = "";
    private static final String SUBJECT = "subject ";

    private final ApiKeys keys;
    private final boolean takesTokens;

    Callers(AccessSettings settings) {
        keys = new ApiKeys(settings.apiKeys().orElse(List.of()));
        takesTokens = settings.oidc().issuer().isPresent();
    }

    /** Who sent a request that {@link AccessFilter} has let in. The name is stored, so it tells nothing of a key. */
    public String of(HttpServerRequest request) {
        return name(request.getHeader(HttpHeaders.AUTHORIZATION), keys, takesTokens);
    }

    static String name(@Nullable String authorization, ApiKeys keys, boolean takesTokens) {
        String[] header = String.valueOf(authorization).split(" ", 2);
        if (header.length < 2) {
            return ANYONE;
        }
        String token = header[1].strip();
        return keys.nameOf(token).map(name -> "key " + name).orElseGet(() -> takesTokens ? subject(token) : ANYONE);
    }

    /** What a token calls its holder, for people to read. Nothing is decided by it. */
    Optional<String> displayName(HttpServerRequest request) {
        if (!of(request).startsWith(SUBJECT)) {
            return Optional.empty();
        }
        JWTClaimsSet claims = claims(
                request.getHeader(HttpHeaders.AUTHORIZATION).split(" ", 2)[1].strip());
        return Stream.of("email", "preferred_username", "name")
                .map(claims::getClaim)
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .findFirst();
    }

    private static String subject(String token) {
        return SUBJECT + claims(token).getSubject();
    }

    private static JWTClaimsSet claims(String token) {
        try {
            return JWTParser.parse(token).getJWTClaimsSet();
        } catch (ParseException e) {
            throw new IllegalStateException("A token that cannot be parsed was let in", e);
        }
    }
}
