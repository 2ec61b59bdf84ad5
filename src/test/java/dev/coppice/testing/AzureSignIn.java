package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.coppice.bench.Azurite;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Cloud;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Secret;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Issues a service principal's tokens, and lets their bearer through to Azurite. This JVM trusts it until it is closed. */
public final class AzureSignIn extends AzureFront {
    public static final String SECRET = "the-principal-secret";

    private static final String TOKEN = "issued-token";
    static final String PASSWORD = "password";

    private final SSLContext usual = SSLContext.getDefault();

    public AzureSignIn(Path folder) throws IOException, GeneralSecurityException {
        SSLContext tls = selfSigned(folder.resolve("keys.p12"));
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        super(server);
        SSLContext.setDefault(tls);
    }

    static SSLContext selfSigned(Path file) throws IOException, GeneralSecurityException {
        new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        file.toString())
                .start()
                .onExit()
                .join();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return tls;
    }

    public Connection principal(String name, String secret) {
        String origin = "https://" + address();
        return new Connection(
                name,
                Cloud.AZURE,
                new Credential.ServicePrincipal("tenant", "client", new Secret(secret), origin),
                Azurite.ACCOUNT,
                origin + "/" + Azurite.ACCOUNT,
                3);
    }

    @Override
    void handle(HttpExchange exchange) throws IOException {
        String uri = exchange.getRequestURI().toString();
        if (uri.equals("/tenant/oauth2/v2.0/token")) {
            boolean right =
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8).contains("client_secret=" + SECRET);
            Map<String, Object> body = right
                    ? Map.of("access_token", TOKEN, "token_type", "Bearer", "expires_in", 3600)
                    : Map.of("error", "invalid_client", "error_description", "AADSTS7000215");
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            answer(exchange, right ? 200 : 401, Json.write(body).getBytes(UTF_8));
        } else if (List.of("Bearer " + TOKEN)
                .equals(exchange.getRequestHeaders().get("Authorization"))) {
            forward(exchange, uri + (uri.contains("?") ? "&" : "?") + sas("rwdlc"));
        } else {
            answer(exchange, 403, new byte[0]);
        }
    }

    @Override
    public void close() {
        SSLContext.setDefault(usual);
        super.close();
    }
}
