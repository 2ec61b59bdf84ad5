package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.pipeline.Tables.steps;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.Holdout;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StepJsonTest {
    @Test
    void everyStepKeepsItsJson() {
        String json = """
                [{"derive":{"z":"a + 1","b":"2"}},{"select":["a","I*"]},{"drop":["b"]},{"rename":{"a":"c"}},\
                {"cast":{"c":"double"}},{"fillMissing":{"columns":["c"],"value":9007199254740993}},\
                {"clip":{"columns":["c"],"max":0.5}},{"filter":"c > 0"},{"sample":{"fraction":0.1,"seed":3}},\
                {"dropMissing":{"columns":["c"]}},{"apply":{"columns":["I*"],"expression":"nullif(_, -1)"}},\
                {"normalize":{"columns":["c"]}},{"fillMissing":{"columns":["c"],"strategy":"median"}},\
                {"categorify":{"columns":["C*"],"maxSize":5,"minCount":2,"as":"category"}},\
                {"normalize":{"columns":["*"],"fitted":{"c":{"mean":0.1,"deviation":2.0}}}},\
                {"bucketize":{"columns":["c"],"bounds":[0.5,2.0],"as":"number"}},{"bucketize":{"columns":["c"],"quantiles":4,"as":"category"}},\
                {"hash":{"columns":["c"],"buckets":8,"seed":2,"as":"number"}},{"cross":{"columns":["a","c"],"name":"ac"}},\
                {"lookup":{"dataset":"d","on":{"a":"b"},"columns":["*"],"suffix":"_d","time":{"t":"u"},"allowExactMatches":true}},\
                {"targetEncode":{"columns":["a"],"label":"y","smoothing":10.0,"suffix":"_y","folds":3,"seed":1}},\
                {"groupStats":{"keys":["a"],"column":"c","stats":["mean"],"prefix":"usual_"}},\
                {"groupBy":{"keys":["a"],"aggregates":{"n":"count(*)"}}},\
                {"join":{"dataset":"d","on":{"a":"b"},"how":"left","columns":["*"],"suffix":"_d"}},\
                {"union":{"datasets":["d"],"columns":["*"]}},{"window":{"keys":["a"],"columns":{"n":"count(*)"}}},\
                {"sort":{"by":["a","b"],"descending":["b"]}},{"distinct":{"columns":["a"]}},{"shuffle":{"seed":1}}]""";
        Step[] steps = Json.read(json, Step[].class);
        assertThat(Stream.of(steps).<Class<?>>map(Step::getClass))
                .containsExactlyInAnyOrderElementsOf(Stream.of(Step.class.getDeclaredClasses())
                        .filter(Class::isRecord)
                        .toList());
        assertThat(Json.write(List.of(steps))).isEqualTo(json);
    }

    @Test
    void everyHoldoutSurvivesJson() {
        for (Holdout holdout : List.of(
                new Holdout.None(),
                new Holdout.All(),
                new Holdout.Fraction(0.1, 4, null),
                new Holdout.Where("a > 1"))) {
            assertThat(Json.read(Json.write(holdout), Holdout.class)).isEqualTo(holdout);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            {'filtre': 'a'} => Unknown step 'filtre' in steps[1]. Did you mean 'filter'?
            {'clip': {'colums': ['a']}} => Unknown field 'colums' in steps[1].clip. Did you mean 'columns'?
            {'cast': {'a': 'dubble'}} => Unknown type 'dubble' in steps[1].cast.a. Did you mean 'double'?
            {'categorify': {}} => Cannot read steps[1].categorify.columns: it must be a list of one or more column names.
            {'categorify': {'columns': 'a', 'maxSize': 10000001}} => Cannot read steps[1].categorify.maxSize: it must be a whole number from 1 to 10000000.
            {'join': {'on': 'a'}} => Cannot read steps[1].join.dataset: it must be the name of a dataset.
            {'join': {'dataset': 'd', 'on': 'a', 'how': 'outer'}} => Cannot read steps[1].join.how: it must be 'inner' or 'left'.
            {'fillMissing': {'strategy': 'mode'}} => Cannot read steps[1].fillMissing.strategy: it must be 'mean' or 'median'.
            {'fillMissing': {'columns': ['a']}} => Cannot read steps[1].fillMissing: it takes either a 'value' or a 'strategy'.
            {'sample': {'fraction': 0.1, 'seed': 1.5}} => Cannot read steps[1].sample.seed: it must be a whole number.
            {'select': []} => Cannot read steps[1].select: it must be a list of one or more column names.
            {'filter': 'a', 'drop': ['a']} => Cannot read steps[1]: a step is an object with one key, such as {"filter": "fare > 0"}.
            null => Cannot read steps[1]: a step is an object with one key, such as {"filter": "fare > 0"}.
            """)
    void aBadStepSaysWhereItStood(String step, String message) {
        assertThatThrownBy(() -> steps("{'filter': 'true'}, " + step))
                .isInstanceOf(CoppiceException.class)
                .hasMessage(message);
    }

    @Test
    void everyTypeOfStepHasAFormat() {
        assertThat(StepFormats.types())
                .containsExactlyInAnyOrderElementsOf(records(Step.class)
                        .filter(type -> type != Step.Fitted.class)
                        .toList());
    }

    private static Stream<Class<?>> records(Class<?> type) {
        return type.isRecord()
                ? Stream.of(type)
                : Stream.of(type.getPermittedSubclasses()).flatMap(StepJsonTest::records);
    }
}
