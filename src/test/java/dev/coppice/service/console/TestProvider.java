package dev.coppice.service.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An OpenID Connect provider on loopback. It signs in whoever the test has named, and checks PKCE and the client's secret. */
final class TestProvider implements AutoCloseable {
    static final String CLIENT = "console";
    static final String SECRET = "a secret+";
    static final String AUDIENCE = "coppice";

    private record Account(String name, List<String> roles) {}

    private final RSAKey key = new RSAKeyGenerator(2048).keyID("one").generate();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Map<String, Map<String, String>> codes = new ConcurrentHashMap<>();
    private final List<Map<String, String>> signOuts = new CopyOnWriteArrayList<>();
    private volatile Account account;
    private volatile Map<String, String> changes = Map.of();

    TestProvider() throws IOException, JOSEException {
        Map<String, String> metadata = Map.of(
                "issuer", url(),
                "jwks_uri", url() + "/keys",
                "authorization_endpoint", url() + "/authorize?tenant=one",
                "token_endpoint", url() + "/token",
                "end_session_endpoint", url() + "/sign-out");
        serve("/.well-known/openid-configuration", exchange -> answer(exchange, 200, metadata));
        serve("/keys", exchange -> answer(exchange, 200, new JWKSet(key).toJSONObject()));
        serve("/authorize", this::authorize);
        serve("/token", this::token);
        serve("/sign-out", exchange -> {
            signOuts.add(fields(exchange.getRequestURI().getRawQuery()));
            redirect(exchange, signOuts.getLast().get("post_logout_redirect_uri"));
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** With no name, the user refuses. */
    void signsIn(String name, String... roles) {
        account = name == null ? null : new Account(name, List.of(roles));
        changes = Map.of();
    }

    /** Until the next {@link #signsIn}, it takes a parameter of the authorization request to be another. */
    void misreads(String parameter) {
        changes = Map.of(parameter, "another");
    }

    List<Map<String, String>> signOuts() {
        return signOuts;
    }

    String expiredToken() {
        return sign(claims(AUDIENCE).claim("exp", Instant.now().getEpochSecond() - 600));
    }

    private void authorize(HttpExchange exchange) throws IOException {
        Map<String, String> asked = fields(exchange.getRequestURI().getRawQuery());
        asked.putAll(changes);
        String code = UUID.randomUUID().toString();
        codes.put(code, asked);
        boolean good = account != null
                && CLIENT.equals(asked.get("client_id"))
                && "one".equals(asked.get("tenant"))
                && "code".equals(asked.get("response_type"))
                && "S256".equals(asked.get("code_challenge_method"))
                && asked.get("scope").startsWith("openid");
        String outcome = good ? "code=" + code : "error=access_denied&error_description=%3Cb%3ENo+consent";
        redirect(exchange, asked.get("redirect_uri") + "?" + outcome + "&state=" + asked.get("state"));
    }

    private void token(HttpExchange exchange) throws IOException {
        Map<String, String> sent = fields(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        Map<String, String> asked = codes.remove(sent.get("code"));
        String challenge = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(Hashing.sha256()
                        .hashString(sent.get("code_verifier"), UTF_8)
                        .asBytes());
        String basic = "Basic " + Base64.getEncoder().encodeToString("console:a+secret%2B".getBytes(UTF_8));
        if (!basic.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            answer(exchange, 401, Map.of("error", "invalid_client"));
        } else if (asked == null
                || !challenge.equals(asked.get("code_challenge"))
                || !asked.get("redirect_uri").equals(sent.get("redirect_uri"))) {
            answer(exchange, 400, Map.of("error", "invalid_grant"));
        } else {
            String idToken = sign(claims(CLIENT).claim("nonce", asked.get("nonce")));
            answer(exchange, 200, Map.of("access_token", sign(claims(AUDIENCE)), "id_token", idToken));
        }
    }

    private JWTClaimsSet.Builder claims(String audience) {
        return new JWTClaimsSet.Builder()
                .issuer(url())
                .audience(audience)
                .subject(account.name())
                .claim("email", account.name() + "@example.com")
                .claim("roles", account.roles())
                .claim("exp", Instant.now().getEpochSecond() + 600);
    }

    private String sign(JWTClaimsSet.Builder claims) {
        SignedJWT token = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.RS256).keyID("one").build(), claims.build());
        try {
            token.sign(new RSASSASigner(key));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return token.serialize();
    }

    private static Map<String, String> fields(String encoded) {
        Map<String, String> fields =
                new HashMap<>(Splitter.on('&').withKeyValueSeparator('=').split(encoded));
        fields.replaceAll((_, value) -> URLDecoder.decode(value, UTF_8));
        return fields;
    }

    private void serve(String path, HttpHandler handler) {
        server.createContext(path, exchange -> {
            try (exchange) {
                handler.handle(exchange);
            }
        });
    }

    private static void answer(HttpExchange exchange, int status, Object json) throws IOException {
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(Json.write(json).getBytes(UTF_8));
    }

    private static void redirect(HttpExchange exchange, String url) throws IOException {
        exchange.getResponseHeaders().set("Location", url);
        exchange.sendResponseHeaders(302, -1);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
