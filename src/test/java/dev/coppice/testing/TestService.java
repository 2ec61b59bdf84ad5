package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.bench.ServiceProcess;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Folders;
import io.restassured.RestAssured;
import io.restassured.response.ValidatableResponse;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The packaged service with its real driver, and the calls that tests make on it most. */
public final class TestService implements AutoCloseable {
    /** A service without this setting gets a {@link QuickStart}. Empty, it runs as a user's does. */
    public static final String JVM_FLAGS = "JDK_JAVA_OPTIONS";

    private static final AtomicInteger NAMES = new AtomicInteger();
    private static TestService shared;

    private final Path folder;
    private final Map<String, String> settings;
    private ServiceProcess process;
    private Map<String, String> headers = Map.of();

    public TestService(Path folder, Map<String, String> settings) {
        this.folder = folder;
        this.settings = new HashMap<>(settings);
        this.settings.put("coppice.local-roots", files() + "," + SharedData.root());
        if ("postgres".equals(System.getProperty("test.catalog")) && !settings.containsKey("coppice.database.url")) {
            this.settings.putAll(Postgres.shared().newCatalog());
        }
        this.settings.putIfAbsent("coppice.worker.cores", "2");
        if (!settings.containsKey(JVM_FLAGS)) {
            this.settings.putAll(QuickStart.settings());
        }
        start();
    }

    /** One service for the tests that do it no harm. They keep apart by their names. */
    public static synchronized TestService shared() {
        if (shared == null) {
            try {
                Path folder = Files.createTempDirectory("coppice-test").toRealPath();
                shared = new TestService(folder, QuickStart.settingsWithOptimizedKernels());
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    shared.close();
                    Folders.delete(folder);
                }));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return shared;
    }

    static synchronized Optional<TestService> sharedIfStarted() {
        return Optional.ofNullable(shared);
    }

    /** Runs {@code coppice demo}, which leaves its dataset and model to a service that is then started in the folder. */
    public static void runDemo(Path folder) throws IOException {
        Process demo = ServiceProcess.command(folder.resolve("data"), QuickStart.settings(), "demo", "--exit")
                .start();
        String output = demo.inputReader().readAllAsString();
        if (demo.onExit().join().exitValue() != 0) {
            throw new AssertionError(output);
        }
    }

    public static String freshName() {
        return "t" + NAMES.incrementAndGet();
    }

    /** JSON from text that has backticks in place of double quotes. */
    public static String json(String text) {
        return text.replace('`', '"');
    }

    public void start() {
        process = new ServiceProcess(dataDir(), settings);
    }

    public void restartWith(String setting, String value) {
        close();
        settings.put(setting, value);
        start();
    }

    /** Changes the catalog behind the service's back, as the passing of time would. */
    public void sql(String statement) {
        String url = settings.getOrDefault(
                "coppice.database.url", "jdbc:sqlite:" + dataDir().resolve("catalog.db") + "?busy_timeout=30000");
        Postgres.execute(url, statement);
    }

    public ServiceProcess process() {
        return process;
    }

    public Path dataDir() {
        return folder.resolve("data");
    }

    /** A folder that the service may read. */
    public Path files() {
        try {
            return Files.createDirectories(folder.resolve("files"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public RequestSpecification http() {
        return RestAssured.given()
                .baseUri(process.base().toString())
                .headers(headers)
                .urlEncodingEnabled(false);
    }

    /** From now on the calls of this class carry that API key. */
    public void useKey(String key) {
        headers = Map.of("Authorization", "Bearer " + key);
    }

    public ValidatableResponse get(String path) {
        return http().get(path).then().log().ifValidationFails();
    }

    public ValidatableResponse delete(String path) {
        return http().delete(path).then().log().ifValidationFails();
    }

    public ValidatableResponse send(String method, String path, String json) {
        return send(method, path, "application/json", json.getBytes(UTF_8));
    }

    public ValidatableResponse send(String method, String path, String type, byte[] body) {
        return http().contentType(type)
                .body(body)
                .request(method, path)
                .then()
                .log()
                .ifValidationFails();
    }

    /** The body of an answer, which must have this status. */
    public static JsonNode body(ValidatableResponse response, int status) {
        String text = response.extract().asString();
        assertThat(response.extract().statusCode()).as(text).isEqualTo(status);
        return Json.read(text, JsonNode.class);
    }

    /** The detail of a problem, which must have this status and code. */
    public static String problem(ValidatableResponse response, int status, String code) {
        JsonNode problem = body(response.statusCode(status).contentType("application/problem+json"), status);
        assertThat(problem.path("code").asText()).as(problem.toString()).isEqualTo(code);
        return problem.path("detail").asText();
    }

    /** Uploads CSV as a new dataset, and gives its name. */
    public String upload(String csv) {
        String name = freshName();
        send("PUT", "/api/v1/datasets/" + name + "/content", "text/csv", csv.getBytes(UTF_8))
                .statusCode(201);
        return name;
    }

    /** Imports a file as a new model, and gives its name. */
    public String importModel(byte[] file) {
        String name = freshName();
        importVersion(name, file).statusCode(201);
        return name;
    }

    public ValidatableResponse importVersion(String name, byte[] file) {
        return send("POST", "/api/v1/models/" + name + "/versions", "application/octet-stream", file);
    }

    /** A request to train a new model on the column {@code y}. {@code more} holds fields, with backticks as quotes. */
    public static String request(String dataset, String more) {
        ObjectNode request = Json.read(json("{`type`: `train`, `label`: `y`}"), ObjectNode.class)
                .put("dataset", dataset)
                .put("model", freshName());
        request.setAll(Json.read(json("{" + more + "}"), ObjectNode.class));
        // Most tests are not about the default recipe, which takes longer. An empty 'params' asks for it.
        if (Stream.of("params", "rounds", "earlyStoppingRounds", "algorithm", "continueFrom")
                .noneMatch(request::has)) {
            request.put("rounds", 100);
        }
        return request.toString();
    }

    /** Queues a job, and gives its path. */
    public String submit(String request) {
        return send("POST", "/api/v1/jobs", request).statusCode(202).extract().header("Location");
    }

    /** Starts a job beside which no other runs, and that ends only when it is cancelled. Gives its path. */
    public String occupy() {
        String endless = request(upload(Tables.prices(100)), "`rounds`: 10000000");
        String job = submit(json("{`type`: `sweep`, `workerCounts`: [1], `train`: " + endless + "}"));
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> body(get(job), 200).path("state").asText().equals("running"));
        return job;
    }

    public JsonNode awaitEnd(String job) {
        return body(get(job + "?wait=120"), 200);
    }

    /** The result of a job, which must succeed. */
    public JsonNode train(String request) {
        String path = submit(request);
        JsonNode job = awaitEnd(path);
        assertThat(job.path("state").asText())
                .as(() -> job + "\n" + get(path + "/logs").extract().asString())
                .isEqualTo("succeeded");
        return job.path("result");
    }

    /** The detail of a job's error; the job must fail with this code. */
    public String failure(String request, String code) {
        JsonNode job = awaitEnd(submit(request));
        assertThat(job.at("/error/code").asText()).as(job.toString()).isEqualTo(code);
        assertThat(job.path("state").asText()).isEqualTo("failed");
        return job.at("/error/detail").asText();
    }

    /** {@code rows} has backticks as quotes. */
    public JsonNode predict(String reference, String rows) {
        return body(send("POST", "/api/v1/models/" + reference + "/predict", json("{`rows`: [" + rows + "]}")), 200);
    }

    public String metrics() {
        return get("/q/metrics").extract().asString().replace(",}", "}");
    }

    public JsonNode health(String check) {
        return body(get("/q/health/ready"), 200)
                .path("checks")
                .valueStream()
                .filter(found -> found.path("name").asText().equals(check))
                .findAny()
                .orElseThrow()
                .path("data");
    }

    public static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }

    /** The numbers of a list, or of a list of lists. */
    public static double[] numbers(JsonNode list) {
        return list.valueStream()
                .flatMap(each -> each.isArray() ? each.valueStream() : Stream.of(each))
                .mapToDouble(JsonNode::asDouble)
                .toArray();
    }

    @Override
    public void close() {
        process.close();
    }
}
