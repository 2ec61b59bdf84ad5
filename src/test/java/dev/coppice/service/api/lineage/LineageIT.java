package dev.coppice.service.api.lineage;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.api.models.Alias;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lineage, the change log and the filters of lists, on one chain of jobs. */
class LineageIT {
    private static final TestService SERVICE = TestService.shared();
    private static final String PREFIX = freshName() + "-chain";
    private static final String JOINED = PREFIX + "-joined";
    private static final String MODEL = PREFIX + "-model";
    private static final String PIPELINE = PREFIX + "-steps";

    private static String rows;
    private static String shops;
    private static String held;
    private static String joining;
    private static String training;
    private static String scoring;

    @BeforeAll
    static void runTheChain() {
        rows = SERVICE.upload(Tables.prices(60));
        shops = SERVICE.upload("shop,size\n0,5\n1,6\n2,7\n3,8\n");
        held = SERVICE.upload("x,size,y\n1,5,2\n2,6,3\n");
        joining = run(
                "{`type`: `transform`, `dataset`: `%s`, `steps`: [{`join`: {`dataset`: `%s`, `on`: [`shop`], `how`: `left`}}], `output`: {`dataset`: `%s`}, `tags`: {`chain`: `%s`, `note`: `100%%_Sure`}}"
                        .formatted(rows, shops, JOINED, PREFIX));
        training = run(request(
                JOINED,
                "`model`: `%s`, `rounds`: 2, `features`: [`x`, `size`], `validation`: {`dataset`: `%s`}, `steps`: [{`normalize`: {`columns`: [`x`]}}], `savePipeline`: `%s`, `tags`: {`chain`: `%s`, `long`: `%s`}"
                        .formatted(MODEL, held, PIPELINE, PREFIX, longText())));
        scoring = run(
                "{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `output`: {`dataset`: `%s-scored`}, `tags`: {`chain`: `%s`}}"
                        .formatted(held, MODEL, PREFIX, PREFIX));
    }

    /** More than PostgreSQL can index. */
    private static String longText() {
        return new Random(1).ints(3000, 'a', 'z').mapToObj(Character::toString).collect(Collectors.joining());
    }

    private static String run(String request) {
        JsonNode job = SERVICE.awaitEnd(SERVICE.submit(json(request)));
        assertThat(job.path("state").asText()).as(job.toString()).isEqualTo("succeeded");
        return job.path("id").asText();
    }

    private static JsonNode get(String path) {
        return body(SERVICE.get("/api/v1/" + path), 200);
    }

    private static List<String> column(JsonNode list, String field) {
        return list.valueStream().map(item -> item.path(field).asText()).toList();
    }

    private static List<String> listed(String path, String field) {
        return column(get(path).path("items"), field);
    }

    private static JsonNode artifact(JsonNode lineage, String name) {
        return lineage.path("artifacts")
                .valueStream()
                .filter(found -> found.path("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aVersionLeadsToItsJobsSnapshotsAndCallers() {
        JsonNode lineage = get("models/" + MODEL + "/lineage?direction=upstream");

        assertThat(texts(lineage.path("roots"))).containsExactly("model/" + MODEL + "@1");
        assertThat(column(lineage.path("jobs"), "id")).containsExactly(training, joining);
        assertThat(column(lineage.path("jobs"), "caller")).containsOnly("anonymous");
        assertThat(column(lineage.at("/jobs/0/inputs"), "role")).containsExactly("dataset", "validation");
        assertThat(column(lineage.at("/jobs/1/inputs"), "artifact"))
                .containsExactly(
                        artifact(lineage, rows).path("id").asText(),
                        artifact(lineage, shops).path("id").asText());
        assertThat(artifact(lineage, JOINED).path("job").asText()).isEqualTo(joining);
        assertThat(artifact(lineage, rows).path("rows").asInt()).isEqualTo(60);
        assertThat(artifact(lineage, JOINED).path("data"))
                .isEqualTo(get("models/" + MODEL).at("/provenance/training/data"));
        assertThat(lineage.path("truncated").asBoolean()).isFalse();
        assertThat(column(get("pipelines/" + PIPELINE + "/lineage").path("jobs"), "id"))
                .containsExactly(training, joining);
        assertThat(column(get("jobs/" + training + "/lineage").path("jobs"), "id"))
                .containsExactly(training, joining, scoring);
    }

    @Test
    void aDatasetLeadsToWhatWasMadeOfIt() {
        assertThat(column(get("datasets/" + shops + "/lineage").path("jobs"), "id"))
                .containsExactly(joining, training, scoring);
        for (String bound : List.of("depth=2", "limit=2")) {
            JsonNode part = get("datasets/" + shops + "/lineage?" + bound);
            assertThat(column(part.path("jobs"), "id")).containsExactly(joining, training);
            assertThat(part.path("truncated").asBoolean()).isTrue();
        }
    }

    @Test
    void itOutlivesTheDatasetsTheJobAndTheVersion() {
        String first = SERVICE.upload(Tables.prices(30));
        String second = SERVICE.upload(Tables.prices(20));
        String model = freshName();
        String job = run(
                request(first, "`model`: `%s`, `rounds`: 1, `validation`: {`dataset`: `%s`}".formatted(model, second)));
        SERVICE.send("PUT", "/api/v1/datasets/" + first + "/content", "x\n1\n").statusCode(200);
        for (String path : List.of("datasets/" + second, "jobs/" + job, "models/" + model)) {
            SERVICE.delete("/api/v1/" + path).statusCode(204);
        }

        JsonNode lineage = get("models/" + model + "@1/lineage");
        assertThat(lineage.at("/jobs/0/deleted").asBoolean()).isTrue();
        assertThat(column(lineage.path("artifacts"), "state")).containsExactly("deleted", "replaced", "deleted");
        assertThat(artifact(lineage, first).path("rows").asInt()).isEqualTo(30);
        assertThat(column(get("datasets/" + second + "/lineage").path("jobs"), "id"))
                .containsExactly(job);
        JsonNode replaced = get("datasets/" + first + "/lineage");
        assertThat(replaced.path("roots")).hasSize(2);
        assertThat(get("datasets/" + first + "/lineage?snapshot=" + replaced.at("/artifacts/0/version"))
                        .path("jobs"))
                .isEmpty();
    }

    @Test
    void changesHaveTheirCallerAndJob() {
        JsonNode made = get("changes?sort=at&job=" + training).path("items");
        assertThat(column(made, "action")).containsExactly("version.created", "alias.moved", "pipeline.saved");
        assertThat(column(made, "caller")).containsOnly("anonymous");
        assertThat(made.at("/1/details/to/version").asInt()).isEqualTo(1);
        assertThat(listed("changes?action=job&name=" + training, "action")).containsExactly("job.submitted");
        assertThat(listed("changes?action=dataset.written&q=" + PREFIX, "job")).containsExactly(scoring, joining);
        assertThat(listed("changes?caller=nobody&name=" + MODEL, "action")).isEmpty();

        // What is refused, or changes nothing, leaves no record.
        SERVICE.delete("/api/v1/models/" + MODEL + "@1").statusCode(409);
        SERVICE.send("PUT", "/api/v1/models/" + MODEL + "/aliases/default", json("{`version`: 1}"))
                .statusCode(200);
        assertThat(get("changes?name=" + MODEL).path("total").asInt()).isEqualTo(2);
    }

    @Test
    void jobsAreFiltered() {
        String chain = "jobs?tag=chain=" + PREFIX;
        assertThat(listed(chain, "id")).containsExactly(scoring, training, joining);
        assertThat(listed(chain + "&type=score,transform&state=succeeded,failed", "id"))
                .containsExactly(scoring, joining);
        assertThat(listed(chain + "&state=queued", "id")).isEmpty();
        assertThat(listed(chain + "&tag=note&caller=anonymous", "id")).containsExactly(joining);
        assertThat(listed("jobs?tag=long=" + longText(), "id")).containsExactly(training);
        assertThat(listed("jobs?model=" + MODEL, "id")).containsExactly(scoring, training);
        assertThat(listed("jobs?model=" + MODEL + "@1", "id")).containsExactly(scoring, training);
        assertThat(listed("jobs?model=" + MODEL + "@2", "id")).isEmpty();
        assertThat(listed("jobs?dataset=" + shops, "id")).containsExactly(joining);
        assertThat(listed("jobs?pipeline=" + PIPELINE, "id")).containsExactly(training);
        assertThat(listed(chain + "&q=%25_sURE+trans", "id")).containsExactly(joining);
        assertThat(listed(chain + "&q=1%25sure", "id")).isEmpty();
        String submitted = get("jobs/" + training).path("createdAt").asText();
        assertThat(listed(chain + "&since=" + submitted, "id")).containsExactly(scoring, training);
        assertThat(listed(chain + "&until=" + submitted, "id")).containsExactly(joining);
    }

    @Test
    void theOtherListsAreFiltered() {
        assertThat(listed("datasets?origin=job&format=parquet&sort=-rows&q=" + PREFIX, "name"))
                .containsExactly(JOINED, PREFIX + "-scored");
        assertThat(listed("datasets?origin=upload,uris&q=" + PREFIX, "name")).isEmpty();
        assertThat(listed("models?alias=default&sort=-updatedAt&q=" + PREFIX, "model"))
                .containsExactly(MODEL);
        assertThat(listed("models?alias=staging&q=" + PREFIX, "model")).isEmpty();
        assertThat(listed("pipelines?sort=createdAt&dataset=" + JOINED, "name")).containsExactly(PIPELINE);
        assertThat(listed("pipelines?until=2001-01-01", "name")).isEmpty();

        Alias alias = Alias.ofStumps(SERVICE, 3);
        alias.point("`version`: 1, `shadow`: {`version`: 3}");
        assertThat(listed("models/" + alias.model() + "/versions?aliased=true&sort=-version", "version"))
                .containsExactly("3", "1");
        assertThat(listed("models/" + alias.model() + "/versions?aliased=false", "version"))
                .containsExactly("2");

        String schedule = "/api/v1/schedules/" + PREFIX;
        SERVICE.send(
                        "PUT",
                        schedule,
                        json("{`cron`: `0 0 29 2 *`, `job`: {`type`: `profile`, `dataset`: `" + shops + "`}}"))
                .statusCode(201);
        assertThat(listed("schedules?type=profile&sort=nextRunAt&dataset=" + shops, "name"))
                .containsExactly(PREFIX);
        assertThat(listed("schedules?type=train&q=" + PREFIX, "name")).isEmpty();
        assertThat(listed("schedules?outcome=failed&q=" + PREFIX, "name")).isEmpty();
        SERVICE.delete(schedule).statusCode(204);
    }

    @ParameterizedTest
    @CsvSource({
        "jobs?tag=chain=, id, createdAt",
        "jobs?tag=chain=, id, finishedAt",
        "jobs?tag=chain=, id, duration",
        "datasets?q=, name, name",
        "datasets?q=, name, bytes",
        "changes?q=, id, at"
    })
    void pagesOfOneGiveTheWholeListInEitherOrder(String list, String key, String sort) {
        List<String> ascending = listed(list + PREFIX + "&sort=" + sort, key);
        assertThat(ascending).hasSizeGreaterThan(1);
        for (String order : List.of("", "-")) {
            List<String> paged = new ArrayList<>();
            for (String cursor = ""; cursor != null; ) {
                JsonNode page = get(list + PREFIX + "&limit=1&sort=" + order + sort + cursor);
                assertThat(page.path("total").asInt()).isEqualTo(ascending.size());
                paged.addAll(column(page.path("items"), key));
                cursor =
                        page.hasNonNull("next") ? "&cursor=" + page.path("next").asText() : null;
            }
            assertThat(paged).isEqualTo(order.isEmpty() ? ascending : ascending.reversed());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            jobs?state=done | 400 | 'state' must be queued or
            jobs?type=trian | 400 | Unknown type 'trian'
            jobs?model=fare@live | 400 | An alias moves
            jobs?sort=name | 400 | 'sort' must be createdAt or
            jobs?sort=duration&cursor=5 | 400 | with the same 'sort'
            jobs?cursor=5~6 | 400 | with the same 'sort'
            datasets?since=yesterday | 400 | 'since' must be a date
            changes?action=alias.move | 400 | alias.moved
            models/absent@1/lineage | 404 | No lineage of the model 'absent@1'
            datasets/absent/lineage | 404 | No lineage of the dataset 'absent'
            datasets/absent/lineage?direction=up | 400 | 'direction' must be
            datasets/absent/pedigree | 404 | No route
            """)
    void whatIsWrongIsNamed(String path, int status, String detail) {
        assertThat(body(SERVICE.get("/api/v1/" + path), status).path("detail").asText())
                .contains(detail);
    }
}
