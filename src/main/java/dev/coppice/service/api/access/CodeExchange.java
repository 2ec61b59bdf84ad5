package dev.coppice.service.api.access;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.hash.Hashing;
import com.nimbusds.jose.proc.BadJOSEException;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.api.access.SignInResource.SignInCode;
import dev.coppice.service.api.access.SignInResource.SignInTokens;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Trades an authorization code for the provider's tokens. It keeps nothing, so any replica can finish any sign-in. */
final class CodeExchange {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_ANSWER_BYTES = 1 << 20;

    /** Anyone may ask for an exchange, so only a few wait for the provider at a time. */
    private final Semaphore waiting = new Semaphore(16);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .followRedirects(HttpClient.Redirect.NEVER)
            .build();
    private final OidcTokens tokens;
    private final OidcProvider provider;
    private final String clientId;
    private final @Nullable String secret;

    CodeExchange(OidcTokens tokens, String clientId, @Nullable String secret) {
        this.tokens = tokens;
        this.provider = tokens.provider();
        this.clientId = clientId;
        this.secret = secret;
    }

    OidcProvider provider() {
        return provider;
    }

    String clientId() {
        return clientId;
    }

    String endpoint(String name) {
        return provider.endpoint(name)
                .orElseThrow(() -> new CoppiceException(
                        ErrorCode.UNAVAILABLE,
                        "Cannot sign in: the discovery document of " + provider.issuer() + " has no " + name
                                + " in HTTPS."));
    }

    SignInTokens exchange(SignInCode code) {
        if (!waiting.tryAcquire()) {
            throw new CoppiceException(ErrorCode.OVERLOADED, "Too many sign-ins are waiting for the provider.");
        }
        try {
            JsonNode answer = ask(code);
            String idToken = answer.path("id_token").asText();
            checkIdToken(idToken, code.codeVerifier());
            return new SignInTokens(bearer(answer.path("access_token").asText(), idToken), idToken);
        } finally {
            waiting.release();
        }
    }

    /** The nonce comes from the verifier, so a code is of no use without it, even at a provider that ignores PKCE. */
    private void checkIdToken(String idToken, String verifier) {
        String nonce = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(
                        Hashing.sha256().hashString("nonce " + verifier, UTF_8).asBytes());
        try {
            if (!nonce.equals(provider.verify(idToken, Set.of(clientId)).getClaim("nonce"))) {
                throw invalidRequest("Cannot sign in: the provider's ID token belongs to another sign-in.");
            }
        } catch (BadJOSEException e) {
            throw new CoppiceException(
                    ErrorCode.INVALID_REQUEST,
                    "Cannot sign in: the provider gave no good ID token: " + e.getMessage(),
                    e);
        }
    }

    /** The first that has a role here. Google's access tokens are opaque, and Entra ID's are by default for its own API. */
    private String bearer(String accessToken, String idToken) {
        String refusal = "neither of the provider's tokens is for COPPICE_OIDC_AUDIENCE. Check COPPICE_OIDC_SCOPES.";
        for (String token : List.of(accessToken, idToken)) {
            try {
                if (tokens.check(token) != Role.ANYONE) {
                    return token;
                }
                refusal = "this account has no role in Coppice. Ask an administrator for one.";
            } catch (CoppiceException e) {
                if (e.code() != ErrorCode.UNAUTHENTICATED) {
                    throw e;
                }
            }
        }
        throw new CoppiceException(ErrorCode.ACCESS_DENIED, "Cannot sign in: " + refusal);
    }

    private JsonNode ask(SignInCode code) {
        HttpResponse<String> response;
        try {
            response = http.send(
                    request(code),
                    HttpResponse.BodyHandlers.limiting(HttpResponse.BodyHandlers.ofString(), MAX_ANSWER_BYTES));
        } catch (IOException e) {
            throw new CoppiceException(ErrorCode.UNAVAILABLE, "Cannot reach " + provider.issuer() + ": " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CoppiceException.from(e);
        }
        JsonNode answer = parse(response.body());
        if (response.statusCode() == 200 && answer.isObject()) {
            return answer;
        }
        String reason = answer.path("error").asText("the status " + response.statusCode());
        String description = answer.path("error_description").asText();
        throw new CoppiceException(
                answer.has("error") ? ErrorCode.INVALID_REQUEST : ErrorCode.UNAVAILABLE,
                ("Cannot sign in: the provider answered with " + reason + ". " + description).strip());
    }

    private static JsonNode parse(String body) {
        try {
            return body.stripLeading().startsWith("{") ? Json.read(body, JsonNode.class) : MissingNode.getInstance();
        } catch (RuntimeException notJson) {
            return MissingNode.getInstance();
        }
    }

    private HttpRequest request(SignInCode code) {
        Map<String, String> form = new LinkedHashMap<>();
        form.put("grant_type", "authorization_code");
        form.put("code", code.code());
        form.put("code_verifier", code.codeVerifier());
        form.put("redirect_uri", code.redirectUri());
        form.put("client_id", clientId);
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(endpoint("token_endpoint")))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .header("Accept", "application/json");
        if (secret != null && takesBasic()) {
            byte[] credentials = (encode(clientId) + ":" + encode(secret)).getBytes(UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
        } else if (secret != null) {
            form.put("client_secret", secret);
        }
        String body = form.entrySet().stream()
                .map(field -> field.getKey() + "=" + encode(field.getValue()))
                .collect(Collectors.joining("&"));
        return request.POST(HttpRequest.BodyPublishers.ofString(body)).build();
    }

    /** It is the standard's default. */
    private boolean takesBasic() {
        JsonNode methods = provider.metadata().path("token_endpoint_auth_methods_supported");
        return methods.isEmpty()
                || methods.valueStream().anyMatch(method -> method.asText().equals("client_secret_basic"));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
