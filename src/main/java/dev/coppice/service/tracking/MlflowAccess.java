package dev.coppice.service.tracking;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.error.CoppiceException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A tracking server's address, and the way in that MLflow's own environment variables give. No message shows either. */
final class MlflowAccess {
    private static final String CERTIFICATES = "MLFLOW_TRACKING_SERVER_CERT_PATH";
    private static final List<String> UNSUPPORTED = List.of(
            "MLFLOW_TRACKING_INSECURE_TLS",
            "MLFLOW_TRACKING_CLIENT_CERT_PATH",
            "MLFLOW_TRACKING_AWS_SIGV4",
            "MLFLOW_TRACKING_AUTH");

    private final String root;
    private final Map<String, String> headers = new LinkedHashMap<>();
    private final HttpClient http;

    MlflowAccess(String uri, Map<String, String> environment) {
        root = address(uri).replaceFirst("/+$", "") + "/api/2.0/mlflow/";
        for (String name : UNSUPPORTED) {
            if (!environment.getOrDefault(name, "").matches("(?i)|false|0")) {
                throw invalid(name + " is not supported. Unset it for this service");
            }
        }
        String user = environment.getOrDefault("MLFLOW_TRACKING_USERNAME", "");
        String password = environment.getOrDefault("MLFLOW_TRACKING_PASSWORD", "");
        if (user.isEmpty() != password.isEmpty()) {
            throw invalid("set both MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or neither");
        }
        // As in MLflow's client, a password goes before a token.
        if (user.isEmpty()) {
            header("Authorization", "Bearer ", "MLFLOW_TRACKING_TOKEN", environment);
        } else {
            headers.put(
                    "Authorization",
                    "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
        }
        header("X-MLFLOW-WORKSPACE", "", "MLFLOW_WORKSPACE", environment);
        // A redirect would take the credentials elsewhere.
        HttpClient.Builder client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).followRedirects(HttpClient.Redirect.NEVER);
        String certificates = environment.getOrDefault(CERTIFICATES, "");
        http = (certificates.isEmpty() ? client : client.sslContext(trusting(Path.of(certificates)))).build();
    }

    HttpClient http() {
        return http;
    }

    /** {@code call} is a path of the REST API, such as {@code runs/create}. */
    HttpRequest.Builder request(String call) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(root + call))
                .header("Content-Type", "application/json")
                .header("User-Agent", "coppice");
        headers.forEach(request::header);
        return request;
    }

    private void header(String name, String prefix, String variable, Map<String, String> environment) {
        String value = environment.getOrDefault(variable, "").strip();
        if (!value.matches("\\p{Print}*")) {
            throw invalid(variable + " must be one line of ASCII");
        }
        if (!value.isEmpty()) {
            headers.put(name, prefix + value);
        }
    }

    private static String address(String text) {
        String rule = "COPPICE_MLFLOW_URI must be an http or https address, with no query and no password before the"
                + " host. A password goes in MLFLOW_TRACKING_PASSWORD";
        try {
            URI parsed = new URI(text);
            if (!text.matches("https?://[^?#]+") || parsed.getHost() == null || parsed.getUserInfo() != null) {
                throw invalid(rule);
            }
            return text;
        } catch (URISyntaxException e) {
            throw invalid(rule);
        }
    }

    private static SSLContext trusting(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("certificate " + store.size(), each);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw invalid(CERTIFICATES + " must name a file of PEM certificates (" + e + ")");
        }
    }

    private static CoppiceException invalid(String reason) {
        return CoppiceException.invalidRequest("Cannot track jobs in MLflow: " + reason + ".");
    }
}
