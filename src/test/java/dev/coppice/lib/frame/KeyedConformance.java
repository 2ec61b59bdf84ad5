package dev.coppice.lib.frame;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.steps;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What both file executors must do with keyed steps, alone and as one of several workers; the JVM must agree. */
public abstract class KeyedConformance extends FittingConformance {
    private static final Batch ORDERS = batch(
            "who string, at timestamp, spent double",
            "ann|2024-01-01|10",
            "ann|2024-01-05|30",
            "ann|2024-01-05|30",
            "ann|2024-01-20|5",
            "bob|2024-01-03|?",
            "bob|?|1",
            "?|2024-01-02|2");

    @Test
    void aLookupGivesEveryTypeAndNothingForAnUnknownOrMissingKey() {
        Batch other = batch(
                "id string, s string, n integer, x double, b boolean, at timestamp",
                "a|twelve bytes|-9007199254740993|0.1|true|2016-01-02",
                "a key of many bytes \uD83D\uDE00|a value of many bytes é|?|-inf|false|?",
                "||0|?|?|1969-12-31",
                "b|?|7|1|true|?",
                "?|lost|1|1|true|?");

        assertThat(served(
                        batch(
                                "k string, n integer",
                                "a|1",
                                "a key of many bytes \uD83D\uDE00|2",
                                "|3",
                                "b|4",
                                "A|5",
                                "?|6"),
                        "{'lookup': {'dataset': 'o', 'on': {'k': 'id'}}}, {'drop': 'k'}, {'rename': {'n_right': 'm'}}",
                        other))
                .containsExactly(
                        "1|twelve bytes|-9007199254740993|0.1|true|2016-01-02T00:00:00",
                        "2|a value of many bytes é|?|-inf|false|?",
                        "3||0|?|?|1969-12-31T00:00:00",
                        "4|?|7|1|true|?",
                        "5|?|?|?|?|?",
                        "6|?|?|?|?|?");
    }

    @Test
    void aLookupMatchesWholeKeysOfSeveralColumns() {
        Batch other = batch(
                "a integer, b string, c boolean, d double, v integer",
                "1|x|true|0|1",
                "1|y|true|0|2",
                "2|x|true|0|3",
                "2|x|false|0|4",
                "2|x|false|2.5|5",
                "2|?|false|0|6");

        assertThat(served(
                        batch(
                                "a double, b string, c boolean, d double",
                                "1|x|true|-0.0",
                                "1|y|true|0",
                                "2|x|true|0",
                                "2|x|false|0",
                                "2|x|false|2.5",
                                "2|y|true|0",
                                "2|?|false|0",
                                "1.5|x|true|0",
                                "3|x|true|0"),
                        "{'lookup': {'dataset': 'o', 'on': ['a', 'b', 'c', 'd']}}, {'select': 'v'}",
                        other))
                .containsExactly("1", "2", "3", "4", "5", "?", "?", "?", "?");
    }

    @Test
    void aLookupCanFeedAnotherAndAFilter() {
        assertThat(served(
                        batch("id integer", "1", "2", "3", "4"),
                        "{'lookup': {'dataset': 'o', 'on': 'id'}}, {'lookup': {'dataset': 'o', 'on': {'boss': 'id'}, 'columns': 'name', 'suffix': '2'}},"
                                + " {'filter': 'name2 IS NOT NULL'}",
                        batch("id integer, boss integer, name string", "1|?|ann", "2|1|bob", "3|2|cy")))
                .containsExactly("2|1|bob|ann", "3|2|cy|bob");
    }

    @Test
    void aDuplicateKeyIsNamedEvenIfItsRowsAgree() {
        Batch rows = batch("a integer, b string", "1|x");
        for (String last : List.of("7|y|1", "7|y|2")) {
            assertThatThrownBy(() -> served(
                            rows,
                            "{'lookup': {'dataset': 'o', 'on': ['a', 'b']}}",
                            batch("a integer, b string, v integer", "7|y|1", "7|x|1", last)))
                    .hasMessageStartingWith("Cannot look up 'o': several of its rows have a = '7' and b = 'y'.");
        }
        assertThatThrownBy(() -> served(
                        ORDERS,
                        "{'lookup': {'dataset': 'o', 'on': 'who', 'time': 'at'}}",
                        batch(
                                "who string, at timestamp, same integer, v integer",
                                "ann|2024-01-05|0|1",
                                "ann|2024-01-05|0|2")))
                .hasMessageStartingWith(
                        "Cannot look up 'o': several of its rows have who = 'ann' and at = '2024-01-05T00:00:00', and they differ in 'v'.");
    }

    @Test
    void anAsOfLookupSeesOnlyThePast() {
        Batch asked = batch(
                "who string, t timestamp",
                "ann|2023-12-31",
                "ann|2024-01-01",
                "ann|2024-01-01T00:00:00.000001",
                "ann|2024-01-05",
                "ann|2024-01-12",
                "ann|2024-01-12T00:00:01",
                "ann|2030-01-01",
                "ann|?",
                "bob|2024-01-02",
                "bob|2024-01-04",
                "cy|2030-01-01",
                "?|2030-01-01");
        String lookup = "{'lookup': {'dataset': 'o', 'on': 'who', 'time': {'t': 'at'}, %s}}";

        assertThat(served(
                        asked,
                        Stream.of(
                                                "'suffix': '0'",
                                                "'suffix': '1', 'allowExactMatches': true",
                                                "'suffix': '2', 'tolerance': '7 days'",
                                                "'columns': 'at'")
                                        .map(lookup::formatted)
                                        .collect(Collectors.joining(", "))
                                + ", {'derive': {'at': 'day(at)'}}, {'drop': ['who', 't']}",
                        ORDERS))
                .containsExactly(
                        "?|?|?|?",
                        "?|10|?|?",
                        "10|10|10|1",
                        "10|30|10|1",
                        "30|30|30|5",
                        "30|30|?|5",
                        "5|5|?|20",
                        "?|?|?|?",
                        "?|?|?|?",
                        "?|?|?|3",
                        "?|?|?|?",
                        "?|?|?|?");
    }

    @Test
    void anAsOfLookupTakesIntegersToTheirEnds() {
        assertThat(served(
                        batch(
                                "k integer, t integer",
                                "1|-9223372036854775808",
                                "1|-9223372036854775807",
                                "1|2",
                                "1|4",
                                "1|9223372036854775807"),
                        "{'lookup': {'dataset': 'o', 'on': 'k', 'time': 't', 'allowExactMatches': true, 'tolerance': 3}}, {'select': 'v'}",
                        batch(
                                "k integer, t integer, v integer",
                                "1|-9223372036854775808|1",
                                "1|0|2",
                                "1|9223372036854775806|3")))
                .containsExactly("1", "1", "2", "?", "3");
    }

    @Test
    void rowsWithoutAKeyAreCountedAndAnEmptyTableFindsNothing() {
        KeyedFitting fitting = new KeyedFitting(files, executor, 1);
        Snapshot orders = register(ORDERS);
        fitting.fit(orders, steps("{'lookup': {'dataset': 'o', 'on': 'who', 'time': 'at'}}"), NONE, orders);

        assertThat(fitting.warnings())
                .containsExactly("2 row(s) of 'o' lack a key or a time, so its lookup leaves them out.");
        assertThat(served(
                        ORDERS,
                        "{'lookup': {'dataset': 'o', 'on': 'who', 'time': 'at'}}, {'lookup': {'dataset': 'o', 'on': 'who', 'columns': 'v'}}, {'select': 'v*'}",
                        batch("who string, at timestamp, v string", "?|2024-01-01|x")))
                .hasSize(ORDERS.rows())
                .containsOnly("?|?");
    }

    @Test
    void anAsOfLookupAgreesWithASearchOfEveryRow() {
        Random random = new Random(1);
        long[][] events = IntStream.range(0, 3000)
                .mapToObj(i -> new long[] {(long) Math.sqrt(random.nextInt(2500)), 3L * i})
                .toArray(long[][]::new);
        long[][] asked = IntStream.range(0, 5000)
                .mapToObj(_ -> new long[] {random.nextInt(55), random.nextInt(9100)})
                .toArray(long[][]::new);

        assertThat(served(
                        batch(
                                "k integer, t integer",
                                Stream.of(asked)
                                        .map(row -> row[0] + "|" + row[1])
                                        .toList()),
                        "{'lookup': {'dataset': 'o', 'on': 'k', 'time': 't'}}, {'select': 'v'}",
                        batch(
                                "k integer, t integer, v string",
                                Stream.of(events)
                                        .map(row -> row[0] + "|" + row[1] + "|the event at " + row[1])
                                        .toList())))
                .isEqualTo(Stream.of(asked)
                        .map(row -> Stream.of(events)
                                .filter(event -> event[0] == row[0] && event[1] < row[1])
                                .reduce((_, later) -> later)
                                .map(event -> "the event at " + event[1])
                                .orElse("?"))
                        .toList());
    }

    @Test
    void anEncodingIsSmoothedAndKnowsOnlyTheTrainingRows() {
        Batch input = batch(
                "c string, y double, held boolean",
                "a|1|0",
                "a|2|0",
                "b|-0.5|0",
                "?|7.5|0",
                "b|?|0",
                "a|1000|1",
                "new|1000|1",
                "?|1000|1");

        // The mean of all is 2.5, and counts as two rows.
        assertThat(served(
                        input,
                        "{'targetEncode': {'columns': 'c', 'label': 'y', 'smoothing': 2}}, {'drop': 'y'}",
                        new Holdout.Where("held"),
                        input))
                .map(row -> row.substring(0, row.indexOf('|')))
                .containsExactly("2", "2", "1.5", "4.166666666666667", "1.5", "2", "2.5", "4.166666666666667");
    }

    @Test
    void classesAreEncodedByTheirShares() {
        Batch input = batch(
                "c integer, three string, two string, flag boolean, code integer, held boolean",
                "1|x|no|true|5|0",
                "1|y|yes|true|5|0",
                "1|y|yes|false|7|0",
                "1|y|yes|true|9|0",
                "2|x|no|false|7|0",
                "3|z|no|false|7|1");
        String encode = "{'targetEncode': {'columns': 'c', 'label': '%1$s', 'suffix': '_%1$s', 'smoothing': 0%2$s}}, ";
        String steps = encode.formatted("three", "") + encode.formatted("two", "") + encode.formatted("flag", "")
                + encode.formatted("code", ", 'perClass': true")
                + "{'select': ['c_three', 'c_two', 'c_flag', 'c_code', 'held']}";

        assertThat(Plan.compile(
                                input.schema(),
                                fit(register(input), steps, new Holdout.Where("held"), 1)
                                        .steps(),
                                NONE)
                        .output()
                        .names())
                .containsExactly(
                        "c_three.x",
                        "c_three.y",
                        "c_three.z",
                        "c_two",
                        "c_flag",
                        "c_code.5",
                        "c_code.7",
                        "c_code.9",
                        "held");
        assertThat(served(input, steps, new Holdout.Where("held"), input).subList(3, 6))
                .containsExactly(
                        "0.25|0.75|0|0.75|0.75|0.5|0.25|0.25|false",
                        "1|0|0|0|0|0|1|0|false",
                        "0.4|0.6|0|0.6|0.6|0.4|0.4|0.2|true");
    }

    @Test
    void aTrainingRowGetsTheOtherFoldsAndAHeldOutRowGetsThemAll() {
        Snapshot rows = noise();
        Holdout holdout = new Holdout.Where("held");
        String steps = "{'targetEncode': {'columns': 'c', 'label': 'y', 'suffix': '_y', 'smoothing': 3, 'folds': 4}},"
                + " {'groupStats': {'keys': 'c', 'column': 'y', 'folds': 4}}";
        FittedPipeline fitted = fit(rows, steps, holdout, 1);
        List<List<String>> cells = cells(executor, scan(rows, fitted, holdout));
        Scan plain = scan(rows, List.of(), NONE);
        Graph g = plain.compile().graph();
        List<Long> folds = new ArrayList<>();
        var _ = executor.compute(
                plain,
                List.of(Hashing.fold(g, null, 4, 0)),
                g.of(true),
                batch -> Arrays.stream(((Values.Longs) batch.columns().getFirst()).values(), 0, batch.rows())
                        .forEach(folds::add));

        assertThat(cells(executor, scan(rows, fit(rows, steps, holdout, 3), holdout)))
                .as("from three workers")
                .isEqualTo(cells);
        assertThat(folds).containsOnly(0L, 1L, 2L, 3L);
        for (int row = 0; row < cells.size(); row += 7) {
            List<String> own = cells.get(row);
            boolean held = own.get(2).equals("true");
            long fold = folds.get(row);
            List<List<String>> others = IntStream.range(0, cells.size())
                    .filter(other -> cells.get(other).get(2).equals("false") && (held || folds.get(other) != fold))
                    .mapToObj(cells::get)
                    .toList();
            double prior = others.stream()
                    .mapToDouble(other -> number(other, 1))
                    .average()
                    .orElseThrow();
            double[] same = others.stream()
                    .filter(other -> other.getFirst().equals(own.getFirst()))
                    .mapToDouble(other -> number(other, 1))
                    .toArray();
            DoubleSummaryStatistics all = Arrays.stream(same).summaryStatistics();
            double squares = Arrays.stream(same)
                    .map(y -> Math.pow(y - all.getAverage(), 2))
                    .sum();
            double some = same.length > 0 ? 1 : Double.NaN;
            assertThat(IntStream.range(3, 9)
                            .mapToDouble(column -> number(own, column))
                            .toArray())
                    .containsExactly(
                            new double[] {
                                (all.getSum() + 3 * prior) / (same.length + 3),
                                held ? same.length : (double) Math.round(same.length * 4 / 3.0),
                                some * all.getAverage(),
                                same.length > 1 ? Math.sqrt(squares / (same.length - 1)) : Double.NaN,
                                some * all.getMin(),
                                some * all.getMax()
                            },
                            within(1e-10));
        }
    }

    /** Sums of doubles would lose the ones in some orders of the rows. */
    @Test
    void anEncodingIsExact() {
        Batch input = batch("c string, y double", "a|1e17", "a|1", "a|-1e17", "a|1", "b|-0.000244140625", "b|-3");

        assertThat(served(
                        input,
                        "{'targetEncode': {'columns': 'c', 'label': 'y', 'smoothing': 0}}, {'select': 'c'}",
                        input))
                .containsExactly("0.5", "0.5", "0.5", "0.5", "-1.5001220703125", "-1.5001220703125");
    }

    @Test
    void theRowsOfAGroupShareAFold() {
        Snapshot rows = noise();
        FittedPipeline fitted =
                fit(rows, "{'groupStats': {'keys': 'c', 'groupBy': 'c'}}, {'select': 'by_c_count'}", NONE, 1);

        assertThat(Tables.lines(cells(executor, scan(rows, fitted, NONE)))).containsOnly("0");
    }

    @Test
    void groupStatsKeepEachGroupsDigits() {
        Batch input = batch(
                "a string, b integer, x double, held boolean",
                "p|1|1|0",
                "p|1|2|0",
                "p|1|6|0",
                "p|1|?|0",
                "p|?|1000000000000|0",
                "p|?|1000000000002|0",
                "p|?|1000000000001|0",
                "?|1|1e-30|0",
                "q|2|?|0",
                "p|1|99|1",
                "p|2|99|1");

        assertThat(served(
                                input,
                                "{'groupStats': {'keys': ['a', 'b'], 'column': 'x', 'prefix': 's_'}}, {'groupStats': {'keys': 'a'}}, {'select': ['s_*', 'by_a_count', 'held']}",
                                new Holdout.Where("held"),
                                input)
                        .subList(3, 11))
                .containsExactly(
                        "3|3|2.6457513110645907|1|6|7|false",
                        "3|1000000000001|1|1000000000000|1000000000002|7|false",
                        "3|1000000000001|1|1000000000000|1000000000002|7|false",
                        "3|1000000000001|1|1000000000000|1000000000002|7|false",
                        "1|1e-30|?|1e-30|1e-30|1|false",
                        "0|?|?|?|?|1|false",
                        "3|3|2.6457513110645907|1|6|7|true",
                        "0|?|?|?|?|7|true");
    }

    @Test
    void infinityIsRefusedWhereItHasNoMean() {
        Batch input = batch("c string, y double", "a|1", "a|inf");

        assertThatThrownBy(() -> served(input, "{'targetEncode': {'columns': 'c', 'label': 'y'}}", input))
                .hasMessage(
                        "Cannot encode 'c': the label 'y' is infinite or beyond ±1e18 in some rows. Clip it first.");
        assertThatThrownBy(() -> served(input, "{'groupStats': {'keys': 'c', 'column': 'y'}}", input))
                .hasMessageStartingWith("Cannot find the mean of 'y'");
    }

    @Test
    void groupsLargerThanTheBudgetGoThrough() {
        int keys = 150_000;
        Snapshot rows = files.register(files.copy(
                "many.parquet",
                "SELECT printf('a rather long key, number %07d', range % " + keys + ") AS c, range AS y FROM range("
                        + 2 * keys + ")",
                "FORMAT parquet, ROW_GROUP_SIZE 30000"));
        tighten();
        FittedPipeline fitted = fit(rows, "{'targetEncode': {'columns': 'c', 'label': 'y', 'smoothing': 0}}", NONE, 1);

        DoubleStream.Builder means = DoubleStream.builder();
        executor.rows(
                scan(rows, fitted, new Holdout.All()),
                batch -> Arrays.stream(((Values.Doubles) batch.columns().getFirst()).values(), 0, batch.rows())
                        .forEach(means));

        assertThat(Arrays.mismatch(
                        means.build().toArray(),
                        IntStream.range(0, 2 * keys)
                                .mapToDouble(row -> row % keys + keys / 2.0)
                                .toArray()))
                .isEqualTo(-1);
    }

    /** Three files, so that three workers each have one. */
    private Snapshot noise() {
        return files.register(IntStream.range(0, 3)
                .mapToObj(file -> files.parquet(
                        "noise-" + file + ".parquet",
                        "SELECT 'c' || hash(range) %% 120 AS c, 100 * sin(range) AS y, range %% 5 = 0 AS held FROM range(%d, %d)"
                                .formatted(200 * file, 200 * file + 200)))
                .toArray(Path[]::new));
    }

    private static double number(List<String> row, int column) {
        return row.get(column).equals(Tables.MISSING) ? Double.NaN : Double.parseDouble(row.get(column));
    }

    private List<String> served(Batch input, String steps, Batch other) {
        return served(input, steps, NONE, other);
    }

    /** The rows after the steps as they are shipped, which are the same from one worker, from several, and in the JVM. */
    private List<String> served(Batch input, String steps, Holdout holdout, Batch other) {
        Snapshot rows = register(input);
        Snapshot looked = register(other);
        List<List<String>> results = new ArrayList<>();
        for (int workers : List.of(1, 3)) {
            FittedPipeline fitted = new KeyedFitting(files, executor, workers).fit(rows, steps(steps), holdout, looked);
            FittedPipeline shipped = new FittedPipeline(Step.forServing(fitted.steps()), fitted.archives());
            results.add(Tables.lines(cells(executor, scan(rows, shipped, NONE))));
            results.add(Tables.lines(Tables.evaluate(
                    input, shipped.steps(), shipped.vocabularies(files.storage(), files.path("mapped")))));
        }
        assertThat(results)
                .as("this executor and the JVM, after one worker and after three")
                .containsOnly(results.getFirst());
        return results.getFirst();
    }

    private FittedPipeline fit(Snapshot rows, String steps, Holdout holdout, int workers) {
        return new KeyedFitting(files, executor, workers).fit(rows, steps(steps), holdout, rows);
    }

    private Snapshot register(Batch rows) {
        return files.register(files.parquet(rows));
    }

    private static Scan scan(Snapshot rows, FittedPipeline fitted, Holdout holdout) {
        return new Scan(rows, Splits.balance(rows, 1).getFirst(), fitted.steps(), holdout, fitted.archives());
    }
}
