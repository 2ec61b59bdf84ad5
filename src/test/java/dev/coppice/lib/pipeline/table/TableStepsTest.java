package dev.coppice.lib.pipeline.table;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.schema;
import static dev.coppice.lib.pipeline.Tables.steps;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How windows and unions are read, typed and refused. */
class TableStepsTest {
    private static final Schema ORDERS = schema("id integer, at timestamp, x double, s string");
    private static final Map<String, Schema> OTHERS = Map.of(
            "wider", schema("S string, X integer, ID double, at timestamp, paid? boolean"),
            "texts", schema("id string, at timestamp, x double, s string"),
            "lists", schema("id integer, at timestamp, x double, s unsupported"));

    @Test
    void aWindowAddsItsColumnsOrReplacesOthers() {
        assertThat(output("""
                {'window': {'orderBy': 'at', 'columns': {'ID': 'sum(id)', 'a': 'lag(id, 2, 0.5)', 'b': 'min(s)', 'c': 'last(at)',
                 'd': 'count(s)', 'e': 'cume_dist()'}}}"""))
                .isEqualTo(
                        schema(
                                "ID double, at timestamp, x double, s string, a double, b string, c timestamp, d integer, e double"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            RANGE INTERVAL '7 days' PRECEDING EXCLUDE GROUP                  | RANGE  | -604800000000 | -1
            range between interval '1' week preceding and 2 seconds following | RANGE  | -604800000000 | 2000000
            RANGE BETWEEN CURRENT ROW AND INTERVAL 1 HOUR FOLLOWING EXCLUDE GROUP | RANGE | 1          | 3600000000
            RANGE UNBOUNDED PRECEDING EXCLUDE GROUP                          | GROUPS |               | -1
            ROWS 3 PRECEDING EXCLUDE CURRENT ROW                             | ROWS   | -3            | -1
            """)
    void readsAFrame(String text, WindowFrame.Unit unit, Long from, Long to) {
        assertThat(FrameParser.parse(text, List.of(ColumnType.TIMESTAMP)))
                .isEqualTo(new WindowFrame(unit, from, to, unit != WindowFrame.Unit.ROWS));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            at | sum(x) / 2                                        | it must be one call of lag
            at | count(DISTINCT s)                                 | it must be one call of lag
            at | lag(x) IGNORE NULLS                               | it must be one call of lag
            at | rank(x)                                           | it must be one call of lag
            at | sum(s)                                            | sum takes a number, not a string
            at | lag(x, id)                                        | 'id' must be a whole number from 1 to 1000000000
            at | ntile(0)                                          | '0' must be a whole number from 1
            at | lag(s, 1, 0)                                      | it cannot mix a string and an integer
            at | lag(x) OVER (ROWS 1 PRECEDING)                    | only an aggregate takes a frame
            at | sum(x) OVER (PARTITION BY s)                      | OVER takes only a frame
            at | sum(x) OVER (RANGE 7 PRECEDING)                   | a distance in time is in microseconds
            at | sum(x) OVER (RANGE 1 month PRECEDING)             | a distance in time is in microseconds
            at | sum(x) OVER (RANGE 99999999999 days PRECEDING)    | 99999999999 DAYS PRECEDING is too far
            id | sum(x) OVER (RANGE 7 days PRECEDING)              | a length of time needs RANGE, and a timestamp
            x  | sum(x) OVER (RANGE 7 PRECEDING)                   | a RANGE with a distance needs one column
            at | sum(x) OVER (ROWS 1 FOLLOWING)                    | the frame ends before it starts
            at | last(x) OVER (RANGE 1 day PRECEDING)              | first and last take only a frame of ROWS
            at | sum(x) OVER (RANGE 1 day PRECEDING EXCLUDE CURRENT ROW) | a frame of RANGE can only EXCLUDE GROUP
               | rank()                                            | it depends on the order of the rows
               | sum(x) OVER (RANGE UNBOUNDED PRECEDING)           | it depends on the order of the rows
            """)
    void refusesAFunctionByItsPlace(String order, String call, String reason) {
        String step = "{'window': {'orderBy': [%s], 'columns': {'y': '%s'}}}"
                .formatted(order == null ? "" : "'" + order + "'", call);

        assertThatThrownBy(() -> output(step))
                .isInstanceOf(CoppiceException.class)
                .hasMessageStartingWith("Cannot compile steps[0].window.columns.y: " + reason);
    }

    @Test
    void tiesGoByValueOnceTheOrderOfTheRowsIsNotDefined() {
        String window = "{'window': {'columns': {'n': 'row_number()'}}}";

        assertThat(output("{'shuffle': {}}, {'sort': 's'}, " + window).names()).endsWith("n");
        for (String before : List.of(
                "{'distinct': {}}", "{'distinct': {}}, {'sort': 's'}", "{'sort': 's'}, {'shuffle': {}}", window)) {
            assertThatThrownBy(() -> output(before + ", " + window))
                    .hasMessageEndingWith("Give the step an 'orderBy'.");
        }
    }

    @Test
    void theStepsAreWrittenAsTheyAreRead() {
        List<Step> steps = steps("""
                {'window': {'keys': 's', 'orderBy': ['at', 'id'], 'descending': 'id', 'tiesByValue': true, 'columns': {'n': 'rank()'}}},
                {'window': {'columns': {'n': 'count(*)'}}}, {'union': 'a'},
                {'union': {'datasets': ['a', 'b'], 'columns': 'x*', 'allowMissingColumns': true}}""");

        assertThat(Json.read(Json.write(steps), Step[].class)).containsExactlyElementsOf(steps);
        assertThat(Segment.joined(steps)).containsExactly("a", "b");
    }

    @Test
    void aUnionMatchesNamesWidensNumbersAndFillsWhatIsAbsent() {
        Step.Union step = new Step.Union(List.of("wider"), List.of("*"), true);
        UnionPlan union = new UnionPlan(step, List.of(ORDERS, OTHERS.get("wider")), "union");

        assertThat(union.output()).isEqualTo(schema("id double, at timestamp, x double, s string, paid? boolean"));
        assertThat(List.of(union.widened(0), union.widened(1))).containsExactly(List.of("id"), List.of("X"));
        assertThat(Segment.output(ORDERS, union.alignment(0), OTHERS::get)).isEqualTo(union.output());
        assertThat(Segment.output(OTHERS.get("wider"), union.alignment(1), OTHERS::get)
                        .columns())
                .containsExactlyInAnyOrderElementsOf(union.output().columns());
        assertThat(Tables.evaluate(
                        batch("id integer, at timestamp, x double, s string", "1|?|2.5|a"), union.alignment(0)))
                .containsExactly(List.of("1", "?", "2.5", "a", "?"));
        assertThat(output("{'union': {'datasets': ['lists', 'texts'], 'columns': ['x', 'a*']}}"))
                .isEqualTo(schema("x double, at timestamp"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'wider'  | the column 'paid?' is not in the rows before the step.
            'texts'  | the column 'id' is an integer in the rows before the step, but a string in 'texts'.
            'lists'  | the type of 's' in 'lists' is not supported.
            []       | it must be a list of 1 to 100 names of datasets.
            """)
    void refusesAUnionByTheColumnsName(String datasets, String reason) {
        assertThatThrownBy(() -> output("{'union': " + datasets + "}"))
                .hasMessageContaining("steps[0].union: " + reason);
    }

    private static Schema output(String steps) {
        return Segment.output(ORDERS, steps(steps), OTHERS::get);
    }
}
