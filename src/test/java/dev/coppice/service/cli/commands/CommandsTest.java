package dev.coppice.service.cli.commands;

import static dev.coppice.testing.TestService.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands with wrong arguments, and with a server that misbehaves. */
class CommandsTest {
    private HttpServer server;
    private String url;
    private String key = "secret";
    private volatile HttpHandler handler = exchange -> answer(exchange, 500, "text/plain", "No call was expected.");

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> handler.handle(exchange));
        server.start();
        url = "http://localhost:" + server.getAddress().getPort();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private Run coppice(String... arguments) {
        return Run.of(Map.of("COPPICE_URL", url, "COPPICE_API_KEY", key), "{\n\"a\": }", arguments);
    }

    private static void answer(HttpExchange exchange, int status, String type, String body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"upload", "train", "jobs", "jobs wait", "jobs submit", "predict", "score", "download", "promote"
            })
    void everyCommandHasHelp(String command) {
        assertThat(coppice((command + " --help").split(" ")).succeeded())
                .startsWith("Usage: coppice " + command)
                .contains("--json", "Exit status:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            train fare | DATASET
            train fare trips --lable y | --label
            train fare trips --param eta | NAME=VALUE
            train fare trips --request - | at line 2
            upload trips absent.csv | No such file or folder: absent.csv
            upload trips src | is a folder
            upload trips a.csv b.csv | need URIs
            predict fare | --value
            predict fare rows.parquet | coppice score
            predict .. --value a=1 | is not a name
            score fare trips out --save out.xlsx | Cannot tell the format
            score fare trips out --save absent/out.csv | No such file or folder
            score fare trips out --save out.csv --detach | --detach
            download trips --json | name a file
            promote fare@2 --canary 5 --shadow | Give one of
            promote fare@2 --rollback | without a version
            jobs --url localhost:8080 | URL must be like
            """)
    void wrongArgumentsAreRefusedBeforeAnyCall(String command, String message) {
        assertThat(coppice(command.split(" ")).failed(2)).contains(message);
    }

    @ParameterizedTest
    @CsvSource({
        "UNAUTHENTICATED, 5",
        "ACCESS_DENIED, 5",
        "NOT_FOUND, 4",
        "CONFLICT, 3",
        "OVERLOADED, 6",
        "UNAVAILABLE, 6",
        "DISK_FULL, 1"
    })
    void aProblemGivesItsStatusAndCannotSteerTheTerminal(ErrorCode code, int status) {
        handler = exchange -> answer(
                exchange, code.status(), "application/problem+json", Json.write(Problem.of(code, "a\u001b[2Jb")));

        assertThat(coppice("jobs").failed(status)).isEqualTo("a\uFFFD[2Jb\n");
    }

    @Test
    void theKeyAndAProxysPathAreSent() {
        url += "/ml/";
        handler = exchange -> answer(
                exchange,
                200,
                "text/plain",
                exchange.getRequestURI() + " " + exchange.getRequestHeaders().getFirst("Authorization"));

        assertThat(coppice("jobs", "logs", "7").succeeded()).isEqualTo("/ml/api/v1/jobs/7/logs Bearer secret\n");
        key = "sec\nret";
        assertThat(coppice("jobs").failed(2)).doesNotContain("sec");
    }

    @Test
    void aWrongKeyOrNameIsFoundBeforeAFileIsSent() {
        List<String> methods = new CopyOnWriteArrayList<>();
        handler = exchange -> {
            methods.add(exchange.getRequestMethod());
            answer(exchange, 401, "application/problem+json", Json.write(Problem.of(ErrorCode.UNAUTHENTICATED, "No.")));
        };

        coppice("upload", "trips", "docs/trips.csv").failed(5);
        coppice("upload", "my trips", "docs/trips.csv").failed(3);
        assertThat(methods).containsExactly("GET");
    }

    @Test
    void aProxysPageAndAnAbsentServiceAreUnavailable() {
        handler = exchange -> answer(exchange, 502, "text/html", "<h1>Bad gateway</h1>");
        assertThat(coppice("jobs").failed(6)).contains("status 502");
        server.stop(0);
        assertThat(coppice("jobs").failed(6)).startsWith("No service answers at " + url);
    }

    @Test
    void aDownloadThatBreaksOffLeavesTheOldFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("rows.csv"), "old");
        handler = exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(new byte[100_000]);
            exchange.getResponseBody().flush();
            throw new IOException("The server hangs up.");
        };

        coppice("download", "trips", file.toString(), "--force").failed(6);
        assertThat(folder.toFile().list()).containsExactly("rows.csv");
        assertThat(file).hasContent("old");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {`predictions`: []} | prediction
            {`predictions`: [[0.25, 0.75]], `labels`: [`a,b`]} | prediction_0,prediction_1,predicted_label/0.25,0.75,"a,b"
            {`predictions`: [[1.5, null]], `outputs`: [`tip`, `fare`]} | prediction_tip,prediction_fare/1.5,
            {`predictions`: [2.5], `intervals`: [[1.0, 4.0]]} | prediction,prediction_lower,prediction_upper/2.5,1.0,4.0
            """)
    void everyShapeOfAnswerBecomesATable(String answer, String lines) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PredictionTable.write(Json.read(json(answer), JsonNode.class), null, out);

        assertThat(out.toString(UTF_8).lines()).containsExactly(lines.split("/"));
    }
}
