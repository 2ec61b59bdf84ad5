package dev.coppice.lib.frame;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.steps;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.SortRanges;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.TablePlan;
import dev.coppice.lib.table.Batch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What both file executors must do with whole-table steps, in one piece and through blocks. */
public abstract class TableConformance extends KeyedConformance {
    private static final Batch SALES = batch(
            "shop string, day integer, price double, item string, paid boolean",
            "b|2|1.5|tea|true",
            "a|1|-0.0|?|false",
            "?|1|4|é|?",
            "b|?|?|tea|false",
            "a|1|0|bun|false",
            "b|2|2.5|bun|true",
            "?|3|inf|z|true",
            "c|3|?|?|?",
            "?|3|-inf|z|true");

    private record Result(List<String> rows, TableStepOutcome outcome) {}

    @Test
    void groupsWithEveryAggregate() {
        Result result = both("""
                {'groupBy': {'keys': 'shop', 'aggregates': {'n': 'count(*)', 'priced': 'count(price)', 'total': 'sum(price * 2)',
                 'mean': 'mean(price)', 'items': 'count(DISTINCT item)', 'prices': 'COUNT(distinct price)', 'first': 'min(item)',
                 'last': 'max(day)', 'any': 'max(paid)', 'paid': 'sum(paid)'}}}""", SALES);

        assertThat(result.rows)
                .containsExactlyInAnyOrder(
                        "a|2|2|0|0|1|1|bun|1|false|0",
                        "b|3|2|8|2|2|2|bun|2|true|2",
                        "c|1|0|?|?|0|0|?|3|?|?",
                        "?|3|3|?|?|2|3|z|3|true|2");
    }

    @Test
    void groupsBySeveralKeysAfterOtherSteps() {
        Result result = both(
                "{'filter': 'day < 3'}, {'derive': {'at': 'CAST(day * 86400 AS timestamp)', 'all': '1'}},"
                        + " {'groupBy': {'keys': ['at', 'paid', 'all'], 'aggregates': {'latest': 'max(at)', 'least': 'min(price)'}}}",
                SALES);

        assertThat(result.rows)
                .containsExactlyInAnyOrder(
                        "1970-01-02T00:00:00|false|1|1970-01-02T00:00:00|0",
                        "1970-01-02T00:00:00|?|1|1970-01-02T00:00:00|4",
                        "1970-01-03T00:00:00|true|1|1970-01-03T00:00:00|1.5");
        assertThat(result.outcome.inputs()).containsExactly(new WrittenRows(9, 5, ReadReport.NONE));
    }

    @Test
    void distinctKeepsOneOfEqualRowsOrTheFirstOfAKey() {
        assertThat(both(
                                "{'select': ['shop', 'day', 'price']}, {'filter': 'coalesce(price, 0) BETWEEN 0 AND 2'}, {'distinct': {}}",
                                SALES)
                        .rows)
                .containsExactlyInAnyOrder("b|2|1.5", "a|1|0", "b|?|?", "c|3|?");
        assertThat(both("{'distinct': {'columns': 'shop'}}", SALES).rows)
                .containsExactlyInAnyOrder("b|2|1.5|tea|true", "a|1|0|?|false", "?|1|4|é|?", "c|3|?|?|?");
    }

    @Test
    void sortsStablyWithMissingValuesLast() {
        assertThat(both(
                                "{'select': ['shop', 'day', 'item']}, {'sort': {'by': ['shop', 'day'], 'descending': 'day'}}",
                                SALES)
                        .rows)
                .containsExactly(
                        "a|1|?", "a|1|bun", "b|2|tea", "b|2|bun", "b|?|tea", "c|3|?", "?|3|z", "?|3|z", "?|1|é");
        assertThat(both("{'select': ['price', 'item']}, {'sort': {'by': 'item', 'descending': true}}", SALES).rows)
                .containsExactly("4|é", "inf|z", "-inf|z", "1.5|tea", "?|tea", "0|bun", "2.5|bun", "0|?", "?|?");
    }

    @Test
    void shufflesAlikeHoweverTheRowsAreCut() {
        Snapshot snapshot = files.register(
                files.parquet("a.parquet", "SELECT range AS id FROM range(5000)"),
                files.parquet("b.parquet", "SELECT range AS id FROM range(5000, 6000)"));

        List<String> rows = both("{'shuffle': {'seed': 7}}", List.of(snapshot)).rows;

        assertThat(rows.stream().mapToInt(Integer::parseInt).sorted().toArray())
                .isEqualTo(IntStream.range(0, 6000).toArray());
        assertThat(rows.subList(0, 1000).stream()
                        .mapToInt(Integer::parseInt)
                        .average()
                        .orElseThrow())
                .isCloseTo(3000, within(200.0));
        assertThat(rows.getFirst()).as("a stored seed keeps its order").isEqualTo("1460");
        assertThat(run("{'shuffle': {'seed': 8}}", List.of(snapshot), 1).rows).isNotEqualTo(rows);
    }

    @Test
    void joinsAndCountsUnmatchedAndMultipliedRows() {
        Batch shops = batch(
                "name string, day double, item string",
                "a|1|north",
                "b|2|south",
                "b|2|east",
                "?|1|nowhere",
                "d|4|west");
        String steps =
                "{'select': ['shop', 'day', 'item']}, {'join': {'dataset': 'shops', 'on': {'shop': 'name', 'day': 'day'}, 'how': '%s'}}";
        List<String> matched = List.of(
                "a|1|?|north", "a|1|bun|north", "b|2|tea|south", "b|2|tea|east", "b|2|bun|south", "b|2|bun|east");

        Result inner = both(steps.formatted("inner"), SALES, shops);
        Result left = both(steps.formatted("left"), SALES, shops);

        assertThat(inner.rows).containsExactlyInAnyOrderElementsOf(matched);
        assertThat(left.rows)
                .containsAll(matched)
                .contains("?|1|é|?", "b|?|tea|?", "c|3|?|?", "?|3|z|?")
                .hasSize(11);
        List<WrittenRows> read =
                List.of(new WrittenRows(9, 9, ReadReport.NONE), new WrittenRows(5, 5, ReadReport.NONE));
        assertThat(inner.outcome).isEqualTo(new TableStepOutcome(read, 6, 5, 2, 0));
        assertThat(left.outcome).isEqualTo(new TableStepOutcome(read, 11, 5, 2, 0));
    }

    @Test
    void everyStepTakesATableWithNoRowLeft() {
        for (String step : List.of(
                "'sort': 'shop'", "'distinct': {}", "'groupBy': {'keys': 'shop', 'aggregates': {'n': 'count(*)'}}")) {
            assertThat(both("{'filter': 'day > 9'}, {" + step + "}", SALES).rows)
                    .isEmpty();
        }
        assertThat(both("{'filter': 'day > 9'}, {'join': {'dataset': 'other', 'on': 'shop'}}", SALES, SALES).rows)
                .isEmpty();
    }

    @Test
    void manyFilesAreGroupedAsOne() {
        Snapshot snapshot = files.register(IntStream.range(0, 34)
                .mapToObj(i -> files.parquet(
                        "%02d.parquet".formatted(i), "SELECT %1$d %% 2 AS k, %1$d // 4 AS x".formatted(i)))
                .toArray(Path[]::new));

        assertThat(run(
                                "{'groupBy': {'keys': 'k', 'aggregates': {'n': 'count(*)', 'u': 'count(DISTINCT x)', 's': 'sum(x)'}}}",
                                List.of(snapshot),
                                1)
                        .rows)
                .containsExactlyInAnyOrder("0|17|9|64", "1|17|9|64");
    }

    /** The rows come to about twice the budget, so one piece must spill and sixteen must each fit. */
    @Test
    void tablesLargerThanTheBudgetGoThrough() {
        Snapshot snapshot = files.register(files.copy(
                "a.parquet",
                "SELECT range * 7919 % 600000 AS id, printf('a rather long name for number %07d', id % 300000) AS s FROM range(600000)",
                "FORMAT parquet, ROW_GROUP_SIZE 20000"));
        tighten();
        for (int partitions : List.of(1, 16)) {
            assertThat(check(
                            "{'sort': 'id'}",
                            List.of(snapshot),
                            partitions,
                            "SELECT count(*) FILTER (id = n - 1) FROM (SELECT id, row_number() OVER () AS n FROM %s)"))
                    .isEqualTo(600_000);
            assertThat(check(
                            "{'groupBy': {'keys': 's', 'aggregates': {'n': 'count(*)', 'low': 'min(id)'}}}",
                            List.of(snapshot),
                            partitions,
                            "SELECT count(*) FILTER (n = 2 AND low = right(s, 7)::BIGINT) FROM %s"))
                    .isEqualTo(300_000);
            assertThat(check(
                            "{'join': {'dataset': 'same', 'on': 's'}}",
                            List.of(snapshot, snapshot),
                            partitions,
                            "SELECT count(*) FILTER (id %% 300000 = id_right %% 300000) FROM %s"))
                    .isEqualTo(1_200_000);
        }
    }

    /** A count that DuckDB makes of the written files. */
    private long check(String steps, List<Snapshot> tables, int partitions, String query) {
        Parts parts = new Parts();
        operate(steps, tables, partitions, parts);
        return count(parts, query);
    }

    private Result both(String steps, Batch... tables) {
        return both(
                steps,
                Stream.of(tables)
                        .map(table -> files.register(files.parquet(table)))
                        .toList());
    }

    /** The result in one piece, which three partitions must give too. */
    private Result both(String steps, List<Snapshot> tables) {
        Result whole = run(steps, tables, 1);
        Result cut = run(steps, tables, 3);
        if (steps(steps).getLast() instanceof Step.Sort || steps(steps).getLast() instanceof Step.Shuffle) {
            assertThat(cut.rows).as("in three partitions").isEqualTo(whole.rows);
        } else {
            assertThat(cut.rows).as("in three partitions").containsExactlyInAnyOrderElementsOf(whole.rows);
        }
        assertThat(cut.outcome).isEqualTo(whole.outcome);
        assertThat(whole.outcome.rows()).isEqualTo(whole.rows.size());
        return whole;
    }

    private Result run(String steps, List<Snapshot> tables, int partitions) {
        Parts parts = new Parts();
        TableStepOutcome outcome = operate(steps, tables, partitions, parts);
        return new Result(rows(parts.snapshot()), outcome);
    }

    /** Does what a job does, with two workers that scatter if there are several partitions. */
    protected TableStepOutcome operate(String steps, List<Snapshot> tables, int partitions, Parts parts) {
        Segment segment = Segment.of(steps(steps)).getFirst();
        TablePlan plan = new TablePlan(
                tables.getFirst().schema(),
                segment.steps(),
                requireNonNull(segment.last()),
                tables.getLast().schema(),
                0);
        List<Scan> scans =
                tables.stream().map(table -> scan(table, List.of(), NONE)).toList();
        TableOperator operator = executor.tables();
        if (partitions == 1) {
            return operator.run(plan.operation(), scans, parts);
        }
        Expr range = plan.operation() instanceof TableOperation.Sort
                ? range(plan.ranges(), scans.getFirst(), partitions)
                : null;
        try (ScratchFiles scratch = new ScratchFiles(files.settings())) {
            List<Map<Integer, List<Path>>> blocks = new ArrayList<>();
            List<WrittenRows> read = new ArrayList<>();
            for (Scan scan : scans) {
                int side = blocks.size();
                blocks.add(new HashMap<>());
                read.add(Splits.balance(scan.snapshot(), 2).stream()
                        .map(share -> operator.scatter(
                                plan.operation(),
                                side,
                                scan.withSplits(share),
                                partitions,
                                range,
                                scratch.keeping(blocks.get(side))))
                        .reduce(WrittenRows.NONE, WrittenRows::plus));
            }
            return IntStream.range(0, partitions)
                    .mapToObj(partition -> operator.gather(
                            plan.operation(),
                            blocks.stream()
                                    .map(side -> side.getOrDefault(partition, List.of()))
                                    .toList(),
                            (part, file, rows) -> parts.accept(partition * 1000 + part, file, rows)))
                    .reduce(TableStepOutcome.ofInputs(read), TableStepOutcome::plus);
        }
    }

    private Expr range(SortRanges ranges, Scan scan, int partitions) {
        List<SortRanges.Key> sample = new ArrayList<>();
        executor.tables()
                .peek(scan, ranges.keys(), ranges.sample(Math.min(1, 2000.0 / scan.estimatedRows())), batch -> {
                    IntStream.range(0, batch.rows()).forEach(row -> sample.add(SortRanges.key(batch, row)));
                    return true;
                });
        return ranges.range(ranges.bounds(sample, partitions));
    }
}
