package dev.coppice.pipeline;

import static dev.coppice.pipeline.Tables.steps;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.error.CoppiceException;
import dev.coppice.spec.Json;
import java.util.List;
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
                {"dropMissing":{"columns":["c"]}}]""";
        Step[] steps = Json.read(json, Step[].class);
        assertThat(steps).hasSameSizeAs(Step.class.getPermittedSubclasses());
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
            {'normalize': {}} => Cannot read steps[1]: the fitted step 'normalize' is not available. Remove it.
            {'join': {}} => Cannot read steps[1]: the whole-table step 'join' is not available. Remove it.
            {'fillMissing': {'strategy': 'mean'}} => Cannot read steps[1].fillMissing: filling by 'strategy' is a fitted step, and not available. Give a 'value'.
            {'fillMissing': {'columns': ['a']}} => Cannot read steps[1].fillMissing.value: it must be a number, a string, true or false.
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
}
