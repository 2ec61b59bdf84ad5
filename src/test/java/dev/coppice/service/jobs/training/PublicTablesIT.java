package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.SharedData;
import dev.coppice.testing.TestService;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real tables, as they are distributed, through whole jobs. */
class PublicTablesIT {
    private final TestService service = TestService.shared();

    @Test
    void adultTrainsToItsKnownAuc() {
        JsonNode result = service.train(
                adult("`validation`: {`dataset`: `%s`}, `params`: {`max_depth`: 6, `eta`: 0.1, `eval_metric`: `auc`}"
                        .formatted(registerAdult("test"))));

        assertThat(result.at("/rows/train").asInt()).isEqualTo(32_561);
        assertThat(result.at("/rows/validation").asInt()).isEqualTo(16_281);
        assertThat(result.at("/metrics/validation/auc").asDouble()).isBetween(0.92, 0.94);
    }

    @Test
    @Tag("long")
    void tuningBeatsXgboostsDefaultsOnRowsThatTheSearchNeverSaw() {
        String test = "`test`: {`dataset`: `%s`}".formatted(registerAdult("test"));

        JsonNode defaults = service.train(adult("`rounds`: 100, " + test));
        JsonNode tuned = service.train(TuneIT.tune(adult("`params`: {}, " + test), "`trials`: 20"))
                .path("best");

        assertThat(tuned.at("/rows/test").asInt()).isEqualTo(16_281);
        assertThat(tuned.at("/metrics/test/auc").asDouble())
                .isGreaterThan(defaults.at("/metrics/test/auc").asDouble(1));
    }

    @Test
    void criteoProfilesToItsKnownFigures() {
        String names = Stream.of(
                        Stream.of("label"),
                        IntStream.rangeClosed(1, 13).mapToObj(i -> "I" + i),
                        IntStream.rangeClosed(1, 26).mapToObj(i -> "C" + i))
                .flatMap(each -> each)
                .collect(Collectors.joining("`, `"));
        String day = register("criteo/day.tsv", "`csv`: {`header`: false, `columns`: [`" + names + "`]}");

        JsonNode columns = service.train(json("""
                {`type`: `profile`, `dataset`: `%s`, `columns`: [`I2`, `C1`, `C3`], `steps`: [
                {`fillMissing`: {`columns`: [`I*`], `value`: 0}}, {`clip`: {`columns`: [`I*`], `min`: 0}}]}""".formatted(day))).path("columns");

        assertThat(columns.at("/0/count").asInt()).isEqualTo(1999);
        assertThat(columns.at("/0/mean").asDouble()).isCloseTo(120.452726, within(1e-6));
        assertThat(columns.at("/0/deviation").asDouble()).isCloseTo(427.606522, within(1e-6));
        assertThat(columns.at("/1/distinct").asInt()).isEqualTo(79);
        assertThat(columns.at("/1/top/0")).hasToString(json("{`value`:`05db9164`,`count`:1014}"));
        assertThat(columns.at("/2/distinct").asInt()).isEqualTo(1292);
        assertThat(columns.at("/2/nulls").asInt()).isEqualTo(66);
    }

    /** The test file's labels end in a full stop. */
    private String adult(String more) {
        return TestService.request(
                registerAdult("train"),
                "`steps`: [{`derive`: {`y`: `income LIKE '>50K%'`}}], `exclude`: [`income`], " + more);
    }

    private String registerAdult(String part) {
        return register("tables/adult-" + part + ".csv", """
                `csv`: {`nullValues`: [`?`], `columns`: [`age`, `workclass`, `fnlwgt`, `education`, `education_num`, `marital_status`,
                `occupation`, `relationship`, `race`, `sex`, `capital_gain`, `capital_loss`, `hours_per_week`, `native_country`, `income`]}""");
    }

    private String register(String file, String options) {
        String name = TestService.freshName();
        body(
                service.send(
                        "PUT",
                        "/api/v1/datasets/" + name,
                        json("{`uris`: [`" + SharedData.path(file).toUri() + "`], " + options + "}")),
                201);
        return name;
    }
}
