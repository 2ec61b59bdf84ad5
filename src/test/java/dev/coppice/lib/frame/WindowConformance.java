package dev.coppice.lib.frame;

import static dev.coppice.lib.pipeline.Tables.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.table.Batch;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What both file executors must do with windows, in one piece and through blocks. */
public abstract class WindowConformance extends TableConformance {
    protected static final int SEEDS = Integer.getInteger("test.windows", 12);

    private static final Batch ORDERS = batch(
            "id integer, customer string, at timestamp, amount double",
            "1|a|2024-01-01T00:00:00|10",
            "2|a|2024-01-08T00:00:00|4",
            "3|a|2024-01-08T00:00:00|2",
            "4|a|2024-01-08T00:00:00.000001|?",
            "5|a|?|100",
            "6|?|2024-01-02T00:00:00|7",
            "7|?|2024-01-01T00:00:00|1",
            "8|a|?|200");

    @Test
    void theWeekBeforeAnOrderLeavesOutTheOrderAndItsTies() {
        String week = " OVER (RANGE INTERVAL \\'7 days\\' PRECEDING EXCLUDE GROUP)";

        assertThat(window(
                        "'keys': 'customer', 'orderBy': 'at', 'columns': {'spent': 'sum(amount)%1$s', 'n': 'count(*)%1$s'}"
                                .formatted(week)))
                .containsExactly("1|?|0", "2|10|1", "3|10|1", "4|6|2", "5|?|?", "6|1|1", "7|?|0", "8|?|?");
    }

    @Test
    void tiesShareARunningTotalAndKeepTheirOrderInALag() {
        assertThat(window("""
                'keys': 'customer', 'orderBy': 'at',
                'columns': {'total': 'sum(amount)', 'lag': 'lag(amount, 1, -1)', 'rank': 'rank()', 'filled': 'last(amount)'}"""))
                .containsExactly(
                        "1|10|-1|1|10",
                        "2|16|10|2|4",
                        "3|16|4|2|2",
                        "4|16|2|4|2",
                        "5|?|?|5|100",
                        "6|8|1|2|7",
                        "7|1|-1|1|1",
                        "8|?|100|5|200");
    }

    @Test
    void withoutAnOrderAnAggregateTakesTheWholeKeyAndRowsKeepTheirPlaces() {
        assertThat(
                        window(
                                "'keys': 'customer', 'columns': {'all': 'sum(amount)', 'nth': 'row_number()', 'last': 'max(at) '}"))
                .startsWith("1|316|1|2024-01-08T00:00:00.000001")
                .endsWith("7|8|2|2024-01-02T00:00:00", "8|316|6|2024-01-08T00:00:00.000001");
        assertThat(window("'columns': {'n': 'count(*)', 'mean': 'avg(id)', 'next': 'lead(id)'}"))
                .startsWith("1|8|4.5|2")
                .endsWith("8|8|4.5|?");
    }

    @Test
    void aLargeValueLeavesNoTraceOnceItIsOutOfTheFrame() {
        Snapshot snapshot = files.register(
                files.parquet(batch("x double", "1e20", "0.1", "0.2", "-1e20", "inf", "-inf", "3", "4")));

        assertThat(both(
                        "{'window': {'columns': {'i': 'row_number()', 'x': 'sum(x) OVER (ROWS 1 PRECEDING)', 'all': 'sum(x) OVER (ROWS 3 PRECEDING)'}}}",
                        snapshot))
                .containsExactlyInAnyOrder(
                        "1e+20|1|1e+20",
                        "1e+20|2|1e+20",
                        "0.30000000000000004|3|1e+20",
                        "-1e+20|4|0.30000000000000004",
                        "inf|5|inf",
                        "?|6|?",
                        "-inf|7|?",
                        "7|8|?");
    }

    @Test
    void aWindowTakesATableWithNoRowLeft() {
        assertThat(both(
                        "{'filter': 'id > 9'}, {'window': {'orderBy': 'id', 'columns': {'s': 'sum(amount) OVER (RANGE 1 PRECEDING)'}}}",
                        files.register(files.parquet(ORDERS))))
                .isEmpty();
    }

    @Test
    void randomWindowsGiveThePlainAnswerToTheLastBit() {
        for (int seed = 0; seed < SEEDS; seed++) {
            PlainWindows plain = new PlainWindows(seed, 60);
            Snapshot snapshot = files.register(files.parquet(plain.table(0, 25)), files.parquet(plain.table(25, 60)));

            assertThat(sorted(plain.step(), snapshot, seed % 5 % 2 == 0 ? 3 : 1))
                    .as("seed %d: %s", seed, plain.step())
                    .containsExactlyElementsOf(plain.expected());
        }
    }

    /** The rows come to about twice the budget. Half have one key, so its partition does not fit on a GPU. */
    @Test
    void aBusyKeyAndNoKeyGoThroughBeyondTheBudget() {
        Snapshot snapshot = files.register(files.copy(
                "a.parquet",
                "SELECT range * 7919 % 600000 AS id, id % 2 * (id % 1000) AS k, printf('a rather long name for number %07d', id) AS s FROM range(600000)",
                "FORMAT parquet, ROW_GROUP_SIZE 20000"));
        String step =
                "{'window': {'keys': [%s], 'orderBy': 'id', 'columns': {'before': 'lag(s)', 'total': 'sum(id) OVER (RANGE 2000 PRECEDING EXCLUDE GROUP)'}}}";
        String right =
                "SELECT count(*) FILTER (right(before, 7)::BIGINT = id - gap AND total = (id - 1000 - gap / 2) * 2000 / gap)"
                        + " FROM (SELECT *, %s AS gap FROM %%s WHERE id >= 2000)";
        tighten();

        Parts skewed = new Parts();
        operate(step.formatted("'k'"), List.of(snapshot), 8, skewed);
        Parts unkeyed = new Parts();
        operate(step.formatted(""), List.of(snapshot), 1, unkeyed);

        assertThat(count(skewed, right.formatted("if(k = 0, 2, 1000)"))).isEqualTo(598_000);
        assertThat(count(unkeyed, right.formatted("1"))).isEqualTo(598_000);
    }

    /** The id and the step's own columns, of each of the orders. */
    private List<String> window(String body) {
        return both("{'window': {" + body + "}}", files.register(files.parquet(ORDERS))).stream()
                .map(line -> line.replaceFirst("(\\|[^|]*){3}", ""))
                .toList();
    }

    private List<String> both(String steps, Snapshot table) {
        List<String> whole = sorted(steps, table, 1);
        assertThat(sorted(steps, table, 3)).as("in three partitions").isEqualTo(whole);
        return whole;
    }

    private List<String> sorted(String steps, Snapshot table, int partitions) {
        Parts parts = new Parts();
        TableStepOutcome outcome = operate(steps, List.of(table), partitions, parts);
        List<String> rows = rows(parts.snapshot());
        assertThat(outcome.rows()).isEqualTo(rows.size());
        assertThat(outcome.onHost()).as("partitions that left the device").isZero();
        return rows.stream().sorted().toList();
    }
}
