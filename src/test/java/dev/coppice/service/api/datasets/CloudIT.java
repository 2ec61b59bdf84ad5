package dev.coppice.service.api.datasets;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.bench.Azurite;
import dev.coppice.lib.frame.TestFiles;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.service.api.Examples;
import dev.coppice.service.jobs.training.Taxi;
import dev.coppice.testing.AzureFront;
import dev.coppice.testing.CloudServer;
import dev.coppice.testing.Faults.Fault;
import dev.coppice.testing.GcsServer;
import dev.coppice.testing.S3Server;
import dev.coppice.testing.SharedData;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One service that stores its own files in Azurite, and has connections to each cloud from its environment. */
class CloudIT {
    private static AzureFront azure;
    private static GcsServer google;
    private static S3Server amazon;
    private static TestService service;
    private static Storage storage;
    private static String root;
    private static String sas;

    private final String name = TestService.freshName();

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        azure = new AzureFront();
        google = new GcsServer();
        amazon = new S3Server();
        root = azure.newBucket() + "/coppice";
        sas = azure.sas("rwdlc");
        Map<String, String> settings = new HashMap<>(AzureFront.azurite().environment("own"));
        settings.putAll(Map.of(
                "COPPICE_STORAGE_URI",
                root,
                "COPPICE_STORAGE_CONNECTION",
                "own",
                "COPPICE_CACHE_SIZE",
                "64M",
                "COPPICE_CONNECTIONS_LAKE_TYPE",
                "azure",
                "COPPICE_CONNECTIONS_LAKE_ACCOUNT",
                Azurite.ACCOUNT,
                "COPPICE_CONNECTIONS_LAKE_SAS",
                sas,
                "COPPICE_CONNECTIONS_LAKE_ENDPOINT",
                azure.connection("any").endpoint(),
                "COPPICE_CONNECTIONS_GOOGLE_TYPE",
                "gcs",
                "COPPICE_CONNECTIONS_GOOGLE_FILE",
                Files.writeString(folder.resolve("key.json"), google.keyFile()).toString(),
                "COPPICE_CONNECTIONS_GOOGLE_ENDPOINT",
                google.endpoint()));
        settings.putAll(Map.of(
                "COPPICE_CONNECTIONS_AMAZON_TYPE", "s3",
                "COPPICE_CONNECTIONS_AMAZON_KEY", S3Server.KEY,
                "COPPICE_CONNECTIONS_AMAZON_SECRET", S3Server.SECRET,
                "COPPICE_CONNECTIONS_AMAZON_TOKEN", S3Server.TOKEN,
                "COPPICE_CONNECTIONS_AMAZON_REGION", S3Server.REGION,
                "COPPICE_CONNECTIONS_AMAZON_STYLE", "path",
                "COPPICE_CONNECTIONS_AMAZON_ENDPOINT", amazon.endpoint()));
        service = new TestService(folder, settings);
        storage = new Storage(new StorageSettings(
                folder + "/unused",
                null,
                List.of(),
                List.of(azure.connection("lake"), google.connection("google"), amazon.connection("amazon")),
                null));
    }

    @AfterAll
    static void keptEverySecret() throws IOException {
        service.close();
        azure.close();
        google.close();
        amazon.close();
        StringBuilder said = new StringBuilder(service.process().log());
        try (Stream<Path> files = Files.walk(service.dataDir())) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                said.append(Files.readString(file, ISO_8859_1));
            }
        }
        assertThat(Stream.of(
                        AzureFront.azurite().key(),
                        sas.replaceFirst(".*sig=([^&]*).*", "$1"),
                        "PRIVATE KEY",
                        S3Server.SECRET,
                        S3Server.TOKEN))
                .noneMatch(secret -> said.indexOf(secret) >= 0);
    }

    @Test
    void theSameTaxiFilesGiveTheSameModelFromEachStoreDespiteFaults() throws IOException {
        Path taxi = SharedData.path("taxi");
        Taxi.register(service);
        Taxi.trainByYear(service, "taxi", "from-disk");
        byte[] expected = trees("from-disk");

        for (CloudServer cloud : List.of(azure, google, amazon)) {
            String bucket = cloud.newBucket();
            for (String year : List.of("2014", "2015", "2016")) {
                put(
                        cloud,
                        bucket + "/yellow_" + year + ".csv",
                        Files.readAllBytes(taxi.resolve("yellow_" + year + ".csv")));
            }
            ObjectNode request = Json.read(
                    Files.readString(taxi.resolve("dataset.json")).replace("file:///REPLACE/WITH/THIS/FOLDER", bucket),
                    ObjectNode.class);
            String dataset = TestService.freshName();
            service.send(
                            "PUT",
                            "/api/v1/datasets/" + dataset,
                            request.put("connection", connection(cloud)).toString())
                    .statusCode(201);
            cloud.faults.inject(
                    read -> read.bytes() > 0, Fault.THROTTLED, Fault.SERVER_ERROR, Fault.DROPPED, Fault.CUT_SHORT);

            Taxi.trainByYear(service, dataset, dataset);

            assertThat(cloud.faults.allInjected()).isTrue();
            assertThat(trees(dataset)).isEqualTo(expected);
        }
    }

    @Test
    void aGlobOverPartitionsPicksItsFilesAndColumns(@TempDir Path temp) throws IOException {
        for (CloudServer cloud : List.of(azure, google, amazon)) {
            String bucket = cloud.newBucket();
            try (TestFiles files = new TestFiles(temp)) {
                for (String month : List.of("2014/1", "2014/2", "2014/10", "2014/12", "2015/1")) {
                    String folder = bucket + "/yellow/puYear=" + month.replace("/", "/puMonth=");
                    put(
                            cloud,
                            folder + "/part-0.parquet",
                            Files.readAllBytes(files.parquet("part", "SELECT '" + month + "' AS written")));
                    put(cloud, folder + "/_SUCCESS", new byte[0]);
                }
            }

            assertThat(body(
                                    register(cloud, bucket + "/yellow/puYear=2014/puMonth=1*/*.parquet"),
                                    cloud instanceof AzureFront ? 201 : 200)
                            .path("columns"))
                    .hasToString(
                            json(
                                    "[{`name`:`written`,`type`:`string`},{`name`:`puYear`,`type`:`integer`},{`name`:`puMonth`,`type`:`integer`}]"));
            assertThat(service.http()
                            .accept("text/csv")
                            .get("/api/v1/datasets/" + name + "/rows")
                            .asString())
                    .isEqualTo("written,puYear,puMonth\n2014/1,2014,1\n2014/10,2014,10\n2014/12,2014,12\n");
        }
    }

    @Test
    void eachWayOfNotGettingAFileHasItsMessage() {
        String bucket = azure.newBucket();
        put(azure, bucket + "/a.csv", "x,y\n1,2.5\n3,4\n".getBytes(UTF_8));

        assertThat(problem(register(azure, bucket + "/b.csv"), 400, "file_not_found"))
                .contains("there is no such file");
        assertThat(problem(register(azure, bucket + "/*.parquet"), 400, "file_not_found"))
                .contains("the glob matches no file");
        assertThat(problem(register(azure, bucket + "/a.csv?" + sas), 400, "invalid_request"))
                .doesNotContain("sig=");
        azure.faults.inject(read -> read.bytes() > 0, Fault.DENIED);
        assertThat(problem(register(azure, bucket + "/a.csv"), 403, "access_denied"))
                .contains("the connection 'lake' was denied");
        assertThat(problem(
                        service.send(
                                "PUT",
                                "/api/v1/datasets/" + name,
                                json("{`uris`: [], `endpoint`: `http://127.0.0.1:1`}")),
                        400,
                        "invalid_request"))
                .contains("endpoint");

        register(azure, bucket + "/a.csv").statusCode(201);
        put(azure, bucket + "/a.csv", "x,y\n1,2.5\n3,5\n".getBytes(UTF_8));
        assertThat(service.failure(TestService.request(name, ""), "file_changed"))
                .contains(bucket + "/a.csv");
    }

    @Test
    void uploadsHeldOutRowsAndModelsLiveInTheCloudRoot() {
        String rows =
                IntStream.range(0, 200).mapToObj(i -> i + "," + i / 2.0 + "\n").collect(Collectors.joining());
        String dataset = service.upload("x,y\n" + rows);
        List<StoredFile> before = ownFiles();

        JsonNode result = service.train(
                TestService.request(dataset, "`validation`: {`fraction`: 0.2, `output`: {`dataset`: `" + name + "`}}"));

        assertThat(ownFiles()).hasSize(before.size() + 2);
        assertThat(service.dataDir().resolve("storage")).doesNotExist();
        assertThat(body(service.get("/api/v1/datasets/" + name + "/rows?limit=200"), 200)
                        .path("rows"))
                .hasSize(result.at("/rows/validation").asInt());
        service.delete("/api/v1/models/" + result.path("model").asText()).statusCode(204);
        service.delete("/api/v1/datasets/" + name).statusCode(204);
        assertThat(ownFiles()).isEqualTo(before);
    }

    @Test
    void aJobWritesToAUriThroughAConnectionAndTheNextReadsIt() {
        String dataset = service.upload("n\n1\n2\n6\n");
        for (CloudServer cloud : List.of(azure, google, amazon)) {
            String folder = cloud.newBucket() + "/out";

            service.train(json(
                    "{`type`: `transform`, `dataset`: `%s`, `steps`: [{`filter`: `n > 1`}], `output`: {`dataset`: `%s`, `uri`: `%s`, `connection`: `%s`}}"
                            .formatted(dataset, name, folder, connection(cloud))));

            assertThat(storage.list(storage.target(folder, connection(cloud))))
                    .singleElement()
                    .satisfies(file -> assertThat(file.location().uri()).endsWith(".parquet"));
            assertThat(service.train(json("{`type`: `profile`, `dataset`: `" + name + "`}"))
                            .at("/columns/0/mean")
                            .asDouble())
                    .isEqualTo(4);
        }
    }

    @Test
    void aModelIsExportedToAUriAndImportedFromIt() {
        String model = service.importModel(Examples.LIGHTGBM.getBytes(UTF_8));
        for (CloudServer cloud : List.of(azure, google, amazon)) {
            String place =
                    "`uri`: `%s/models/fare.zip`, `connection`: `%s`".formatted(cloud.newBucket(), connection(cloud));
            String export = "/api/v1/models/" + model + "/export";

            service.send("POST", export, json("{" + place + ", `format`: `lightgbm`}"))
                    .statusCode(200);
            assertThat(problem(service.send("POST", export, json("{" + place + "}")), 409, "conflict"))
                    .contains("overwrite");
            service.send("POST", export, json("{" + place + ", `overwrite`: true}"))
                    .statusCode(200);
            service.send("POST", "/api/v1/models/" + name + "/versions", json("{" + place + "}"))
                    .statusCode(201);

            assertThat(service.get("/api/v1/models/" + name + "@latest/export?format=lightgbm")
                            .extract()
                            .asString())
                    .isEqualTo(Examples.LIGHTGBM);
        }
    }

    private ValidatableResponse register(CloudServer cloud, String uri) {
        return service.send(
                "PUT",
                "/api/v1/datasets/" + name,
                json("{`uris`: [`%s`], `connection`: `%s`}".formatted(uri, connection(cloud))));
    }

    private static String connection(CloudServer cloud) {
        return cloud instanceof GcsServer ? "google" : cloud instanceof S3Server ? "amazon" : "lake";
    }

    private static void put(CloudServer cloud, String uri, byte[] bytes) {
        storage.write(storage.target(uri, connection(cloud)), new ByteArrayInputStream(bytes));
    }

    private static List<StoredFile> ownFiles() {
        return storage.list(storage.target(root, "lake"));
    }

    private static byte[] trees(String model) {
        return service.get("/api/v1/models/" + model + "/export?format=xgboost")
                .statusCode(200)
                .extract()
                .asByteArray();
    }
}
