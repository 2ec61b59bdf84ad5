package dev.coppice.service.api.access;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Checks;
import dev.coppice.service.api.JsonBodies;
import io.quarkus.runtime.Startup;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.Cache;
import org.jspecify.annotations.Nullable;

/** The service's part in the console's sign-in: a page may call no host but the service, and can keep no secret. */
@Startup
@Path("/api/v1/sign-in")
@Tag(name = "Access")
@Produces(MediaType.APPLICATION_JSON)
public class SignInResource {
    /**
     * The ways to sign in.
     *
     * @param provider absent unless the service is the client of one
     */
    public record SignInOptions(@Nullable SignInProvider provider) {}

    /** Where to send a browser, for the authorization code flow with PKCE. */
    public record SignInProvider(
            String authorizationEndpoint, @Nullable String endSessionEndpoint, String clientId, String scopes) {}

    /** What the browser has brought back from the provider, and what it had kept meanwhile. */
    public record SignInCode(String code, String codeVerifier, String redirectUri) {
        public SignInCode {
            Checks.that(code != null && !code.isEmpty(), "'code' is required.");
            Checks.that(
                    codeVerifier != null && codeVerifier.matches("[\\w.~-]{43,128}"),
                    "'codeVerifier' must be 43 to 128 letters, digits, '-', '.', '_' and '~'.");
            Checks.that(redirectUri != null, "'redirectUri' is required.");
        }
    }

    /**
     * A finished sign-in.
     *
     * @param token is sent as the bearer token until it expires
     * @param idToken is the provider's {@code id_token_hint} at sign-out
     */
    public record SignInTokens(String token, String idToken) {}

    private final JsonBodies json;
    private final String scopes;
    private final @Nullable CodeExchange exchange;

    SignInResource(AccessSettings settings, AccessFilter access, JsonBodies json) {
        AccessSettings.Oidc oidc = settings.oidc();
        this.json = json;
        scopes = oidc.scopes();
        exchange = oidc.clientId()
                .map(id -> new CodeExchange(
                        access.tokens()
                                .orElseThrow(() -> invalidRequest("COPPICE_OIDC_CLIENT_ID needs COPPICE_OIDC_ISSUER.")),
                        id,
                        oidc.clientSecret().orElse(null)))
                .orElse(null);
    }

    @GET
    @Operation(summary = "Get the provider that the console signs in through, if there is one")
    @RunOnVirtualThread
    public SignInOptions getSignInOptions() {
        CodeExchange client = exchange;
        return new SignInOptions(
                client == null
                        ? null
                        : new SignInProvider(
                                client.endpoint("authorization_endpoint"),
                                client.provider()
                                        .endpoint("end_session_endpoint")
                                        .orElse(null),
                                client.clientId(),
                                scopes));
    }

    @POST
    @Operation(
            summary = "Trade the provider's authorization code for a token",
            description = "The authorization request's `nonce` must have been the SHA-256 of `nonce `, with its space,"
                    + " and the verifier, in unpadded base64url. A code works once, so there is no example.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = SignInCode.class)))
    @Cache(noStore = true)
    @RunOnVirtualThread
    public SignInTokens signIn(@Context HttpServerRequest request) {
        CodeExchange client = exchange;
        if (client == null) {
            throw invalidRequest("This service signs in through no provider. Set COPPICE_OIDC_CLIENT_ID.");
        }
        // The sender is not known yet, and so gets none of the memory that is kept for large bodies.
        Checks.that(
                String.valueOf(request.getHeader(HttpHeaders.CONTENT_LENGTH)).matches("\\d{1,4}")
                        && request.getHeader(HttpHeaders.CONTENT_ENCODING) == null,
                "The body must be uncompressed, with a Content-Length below 10,000.");
        return client.exchange(json.read(request, SignInCode.class));
    }
}
