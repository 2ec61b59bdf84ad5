package dev.coppice.service.jobs;

import static dev.coppice.service.jobs.Transforms.lines;
import static dev.coppice.service.jobs.Transforms.request;
import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unions and windows from end to end. */
class WindowsIT {
    private final TestService service = TestService.shared();

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aUnionKeepsTheOrderThatBreaksAWindowsTies(int workers) throws IOException {
        String early = Transforms.register(
                service,
                Map.of(
                        "a.csv",
                        "id,shop,day,price\n9,a,1,10\n8,b,1,20\n",
                        "b.csv",
                        "id,shop,day,price\n7,a,1,30\n0,a,1,0\n"));
        String late = service.upload("PRICE,day,shop,id,note\n0.5,1,a,6,late\n1.5,2,b,5,\n");

        JsonNode result = service.train(request(early, """
                `workers`: %d, `device`: `cpu`, `steps`: [{`filter`: `id > 0`}, {`union`: {`datasets`: [`%s`], `allowMissingColumns`: true}},
                {`window`: {`keys`: `shop`, `orderBy`: `day`, `columns`: {`before`: `lag(price)`}}},
                {`window`: {`orderBy`: `day`, `columns`: {`nth`: `row_number()`}}}, {`sort`: `nth`}]""".formatted(workers, late)));

        assertThat(lines(service, result))
                .containsExactly(
                        "id,shop,day,price,note,before,nth",
                        "6,a,1,0.5,late,30,1",
                        "7,a,1,30,,10,2",
                        "8,b,1,20,,,3",
                        "9,a,1,10,,,4",
                        "5,b,2,1.5,,20,5");
        assertThat(result.at("/tableSteps/0").toString())
                .isEqualTo(json(
                        "{`step`:`union`,`rowsIn`:3,`rowsOut`:5,`partitions`:%d,`joinedRows`:2}".formatted(workers)));
    }

    @Test
    void aUnionRefusesAnIntegerThatADoubleWouldChange() {
        String fractions = service.upload("x\n0.5\n");
        String ids = service.upload("x\n1\n9007199254740993\n");

        assertThat(service.failure(request(fractions, "`steps`: [{`union`: [`%s`]}]".formatted(ids)), "invalid_data"))
                .contains("the column 'x'", "the value 9007199254740993 in '" + ids + "'");
    }
}
