package dev.coppice.service.api.datasets;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.jobs.Transforms;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StepPreviewIT {
    private static final TestService SERVICE = TestService.shared();
    private static final String SALES = SERVICE.upload("""
            shop,price,at,paid,a.b
            1,10,2024-01-01 10:00,true,x
            2,20.5,2024-01-02 10:00,false,y
            9,1,2024-01-03 10:00,true,x
            1,-1,2024-01-04 10:00,,y
            2,,2024-01-05 10:00,true,x
            2,7,,true,x
            1,30,2024-01-07 10:00,true,
            """);

    private static ValidatableResponse preview(String dataset, String fields) {
        return SERVICE.send("POST", "/api/v1/datasets/" + dataset + "/preview", json("{" + fields + "}"));
    }

    @Test
    void aSmallDatasetGivesTheRowsAndCountsOfTheJob() {
        String shops = SERVICE.upload("shop,city\n1,Oslo\n2,Rome\n");
        String steps = """
                `steps`: [{`filter`: `price > 0`}, {`dropMissing`: {`columns`: `at`}}, {`normalize`: {`columns`: `price`}},
                {`join`: {`dataset`: `%s`, `on`: `shop`, `how`: `inner`}}, {`sort`: `at`}, {`distinct`: {`columns`: `city`}},
                {`derive`: {`local`: `at AT TIME ZONE 'Asia/Tokyo'`}}, {`sort`: `city`}]""".formatted(shops);

        JsonNode preview = body(preview(SALES, steps), 200);
        JsonNode job = SERVICE.train(Transforms.request(SALES, steps));

        String written = "/api/v1/datasets/" + job.path("dataset").asText();
        assertThat(preview.path("rows"))
                .hasSize(2)
                .isEqualTo(body(SERVICE.get(written + "/rows"), 200).path("rows"));
        assertThat(preview.path("columns"))
                .isEqualTo(body(SERVICE.get(written), 200).path("columns"));
        assertThat(preview.path("exact").asBoolean()).isTrue();
        assertThat(preview.findValues("approximate")).isEmpty();
        assertThat(preview.findValuesAsText("estimatedRows")).containsExactly("5", "4", "4", "3", "3", "2", "2", "2");
        assertThat(job.path("dropped").toString())
                .isEqualTo(
                        json(
                                "[{`step`:0,`type`:`filter`,`rows`:2},"
                                        + "{`step`:1,`type`:`dropMissing`,`rows`:1},{`step`:3,`type`:`join`,`rows`:1},{`step`:5,`type`:`distinct`,`rows`:1}]"));
    }

    @Test
    void aSortedDatasetIsSampledFromEndToEnd() {
        String text = SERVICE.upload(IntStream.range(100_000, 200_000)
                .mapToObj(id -> id + ",\"a\nb" + id % 4 + "\"")
                .collect(Collectors.joining("\n", "id,tag\n", "\n")));
        String parquet = SERVICE.train(Transforms.request(text, "`steps`: []"))
                .path("dataset")
                .asText();
        for (String dataset : List.of(text, parquet)) {
            JsonNode preview = body(preview(dataset, """
                    `steps`: [{`filter`: `id >= 175000`}, {`filter`: `tag LIKE '%3'`}, {`categorify`: {`columns`: `tag`}},
                    {`groupBy`: {`keys`: `tag`, `aggregates`: {`n`: `count(*)`}}}]"""), 200);

            assertThat(preview.path("exact").asBoolean()).isFalse();
            assertThat(preview.at("/sample/parts").asInt()).isEqualTo(16);
            assertThat(preview.at("/steps/0/estimatedRows").asLong()).isCloseTo(25_000, withinPercentage(2));
            assertThat(preview.at("/steps/1/estimatedRows").asLong()).isCloseTo(6250, withinPercentage(2));
            assertThat(preview.at("/steps/3").has("estimatedRows")).isFalse();
            assertThat(preview.findValuesAsText("approximate"))
                    .containsExactly("It was fitted on the sample.", "It saw only the rows of the sample.");
            assertThat(body(preview(dataset, "`limit`: 2"), 200).findValuesAsText("id"))
                    .containsExactly("100000", "100001");
        }
    }

    @Test
    void aSavedPipelineComesFirstAndEveryJobCountsItsDrops() {
        String name = TestService.freshName();
        String steps = "`steps`: [{`filter`: `price > 0`}, {`dropMissing`: {`columns`: `at`}}";
        String dropped = json("[{`step`:0,`type`:`filter`,`rows`:2},{`step`:1,`type`:`dropMissing`,`rows`:1}]");
        JsonNode trained = SERVICE.train(
                json(
                        """
                {`type`: `train`, `dataset`: `%s`, `model`: `%s`, `label`: `price`, `rounds`: 1, `workers`: 2, `device`: `cpu`,
                 `validation`: {`dataset`: `%4$s`}, `savePipeline`: `%2$s`, %3$s,
                 {`derive`: {`hour`: `hour(at AT TIME ZONE 'Asia/Tokyo')`}}, {`categorify`: {`columns`: `shop`}}]}""".formatted(
                                        SALES,
                                        name,
                                        steps,
                                        SERVICE.upload(
                                                "shop,price,at,paid,a.b\n1,-5,2024-01-01 10:00,true,x\n2,5,2024-01-01 10:00,true,x\n"))));
        JsonNode profiled = SERVICE.train(json("{`type`: `profile`, `dataset`: `%s`, %s]}".formatted(SALES, steps)));

        assertThat(trained.path("dropped").toString()).isEqualTo(dropped);
        assertThat(profiled.path("dropped").toString()).isEqualTo(dropped);
        assertThat(body(SERVICE.get("/api/v1/models/" + name), 200)
                        .at("/steps/2/timeZones")
                        .has("Asia/Tokyo"))
                .isTrue();
        JsonNode preview = body(
                preview(
                        SALES,
                        "`pipeline`: `%s`, `steps`: [{`filter`: `shop = 2`}, {`select`: [`price`, `hour`]}]"
                                .formatted(name)),
                200);
        assertThat(preview.path("rows").toString())
                .isEqualTo(json("[{`price`:10.0,`hour`:19},{`price`:30.0,`hour`:19}]"));
        assertThat(preview.at("/steps/0").toString())
                .isEqualTo(json("{`type`:`filter`,`rowsIn`:4,`rowsOut`:2,`estimatedRows`:2}"));
    }

    @Test
    void windowsAndUnionsAreCountedAndShownAsInTheJob() {
        String steps = """
                `steps`: [{`filter`: `price > 0`}, {`filter`: `shop < 9`}, {`union`: {`datasets`: [`%s`]}}, {`dropMissing`: {`columns`: `at`}},
                {`filter`: `price > 0`}, {`window`: {`keys`: `shop`, `orderBy`: `at`, `columns`: {`before`: `lag(price)`}}},
                {`filter`: `before > 0`}, {`sort`: [`at`, `before`]}]""".formatted(SALES);

        JsonNode preview = body(preview(SALES, steps), 200);
        JsonNode job = SERVICE.train(Transforms.request(SALES, steps));

        String written = "/api/v1/datasets/" + job.path("dataset").asText() + "/rows";
        assertThat(preview.path("rows"))
                .isEqualTo(body(SERVICE.get(written), 200).path("rows"));
        assertThat(preview.findValuesAsText("rowsOut")).containsExactly("5", "4", "11", "9", "7", "7", "4", "4");
        assertThat(job.path("dropped").findValuesAsText("rows")).containsExactly("2", "1", "2", "2", "3");
    }

    @Test
    void keyedStepsAreCountedAndShownAsInTheJob() {
        String steps = """
                `steps`: [{`filter`: `price > 0`}, {`lookup`: {`dataset`: `%s`, `on`: `shop`}}, {`dropMissing`: {`columns`: `city`}},
                {`groupStats`: {`keys`: `city`, `column`: `price`, `stats`: [`max`], `prefix`: `top_`}},
                {`targetEncode`: {`columns`: `a.b`, `label`: `price`, `folds`: 2}}, {`filter`: `price < top_max`}]""".formatted(SERVICE.upload("shop,city\n1,Oslo\n2,Rome\n"));

        JsonNode preview = body(preview(SALES, steps), 200);
        JsonNode job = SERVICE.train(Transforms.request(SALES, steps));

        String written = "/api/v1/datasets/" + job.path("dataset").asText() + "/rows";
        assertThat(preview.path("rows"))
                .isEqualTo(body(SERVICE.get(written), 200).path("rows"));
        assertThat(preview.findValuesAsText("rowsOut")).containsExactly("5", "5", "4", "4", "4", "2");
        assertThat(job.path("dropped").findValuesAsText("rows")).containsExactly("2", "1", "2");
    }

    @Test
    void noRowMayBeLeft() {
        JsonNode preview = body(preview(SALES, "`steps`: [{`filter`: `price > 99`}]"), 200);
        assertThat(preview.path("rows")).isEmpty();
        assertThat(preview.path("columns")).hasSize(5);
        assertThat(texts(preview.path("warnings")))
                .containsExactly("No row is left after the steps, so the output is empty.");
        assertThat(body(preview(SERVICE.upload("a,b\n"), ""), 200)
                        .at("/sample/rows")
                        .asInt(-1))
                .isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '^', textBlock = """
            {`derive`: {`x`: `1`, `x.y/z`: `price + + * 2`}} => /steps/1/derive/x.y~1z
            {`filter`: `prise > 0`} => /steps/1/filter
            {`select`: [`shop`, `prise`]} => /steps/1/select/1
            {`clip`: {`columns`: `price`, `min`: []}} => /steps/1/clip/min
            {`clip`: {`columns`: `price`, `mn`: 1}} => /steps/1/clip/mn
            {`apply`: {`columns`: `price`, `expression`: `upper(_)`}} => /steps/1/apply/expression
            {`filtr`: `true`} => /steps/1/filtr
            {`join`: {`dataset`: `absent`, `on`: `shop`}} => /steps/1/join/dataset
            {`normalize`: {`columns`: `huge`}} => /steps/1/normalize
            """)
    void anErrorPointsAtItsField(String step, String pointer) {
        JsonNode problem = body(preview(SALES, "`steps`: [{`derive`: {`huge`: `price * 1e308`}}, " + step + "]"), 400);
        assertThat(problem.path("step").asInt()).as(problem.toString()).isEqualTo(1);
        assertThat(problem.path("pointer").asText()).isEqualTo(pointer);
    }

    @Test
    void aSyntaxErrorHasItsPosition() {
        JsonNode problem = body(preview(SALES, "`steps`: [{`filter`: `price > 0\\nAND shop = 1 2`}]"), 400);
        assertThat(List.of(
                        problem.path("line").asInt(), problem.path("character").asInt()))
                .containsExactly(2, 14);
        assertThat(body(preview(SALES, "`limit`: 1001"), 400).has("step")).isFalse();
        body(preview("absent", ""), 404);
    }
}
