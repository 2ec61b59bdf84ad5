package dev.coppice.service.api.access;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.problem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.PlainJWT;
import dev.coppice.bench.ServiceProcess;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.GrpcClient;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import io.restassured.specification.RequestSpecification;
import java.io.File;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, tokens and roles, over TLS and with JSON logs; and the guard of a service with none of them. */
class AccessIT {
    private static final String PASSWORD = "only-for-this-test";

    private static TestIssuer issuer;
    private static TestService service;

    /** Opening the file is slow by design, so it is read once. */
    private static KeyStore trusted;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        issuer = new TestIssuer();
        File keystore = folder.resolve("tls.p12").toFile();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=localhost",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-storepass",
                                PASSWORD,
                                "-keystore",
                                keystore.toString())
                        .start()
                        .waitFor())
                .isZero();
        trusted = KeyStore.getInstance(keystore, PASSWORD.toCharArray());
        service = new TestService(
                folder,
                Map.of(
                        "COPPICE_API_KEYS", "predict:key-predict,read:key-read,write:key-write,root=admin:key-admin",
                        "COPPICE_OIDC_ISSUER", issuer.url(),
                        "COPPICE_OIDC_AUDIENCE", "coppice",
                        "COPPICE_SERVE_ONLY", "true",
                        "QUARKUS_TLS_KEY_STORE_P12_PATH", keystore.toString(),
                        "QUARKUS_TLS_KEY_STORE_P12_PASSWORD", PASSWORD,
                        "QUARKUS_HTTP_SSL_PORT", "0",
                        "QUARKUS_HTTP_INSECURE_REQUESTS", "disabled",
                        "QUARKUS_LOG_CONSOLE_JSON_ENABLED", "true"));
    }

    @AfterAll
    static void stop() {
        service.close();
        issuer.close();
    }

    private static ValidatableResponse call(String token, String method, String path) {
        RequestSpecification request = service.http().trustStore(trusted);
        return (token.isEmpty() ? request : request.header("Authorization", "Bearer " + token))
                .request(method, path)
                .then();
    }

    @Test
    void everyRouteHasARuleThatHolds() {
        assertThat(service.process().base().getScheme()).isEqualTo("https");
        body(call("", "GET", "/q/openapi?format=json"), 200)
                .path("paths")
                .forEachEntry((template, methods) -> methods.forEachEntry((method, operation) -> {
                    String verb = method.toUpperCase(Locale.ROOT);
                    Role needed = AccessRules.of(verb, template)
                            .orElseThrow(() -> new AssertionError("No rule for " + verb + " " + template));
                    assertThat(operation.path("x-role").asText()).isEqualTo(needed.toString());
                    // A preview of a reading lists the dataset's URIs again, so it may show files that no snapshot has.
                    assertThat(needed.includes(Role.WRITE))
                            .as("%s %s may change something", verb, template)
                            .isEqualTo(!verb.equals("GET")
                                    && !template.matches(".*/(predict|explain|infer|(?<!reading/)preview|sign-in)"));
                    for (Role role : Role.values()) {
                        int status = call(
                                        role == Role.ANYONE ? "" : "key-" + role,
                                        verb,
                                        template.replaceAll("\\{\\w+}", "none"))
                                .extract()
                                .statusCode();
                        if (role.includes(needed)) {
                            assertThat(status)
                                    .as("%s %s as %s", verb, template, role)
                                    .isNotIn(401, 403, 500);
                        } else {
                            assertThat(status)
                                    .as("%s %s as %s", verb, template, role)
                                    .isEqualTo(role == Role.ANYONE ? 401 : 403);
                        }
                    }
                }));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/q/metrics",
                "/api/v1/jobs/",
                "//api/v1/jobs",
                "/api/v1/jobs;x",
                "/q/health/../../api/v1/jobs",
                "/q/swagger-ui/%2e%2e/metrics",
                "/api/v1/%6aobs"
            })
    void noSpellingOfAPathGoesRoundItsRule(String path) {
        call("key-predict", "GET", path).statusCode(403);
    }

    @Test
    void aChangeIsRecordedUnderItsKeysNameOrItsSubject() throws Exception {
        String token = issuer.sign(issuer.claims("write").subject("ada"));
        for (String key : List.of("key-admin", "key-write", token)) {
            service.http()
                    .trustStore(trusted)
                    .header("Authorization", "Bearer " + key)
                    .contentType("application/octet-stream")
                    .body(Tables.stump(1))
                    .post("/api/v1/models/recorded/versions")
                    .then()
                    .statusCode(201);
        }

        JsonNode changes = body(call("key-read", "GET", "/api/v1/changes?action=version&name=recorded&sort=at"), 200);
        assertThat(changes.findValuesAsText("caller")).containsExactly("key root", "key 3", "subject ada");
    }

    @Test
    void grpcHasTheSameTlsAndRoles() throws Exception {
        Map<String, Integer> statusByToken = Map.of(
                "key-predict",
                5,
                "key-wrong",
                16,
                issuer.sign(issuer.claims("predict")),
                5,
                issuer.sign(issuer.claims()),
                7);
        byte[] request = GrpcClient.message(1, "none");
        try (GrpcClient client = new GrpcClient(service.process().base(), trusted)) {
            for (String method : List.of("ServerLive", "ServerReady", "/grpc.health.v1.Health/Check")) {
                assertThat(client.call(method, request).status()).isZero();
            }
            for (String method : List.of(
                    "ServerMetadata", "ModelReady", "ModelMetadata", "ModelConfig", "ModelInfer", "ModelStreamInfer")) {
                assertThat(client.call(method, request).code()).isEqualTo("unauthenticated");
            }
            statusByToken.forEach((token, status) -> assertThat(
                            client.call("ModelInfer", Map.of("authorization", "Bearer " + token), request)
                                    .status())
                    .isEqualTo(status));
        }
    }

    @Test
    void aWrongKeyIsToldSoAndNeverLogged() {
        assertThat(problem(
                        call("key-admi", "GET", "/api/v1/jobs").header("WWW-Authenticate", "Bearer"),
                        401,
                        "unauthenticated"))
                .doesNotContain("key-admi");
        assertThat(service.process().log()).doesNotContain("key-admi");
        assertThat(service.process()
                        .log()
                        .lines()
                        .filter(line -> line.contains("Listening on"))
                        .map(line ->
                                Json.read(line, JsonNode.class).path("level").asText()))
                .containsExactly("INFO");
    }

    @Test
    void aTokenGivesItsHighestRoleOnlyIfAllOfItIsRight() throws Exception {
        String reader = issuer.sign(issuer.claims("other", "predict", "coppice.read"));
        call(reader, "GET", "/api/v1/jobs").statusCode(200);
        call(reader, "DELETE", "/api/v1/jobs/1").statusCode(403);
        call(issuer.sign(issuer.claims()), "GET", "/v2").statusCode(403);
        service.http()
                .trustStore(trusted)
                .header("Authorization", "Bearer " + issuer.sign(issuer.claims("write")))
                .body(Tables.stump(1))
                .contentType("application/octet-stream")
                .post("/api/v1/models/by-token/versions")
                .then()
                .statusCode(201);

        for (String bad : List.of(
                issuer.sign(issuer.claims("admin").audience("another service")),
                issuer.sign(issuer.claims("admin").issuer("http://127.0.0.1:1")),
                issuer.sign(issuer.claims("admin").claim("exp", Instant.now().getEpochSecond() - 600)),
                issuer.sign(issuer.claims("admin").claim("exp", null)),
                TestIssuer.sign(issuer.claims("admin"), TestIssuer.newKey()),
                new PlainJWT(issuer.claims("admin").build()).serialize())) {
            call(bad, "GET", "/api/v1/jobs").statusCode(401);
        }
    }

    @Test
    void withNoAuthenticationItStaysOnLoopbackAndAwayFromOtherSites(@TempDir Path folder) {
        assertThatThrownBy(() -> new ServiceProcess(
                        folder, Map.of("quarkus.http.host", "0.0.0.0", "coppice.serve-only", "true")))
                .hasMessageContaining("Cannot listen on 0.0.0.0 with no authentication");

        TestService open = TestService.shared();
        String own = open.process().base().toString();
        open.http().header("Origin", own).get("/api/v1/jobs").then().statusCode(200);
        for (String origin : List.of("https://example.org", "null", "http://127.0.0.1:1")) {
            problem(
                    open.http()
                            .header("Origin", origin)
                            .post("/api/v1/jobs/1/cancel")
                            .then(),
                    403,
                    "access_denied");
        }
        problem(open.http().header("Host", "example.org").get("/api/v1/jobs").then(), 403, "access_denied");
    }

    @Test
    void keysDoNotTravelBeyondLoopbackInPlainHttp(@TempDir Path folder) {
        assertThatThrownBy(() -> new ServiceProcess(
                        folder,
                        Map.of(
                                "quarkus.http.host",
                                "0.0.0.0",
                                "coppice.api-keys",
                                "admin:key",
                                "coppice.serve-only",
                                "true")))
                .hasMessageContaining("in plain HTTP")
                .hasMessageContaining("COPPICE_BEHIND_TLS_PROXY");
    }
}
