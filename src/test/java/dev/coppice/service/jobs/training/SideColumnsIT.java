package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.xgboost.PlainXgboost;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Offsets, ranking, several labels and survival, each beside XGBoost itself on the same rows. */
class SideColumnsIT extends Training {
    private static final int ROWS = 600;
    private static final String PLAIN = "`rounds`: 8, `validation`: {`fraction`: 0}, ";
    private static final Offset<Double> CLOSE = within(2e-3);

    /** Two features of so few values that any sketch finds the same bins, and then the task's own columns. */
    record Table(String header, List<double[]> rows) {
        static Table of(String columns, BiFunction<double[], Random, double[]> rule) {
            Random random = new Random(1);
            return new Table(
                    "a,b," + columns,
                    IntStream.range(0, ROWS)
                            .mapToObj(row -> {
                                double[] seen = {random.nextInt(20), random.nextInt(10), row};
                                return DoubleStream.concat(
                                                Arrays.stream(seen, 0, 2), Arrays.stream(rule.apply(seen, random)))
                                        .toArray();
                            })
                            .toList());
        }

        String csv(int from, int to) {
            return rows.subList(from, to).stream()
                    .map(row -> Arrays.stream(row)
                            .mapToObj(value -> Double.isFinite(value) ? Cells.text(value) : "")
                            .collect(Collectors.joining(",")))
                    .collect(Collectors.joining("\n", header + "\n", "\n"));
        }

        @Override
        public String toString() {
            return header;
        }

        String csv() {
            return csv(0, ROWS);
        }

        double[] columns(int from, int to) {
            return rows.stream()
                    .flatMapToDouble(row -> Arrays.stream(row, from, to))
                    .toArray();
        }

        PlainXgboost xgboost() {
            return new PlainXgboost(
                    rows.stream().map(row -> Arrays.copyOf(row, 2)).toList());
        }
    }

    private static final Table CLAIMS = Table.of("o,y", (x, random) -> {
        double years = 0.25 * (1 + random.nextInt(12));
        return new double[] {Math.log(years), Math.round(years * (1 + x[0] / 5) * 2 * random.nextDouble())};
    });

    /** Each group's rows are spread over the whole table. */
    private static final Table SEARCHES =
            Table.of("query,w,y", (x, random) -> new double[] {
                x[2] % 40 + 1e15, 1 + x[2] % 40 % 3, x[0] + 2 * x[1] + 8 * random.nextGaussian() > 25 ? 1 : 0
            });

    private static final Table TAGS = Table.of("p,q,r", (x, random) -> new double[] {
        x[0] + 4 * random.nextGaussian() > 10 ? 1 : 0, x[1] + 2 * random.nextGaussian() > 7 ? 1 : 0, random.nextInt(2)
    });

    /** Seen, censored on the right, on the left, and within an interval. */
    private static final Table LIFETIMES = Table.of("y,until", (x, random) -> {
        double time = Math.exp(x[0] / 10 + 0.5 * random.nextGaussian());
        return new double[][] {{time, time}, {time / 2, Double.POSITIVE_INFINITY}, {0, 2 * time}, {time / 2, 2 * time}}
                [(int) x[2] % 4];
    });

    private String halves(Table table) {
        return files(table.csv(0, 250), table.csv(250, ROWS));
    }

    private String shared() {
        return ", `workers`: " + workers();
    }

    private void assertServesAndExports(JsonNode result, Table table, PlainXgboost reference) {
        double[] served = numbers(predict(version(result), table.csv()).path("predictions"));
        assertThat(served).containsExactly(reference.predict(), CLOSE);
        assertThat(reference.load(export(version(result), "xgboost")).predict()).containsExactly(served, within(1e-4));
        String first = table.csv(0, 1);
        double[] margins = numbers(body(
                        service.send(
                                "POST",
                                "/api/v1/models/" + version(result) + "/predict?output=margin",
                                "text/csv",
                                first.getBytes(UTF_8)),
                        200)
                .path("predictions"));
        assertThat(Arrays.stream(numbers(explain(version(result), first).at("/contributions/0")))
                        .sum())
                .isCloseTo(Arrays.stream(margins).sum(), within(1e-4));
    }

    @Test
    void anOffsetIsXgboostsBaseMargin() {
        String dataset = halves(CLAIMS);
        JsonNode result = train(
                dataset,
                PLAIN + "`offset`: `o`, `params`: {`objective`: `count:poisson`, `eval_metric`: `poisson-nloglik`}"
                        + shared());

        assertThat(texts(result.path("features"))).containsExactly("a", "b");
        try (PlainXgboost reference = CLAIMS.xgboost()
                .set("label", CLAIMS.columns(3, 4))
                .set("base_margin", CLAIMS.columns(2, 3))
                .train(8, "objective=count:poisson")) {
            assertThat(metric(result, "train/poisson-nloglik")).isCloseTo(reference.metric("poisson-nloglik"), CLOSE);
            String imported = TestService.freshName();
            body(
                    service.send(
                            "POST",
                            "/api/v1/models/" + imported + "/versions?offset=o",
                            "application/octet-stream",
                            reference.save()),
                    201);
            assertThat(numbers(predict(imported, CLAIMS.csv().replace("a,b", "f0,f1"))
                            .path("predictions")))
                    .containsExactly(reference.predict(), within(1e-4));
            assertServesAndExports(result, CLAIMS, reference);
            JsonNode continued = train(dataset, "`rounds`: 3, `continueFrom`: `" + version(result) + "`");
            assertServesAndExports(continued, CLAIMS, reference.train(11, "objective=count:poisson"));
        }
        double[] twice = numbers(
                predict(version(result), "a,b,o\n3,4,0\n3,4," + Math.log(2)).path("predictions"));
        assertThat(twice[1]).isCloseTo(2 * twice[0], within(1e-5));
        assertThat(explain(version(result), "a,b,o\n3,4,1.5")
                        .at("/contributions/0/2")
                        .asDouble())
                .isEqualTo(1.5);
        assertThat(describe(version(result)).path("offset").asText()).isEqualTo("o");
        assertThat(score(version(result), dataset, ", `explain`: true")
                        .at("/metrics/rmse")
                        .asDouble())
                .isCloseTo(metric(result, "train/rmse"), within(1e-5));
        assertThat(score(version(result), dataset, "").at("/metrics/rmse").asDouble())
                .isCloseTo(metric(result, "train/rmse"), within(1e-5));
        assertThat(problem(
                        service.send(
                                "POST",
                                "/api/v1/models/" + version(result) + "/predict",
                                "text/csv",
                                "a,b,o\n1,1,0\n1,1,".getBytes(UTF_8)),
                        400,
                        "invalid_data"))
                .isEqualTo("Cannot predict row 2: its offset 'o' is missing.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRankerBringsEachGroupTogether(boolean weighted) {
        JsonNode result = train(
                halves(SEARCHES),
                PLAIN + "`group`: `query`, `params`: {`eval_metric`: [`map@5`, `pre@3`]}"
                        + (weighted ? ", `weight`: `w`" : ", `exclude`: [`w`]") + shared());

        Table sorted = new Table(
                SEARCHES.header(),
                SEARCHES.rows().stream()
                        .sorted(Comparator.comparingDouble(row -> row[2]))
                        .toList());
        try (PlainXgboost reference = sorted.xgboost()
                .set("label", sorted.columns(4, 5))
                .set("group", DoubleStream.generate(() -> 15).limit(40).toArray())) {
            if (weighted) {
                reference.set(
                        "weight",
                        IntStream.range(0, 40)
                                .mapToDouble(group -> 1 + group % 3)
                                .toArray());
            }
            // XGBoost scales the weights by their mean on each worker, so only one worker's trees are the plain ones.
            if (weighted && workers() > 1) {
                reference.load(export(version(result), "xgboost"));
            } else {
                reference.train(8, "objective=rank:ndcg");
            }
            for (String name : List.of("ndcg", "ndcg@10", "map", "map@5", "pre@3")) {
                assertThat(metric(result, "train/" + name)).as(name).isCloseTo(reference.metric(name), within(1e-6));
            }
            assertServesAndExports(result, sorted, reference);
        }
    }

    @Test
    void severalLabelsAreLearntAtOnce() {
        String dataset = halves(TAGS);
        JsonNode result = train(dataset, PLAIN + "`label`: null, `labels`: [`p`, `q`, `r`]" + shared());

        try (PlainXgboost reference =
                TAGS.xgboost().set("label", TAGS.columns(2, 5)).train(8, "objective=binary:logistic")) {
            assertThat(metric(result, "train/logloss")).isCloseTo(reference.metric("logloss"), CLOSE);
            assertServesAndExports(result, TAGS, reference);
        }
        assertThat(texts(predict(version(result), "a,b\n1,1").path("outputs"))).containsExactly("p", "q", "r");
        assertThat(Stream.of("p", "q", "r")
                        .mapToDouble(label -> metric(result, "train/auc:" + label))
                        .average()
                        .orElseThrow())
                .isCloseTo(metric(result, "train/auc"), within(1e-3));
        JsonNode scored = score(version(result), dataset, "");
        assertThat(scored.at("/metrics/accuracy").asDouble()).isCloseTo(metric(result, "train/accuracy"), within(1e-9));
        assertThat(firstRows(scored.path("dataset").asText()).getFirst().fieldNames())
                .toIterable()
                .containsExactly("prediction_p", "prediction_q", "prediction_r");

        JsonNode numbers = train(dataset, PLAIN + "`label`: null, `labels`: [`p`, `a`]" + shared());
        assertThat(numbers.at("/params/objective").asText()).isEqualTo("reg:squarederror");
        assertThat(metric(numbers, "train/rmse:a")).isGreaterThan(10 * metric(numbers, "train/rmse:p"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"normal", "logistic", "extreme"})
    void censoredTimesAreXgboostsBounds(String distribution) {
        String dataset = halves(LIFETIMES);
        JsonNode result = train(
                dataset,
                PLAIN
                        + "`labelUpperBound`: `until`, `params`: {`aft_loss_distribution`: `%s`,  `max_depth`: 3, `eval_metric`: `interval-regression-accuracy`}"
                                .formatted(distribution)
                        + shared());

        try (PlainXgboost reference = LIFETIMES
                .xgboost()
                .set("label_lower_bound", LIFETIMES.columns(2, 3))
                .set("label_upper_bound", LIFETIMES.columns(3, 4))
                .train(
                        8,
                        "objective=survival:aft",
                        "max_depth=3",
                        "eval_metric=aft-nloglik",
                        "aft_loss_distribution=" + distribution)) {
            for (String name : List.of("aft-nloglik", "interval-regression-accuracy")) {
                assertThat(metric(result, "train/" + name)).as(name).isCloseTo(reference.metric(name), CLOSE);
            }
            assertServesAndExports(result, LIFETIMES, reference);
        }
        assertThat(score(version(result), dataset, "")
                        .at("/metrics/aft-nloglik")
                        .asDouble())
                .isCloseTo(metric(result, "train/aft-nloglik"), within(1e-5));
    }

    static Stream<Arguments> tasks() {
        return Stream.of(
                Arguments.of(CLAIMS, "`offset`: `o`", "rmse", 3, 4.3),
                Arguments.of(SEARCHES, "`group`: `query`, `exclude`: [`w`]", "ndcg", 0.85, 1),
                Arguments.of(TAGS, "`label`: null, `labels`: [`p`, `q`], `exclude`: [`r`]", "auc", 0.85, 1),
                Arguments.of(LIFETIMES, "`labelUpperBound`: `until`", "aft-nloglik", 0, 1.1));
    }

    @ParameterizedTest
    @MethodSource("tasks")
    void theDefaultRecipeTakesEachTask(Table table, String task, String metric, double least, double most) {
        JsonNode result = train(halves(table), "`params`: {}, " + task);

        assertThat(result.at("/recipe/folds").asInt()).isEqualTo(5);
        assertThat(metric(result, "validation/" + metric)).isBetween(least, most);
    }

    /** A compressed file is read by one worker, and the one held-out group lies on one. */
    @ParameterizedTest
    @MethodSource("tasks")
    void aWorkerMayHaveNoRows(Table table, String task, String metric) throws IOException {
        assumeTwoWorkers();
        String dataset = TestService.freshName();
        service.send("PUT", "/api/v1/datasets/" + dataset + "/content", "text/csv", Tables.gzip(table.csv()))
                .statusCode(201);
        String where = table.equals(SEARCHES) ? "query = 1000000000000000" : "a + b = 9";
        String request =
                "`rounds`: 5, `features`: [`a`, `b`], `validation`: {`where`: `%s`}, %s".formatted(where, task);

        String job = service.submit(request(dataset, request + shared()));

        JsonNode two = service.awaitEnd(job).path("result");
        assertThat(metric(two, "validation/" + metric))
                .as(() -> service.awaitEnd(job).toString())
                .isCloseTo(metric(train(dataset, request), "validation/" + metric), CLOSE);
        rounds(job)
                .getLast()
                .forEachEntry((name, value) ->
                        assertThat(value.asDouble()).as(name).isCloseTo(metric(two, "validation/" + name), CLOSE));
    }

    @Test
    void survivalIsMeasuredAndStoppedAtItsOwnScale() {
        String job = service.submit(request(
                halves(LIFETIMES),
                "`rounds`: 4, `labelUpperBound`: `until`, `params`: {`aft_loss_distribution`: `logistic`, `aft_loss_distribution_scale`: 2}, `test`: `"
                        + service.upload("a,b,y,until\n3,3,5,5\n") + "`"));

        JsonNode result = service.awaitEnd(job).path("result");

        double predicted =
                predict(version(result), "a,b\n3,3").at("/predictions/0").asDouble();
        double z = Math.log(5 / predicted) / 2;
        assertThat(metric(result, "test/aft-nloglik"))
                .isCloseTo(-Math.log(Math.exp(z) / Math.pow(1 + Math.exp(z), 2) / (2 * 5)), within(1e-6));
        assertThat(metric(result, "validation/aft-nloglik"))
                .isCloseTo(rounds(job).getLast().path("aft-nloglik").asDouble(), CLOSE);
    }

    @Test
    void sideColumnsThatCannotBeUsedFailByName() {
        String dataset = service.upload("a,g,w,o,y,until\n1,x,1,0,2,1\n2,x,2,,1,1\n3,,1,1,1,\n");
        String plain = PLAIN + "`features`: [`a`], ";

        assertThat(service.failure(request(dataset, plain + "`offset`: `o`"), "invalid_data"))
                .contains("the offset 'o' is missing or infinite in 1 of the train rows");
        assertThat(service.failure(request(dataset, plain + "`labelUpperBound`: `until`"), "invalid_data"))
                .contains("labelUpperBound 'until'", "in 1 of the train rows");
        assertThat(service.failure(request(dataset, plain + "`group`: `g`"), "invalid_data"))
                .contains("the group 'g' is missing in 1");
        assertThat(service.failure(
                        request(dataset, plain + "`group`: `g`, `weight`: `w`, `steps`: [{`filter`: `a < 3`}]"),
                        "invalid_data"))
                .contains("differs within 1 groups");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `offset`: `colour`                                              | as the 'offset'
            `offset`: `x`, `features`: [`x`]                                | 'offset', 'x', is among the features
            `offset`: `x`, `params`: {`objective`: `multi:softprob`}        | 'offset' is for a model with one margin
            `offset`: `x`, `algorithm`: `randomForest`                      | Cannot use 'offset' with the algorithm randomForest
            `params`: {`objective`: `rank:map`}                             | 'group' is required
            `group`: `shop`, `params`: {`objective`: `reg:gamma`}           | 'group' is for the objectives
            `group`: `shop`, `params`: {`eval_metric`: `rmse`}              | params.eval_metric
            `group`: `shop`, `promote`: {`alias`: `a`, `metric`: `ndcg`}    | 'promote.metric'
            `group`: `shop`, `labelUpperBound`: `x`                         | Keep one
            `params`: {`eval_metric`: `ndcg`}                               | params.eval_metric
            `params`: {`objective`: `survival:aft`}                         | 'labelUpperBound' is required
            `labelUpperBound`: `x`, `features`: [`x`]                       | is among the features
            `labels`: [`x`, `y`]                                            | 'label' or 'labels'
            `label`: null, `labels`: [`x`]                                  | 'labels' takes from 2
            `label`: null, `labels`: [`x`, `X`]                             | 'labels' names a column twice
            `label`: null, `labels`: [`x`, `colour`]                        | string column 'colour' in 'labels'
            `label`: null, `labels`: [`x`, `y`], `threshold`: 0.3           | 'threshold'
            `params`: {`num_target`: 2}                                     | params.num_target
            """)
    void whatCannotBeHonouredIsRefusedByName(String more, String detail) {
        assertThat(refusal(service.upload(Tables.prices(20)), more)).contains(detail);
    }
}
