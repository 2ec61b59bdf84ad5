package dev.coppice.service.cli.commands;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands against a real service. */
class CommandsIT {
    private static final String DATASET = freshName();
    private static final String MODEL = freshName();

    @TempDir
    static Path folder;

    private static TestService service;
    private static Path table;

    @BeforeAll
    static void uploadAndTrain() throws IOException {
        service = TestService.shared();
        table = Files.writeString(folder.resolve("my prices.csv"), Tables.prices(200));
        assertThat(coppice("upload", DATASET, table.toString()).succeeded())
                .isEqualTo(DATASET + ": 200 rows, 4 columns\n");
        Run trained = coppice("train", MODEL, DATASET, "--label", "y", "--rounds", "5");
        assertThat(trained.succeeded())
                .startsWith(MODEL + "@1: trained on ")
                .containsPattern("\n  validation: .*rmse \\d");
        assertThat(trained.err()).startsWith("Job ").contains("100% done");
    }

    private static Run coppice(String... arguments) {
        return piped("", arguments);
    }

    private static Run piped(String input, String... arguments) {
        return Run.of(Map.of("COPPICE_URL", service.process().base().toString()), input, arguments);
    }

    @Test
    void optionsReachAnUploadAndARegistrationAlike() throws IOException {
        String text = "note\nzip;a&b\n501;-\n502;n a\n503;4\n";
        String uri = Files.writeString(service.files().resolve(freshName()), text)
                .toUri()
                .toString();
        for (String source : List.of("-", uri)) {
            String name = freshName();
            JsonNode dataset = piped(
                            text,
                            "upload",
                            name,
                            source,
                            "--type",
                            "zip=string",
                            "--type",
                            "a&b=double",
                            "--csv",
                            "delimiter=;",
                            "--csv",
                            "skipLines=1",
                            "--csv",
                            "header=true",
                            "--csv",
                            "nullValues=-",
                            "--csv",
                            "nullValues=n a",
                            "--json")
                    .json();

            assertThat(dataset.path("name").asText()).isEqualTo(name);
            assertThat(body(service.get("/api/v1/datasets/" + name + "/rows"), 200)
                            .path("rows")
                            .toString())
                    .isEqualTo(json("[{`zip`:`501`,`a&b`:null},{`zip`:`502`,`a&b`:null},{`zip`:`503`,`a&b`:4.0}]"));
        }
    }

    @Test
    void optionsOverrideARequestFileAndKeepItsOtherFields() {
        String model = freshName();
        JsonNode job = piped(
                        json("{`label`: `y`, `rounds`: 9, `params`: {`eta`: 0.5, `max_depth`: 5}}"),
                        "train",
                        model,
                        DATASET,
                        "--request",
                        "-",
                        "--rounds",
                        "2",
                        "--param",
                        "max_depth=2",
                        "--param",
                        "objective=reg:absoluteerror",
                        "--features",
                        "x,colour",
                        "--tag",
                        "team=@home",
                        "--set",
                        json("validation={`fraction`: 0.5}"),
                        "--promote",
                        "staging",
                        "--json")
                .json();

        assertThat(job.at("/result/rounds").asInt()).isEqualTo(2);
        assertThat(job.at("/request/params").toString())
                .isEqualTo(json("{`eta`:0.5,`max_depth`:2,`objective`:`reg:absoluteerror`}"));
        assertThat(job.at("/request/features").toString()).isEqualTo(json("[`x`,`colour`]"));
        assertThat(job.at("/tags/team").asText()).isEqualTo("@home");
        assertThat(job.at("/result/rows/validation").asInt()).isBetween(70, 130);
        service.get("/api/v1/models/" + model + "@staging").statusCode(200);
    }

    @Test
    void predictPrintsWhatTheRouteAnswers() {
        String expected = service.predict(MODEL, "{`x`: 4, `colour`: `blue`, `shop`: null}")
                .at("/predictions/0")
                .asText();

        assertThat(coppice("predict", MODEL, "--value", "x=4", "--value", "colour=blue", "--value", "shop=")
                        .succeeded())
                .isEqualTo("prediction\n" + expected + "\n");
        assertThat(piped("key,x,colour,shop\n\"007,a\",4,blue,\n", "predict", MODEL, "-", "--id", "key")
                        .succeeded())
                .isEqualTo("key,prediction\n\"007,a\"," + expected + "\n");
        assertThat(coppice("predict", MODEL, table.toString(), "--json").json().path("predictions"))
                .hasSize(200);
    }

    @Test
    void scoreSavesItsOutputAndNoFileIsReplacedUnasked() throws IOException {
        String scored = freshName();
        Path file = folder.resolve("scored.csv");
        assertThat(coppice(
                                "score",
                                MODEL,
                                DATASET,
                                scored,
                                "--keep",
                                "colour",
                                "--reasons",
                                "1",
                                "--save",
                                file.toString())
                        .succeeded())
                .startsWith(scored + ": 200 rows written");
        String saved = Files.readString(file);
        assertThat(saved.lines()).hasSize(201).first().isEqualTo("colour,prediction,reason_1,reason_1_shap");
        assertThat(coppice("download", scored).succeeded()).isEqualTo(saved);

        assertThat(coppice("download", DATASET, file.toString()).failed(2)).contains("--force");
        coppice("download", "absent", file.toString(), "--force").failed(4);
        assertThat(file).hasContent(saved);
        coppice("download", "--model", MODEL, file.toString(), "--force", "--format", "xgboost")
                .succeeded();
        assertThat(file)
                .hasBinaryContent(service.get("/api/v1/models/" + MODEL + "/export?format=xgboost")
                        .extract()
                        .asByteArray());
    }

    @Test
    void promoteMovesAnAliasByStepsAndBack() {
        String model = service.importModel(Tables.stump(1));
        service.importVersion(model, Tables.stump(2)).statusCode(201);

        assertThat(coppice("promote", model + "@latest", "--canary", "10").succeeded())
                .contains("requests go to version 1, and 10% to version 2");
        assertThat(coppice("promote", model + "@2", "--shadow").succeeded())
                .contains("version 1, and copies to version 2");
        coppice("promote", model + "@2").succeeded();
        assertThat(service.predict(model, "{`a`: 1, `b`: 1}").path("version").asInt())
                .isEqualTo(2);
        assertThat(coppice("promote", model, "--rollback", "--json")
                        .json()
                        .path("version")
                        .asInt())
                .isEqualTo(1);
        assertThat(coppice("promote", model).failed(2)).contains(model + "@latest");
    }

    @Test
    void aDetachedJobIsListedCancelledAndWaitedFor() {
        String id = coppice("train", freshName(), DATASET, "--label", "y", "--rounds", "10000000", "--detach")
                .succeeded()
                .strip();

        assertThat(coppice("jobs", "--limit", "1").succeeded().lines())
                .hasSize(2)
                .last()
                .asString()
                .matches(" *" + id + " +train +(queued|running) .*");
        assertThat(coppice("jobs", "--state", "queued,running", "--dataset", DATASET, "--sort=-duration", "--json")
                        .json()
                        .findValuesAsText("id"))
                .containsExactly(id);
        assertThat(coppice("jobs", "--tag", "no such=tag", "--type", "train")
                        .succeeded()
                        .lines())
                .hasSize(1);
        assertThat(coppice("jobs", "cancel", id).succeeded()).startsWith("Job " + id + " was cancelled.");
        assertThat(coppice("jobs", "wait", id).failed(1)).startsWith("Job " + id + " was cancelled.");
        assertThat(coppice("jobs", "show", id, "--json").json().path("state").asText())
                .isEqualTo("cancelled");
    }

    @Test
    void aQueuedJobChangesItsPriority() {
        String model = freshName();
        String first = coppice("train", model, DATASET, "--label", "y", "--rounds", "10000000", "--detach")
                .succeeded()
                .strip();
        try {
            String scoring = "score %s %s %s --after %s ".formatted(model, DATASET, freshName(), first);
            assertThat(coppice((scoring + "--dry-run").split(" ")).succeeded()).contains("checked once the jobs");
            JsonNode second = coppice((scoring + "--priority 3 --detach --json").split(" "))
                    .json();
            String id = second.path("id").asText();

            assertThat(second.path("priority").asInt()).isEqualTo(3);
            assertThat(coppice("jobs", "priority", id, "-7").succeeded())
                    .startsWith("Job " + id + " is queued.")
                    .endsWith("  priority: -7\n");
            assertThat(coppice("jobs", "priority", id, "101").failed(3)).contains("100");
            coppice("jobs", "cancel", id).succeeded();
        } finally {
            coppice("jobs", "cancel", first).succeeded();
        }
    }

    @Test
    void aDryRunListsTheFeaturesAndSubmitsNothing() {
        String model = freshName();
        Run planned = coppice(
                "train", model, DATASET, "--label", "y", "--exclude", "shop", "--param", "nthread=2", "--dry-run");

        assertThat(planned.succeeded().lines())
                .containsExactly(
                        "The job would be accepted.",
                        "  features: x, colour (categorical)",
                        "  without shop: It is in 'exclude'.",
                        "  without y: It is the label.");
        assertThat(planned.err()).startsWith("Warning: ").contains("nthread");
        assertThat(coppice("train", model, DATASET, "--label", "why", "--dry-run")
                        .failed(3))
                .contains("why");
        assertThat(coppice("jobs", "--model", model, "--json").json().path("items"))
                .isEmpty();
    }

    @Test
    void aJobOfAnyTypeRunsFromItsRequest() {
        JsonNode job = piped(
                        json("{`type`: `profile`, `dataset`: `%s`}".formatted(DATASET)),
                        "jobs",
                        "submit",
                        "-",
                        "--json")
                .json();

        assertThat(job.at("/result/rows/read").asInt()).isEqualTo(200);
        assertThat(coppice("jobs", "logs", job.path("id").asText()).succeeded())
                .isEqualToIgnoringNewLines(
                        service.get("/api/v1/jobs/" + job.path("id").asText() + "/logs")
                                .extract()
                                .asString());
    }

    @Test
    void eachKindOfFailureHasItsStatus() {
        assertThat(coppice("train", freshName(), DATASET, "--label", "why").failed(3))
                .contains("why");
        assertThat(coppice(
                                "train",
                                freshName(),
                                DATASET,
                                "--label",
                                "y",
                                "--rounds",
                                "2",
                                "--set",
                                json("steps=[{`filter`: `x < -1000`}]"))
                        .failed(1))
                .containsPattern("Job \\d+ failed\\. \\w");
        Run absent = coppice("predict", MODEL + ";x?y", "--value", "x=1", "--json");
        absent.failed(4);
        assertThat(absent.out()).contains("\"code\":\"not_found\"");
    }

    @Test
    void ctrlCCancelsTheJob() throws Exception {
        Path jars = Path.of(System.getProperty("coppice.service.jar")).getParent();
        // A job of a script's background would ignore SIGINT, and SIGTERM takes the same path.
        Process command = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        jars + "/app/*:" + jars + "/lib/main/*",
                        ClientMain.class.getName(),
                        "train",
                        freshName(),
                        DATASET,
                        "--label",
                        "y",
                        "--rounds",
                        "10000000",
                        "--url",
                        service.process().base().toString())
                .redirectErrorStream(true)
                .start();
        try (BufferedReader lines = command.inputReader(UTF_8)) {
            String id = lines.lines()
                    .filter(line -> line.startsWith("Job "))
                    .findFirst()
                    .orElseThrow()
                    .substring(4);
            command.toHandle().destroy();

            assertThat(lines.lines()).anyMatch(line -> line.startsWith("Job " + id + " was cancelled."));
            assertThat(command.waitFor()).isEqualTo(143);
            assertThat(coppice("jobs", "show", id, "--json")
                            .json()
                            .path("state")
                            .asText())
                    .isEqualTo("cancelled");
        } finally {
            command.destroyForcibly();
        }
    }
}
