package dev.coppice.lib.frame;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.steps;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Values;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What both file executors must do with fitted steps, alone and as one of several workers; the JVM must agree. */
public abstract class FittingConformance extends ExportConformance {
    @Test
    void categorifyCodesByFrequencyAndThenByValue() {
        Batch input = batch(
                "s string, n integer, x double, b boolean, at timestamp, none string",
                "b|10|0|true|2016-01-02|?",
                "\uD83D\uDE00|9|-0.0|false|2016-01-01|?",
                "a long value of many bytes|-9007199254740993|2.5|true|?|?",
                "\uFB01|10|-inf|?|2016-01-02|?",
                "?|?|?|?|?|?",
                "|-9007199254740992|2.5|?|?|?",
                "a long value of many bytes|9|2.5|?|?|?",
                "a long value of many byte|9|1|?|?|?");

        assertThat(fitAndApply(input, "{'categorify': {'columns': '*'}}", NONE))
                .containsExactly(
                        "5|3|3|2|2|0",
                        "7|2|3|3|3|0",
                        "2|4|2|2|0|0",
                        "6|3|4|0|2|0",
                        "0|0|0|0|0|0",
                        "3|5|2|0|0|0",
                        "2|2|2|0|0|0",
                        "4|2|5|0|0|0");
    }

    @Test
    void rareAndUnseenValuesShareACode() {
        Batch input =
                batch("s string, held boolean", "a|0", "c|0", "b|0", "c|0", "b|0", "c|0", "z|1", "z|1", "a|1", "?|1");
        String steps =
                "{'derive': {'t': 's', 'u': 's'}}, {'drop': 'held'}, {'categorify': {'columns': 's', 'minCount': 2}},"
                        + " {'categorify': {'columns': 't', 'maxSize': 1}}, {'categorify': {'columns': 'u', 'minCount': 9}}";

        assertThat(fitAndApply(input, "{'derive': {'h': 'held'}}, " + steps, new Holdout.Where("h")).stream()
                        .map(row -> row.replaceAll("\\|(true|false)", "")))
                .containsExactly(
                        "1|1|1", "2|2|1", "3|1|1", "2|2|1", "3|1|1", "2|2|1", "1|1|1", "1|1|1", "1|1|1", "0|0|0");
    }

    @Test
    void fillsAndNormalizesFromTheTrainingRowsThatReachTheStep() {
        Batch input = batch(
                "id integer, a integer, b double, c double, same double, none double",
                "1|1|1|4|0.1|?",
                "2|3|9|?|0.1|?",
                "3|?|2|1|0.1|?",
                "4|5|?|7|?|?",
                "5|?|100|?|0.1|?",
                "6|1000|1000|1000|1000|1000",
                "7|7|?|?|3.1|2");
        String steps = "{'filter': 'id <> 6'}, {'fillMissing': {'columns': ['a', 'none'], 'strategy': 'mean'}},"
                + " {'fillMissing': {'columns': ['b', 'c', 'none'], 'strategy': 'median'}},"
                + " {'normalize': {'columns': ['a', 'same', 'none']}}, {'filter': 'a > -1'}, {'derive': {'a': 'round(a, 6)'}}";

        assertThat(fitAndApply(input, steps, new Holdout.Where("id = 7")))
                .containsExactly(
                        "2|0|9|4|0|?", "3|0|2|1|0|?", "4|1.414214|5.5|7|?|?", "5|0|100|4|0|?", "7|2.828427|5.5|4|3|2");
    }

    @Test
    void quantilesKeepEqualValuesTogetherAndLeaveNoBucketEmpty() {
        Batch input = batch(
                "even integer, zeros double, ones double, wide double, same double, none double",
                "8|0|1|-inf|3|?",
                "7|0|1|-inf|3|?",
                "6|-0.0|1|1|3|?",
                "5|0|1|2|3|?",
                "4|0|1|3|?|?",
                "3|0|1|4|3|?",
                "2|0|1|inf|3|?",
                "1|0.5|0|inf|3|?",
                "?|?|?|?|3|?");

        assertThat(fitAndApply(input, "{'bucketize': {'columns': '*', 'quantiles': 4}}", NONE))
                .containsExactly(
                        "3|0|1|0|0|?",
                        "3|0|1|0|0|?",
                        "2|0|1|1|0|?",
                        "2|0|1|1|0|?",
                        "1|0|1|2|?|?",
                        "1|0|1|2|0|?",
                        "0|0|1|3|0|?",
                        "0|1|0|3|0|?",
                        "?|?|?|?|0|?");
    }

    @Test
    void quantilesAreExactOnAnyNumberOfWorkers() {
        Snapshot snapshot = files.register(
                files.parquet("a.parquet", "SELECT range * 7 % 10000 / 2 AS x FROM range(10000)"),
                files.parquet("b.parquet", "SELECT range / 2 AS x FROM range(10000, 30000)"),
                files.parquet("c.parquet", "SELECT range / 2 AS x FROM range(30000, 40000)"));
        for (int workers : List.of(1, 3)) {
            assertThat(statistic(
                            fit(snapshot, steps("{'bucketize': {'columns': 'x', 'quantiles': 5}}"), NONE, workers),
                            0,
                            "x"))
                    .isEqualTo(new Statistic.Bounds(List.of(4000.0, 8000.0, 12000.0, 16000.0)));
        }
    }

    @Test
    void aDeviationKeepsItsDigitsFarFromZero() {
        Snapshot snapshot =
                files.register(files.parquet("a.parquet", "SELECT 1e12 + range % 2 AS x FROM range(10000)"));
        for (int workers : List.of(1, 3)) {
            Statistic.Scale scale =
                    (Statistic.Scale) statistic(fit(snapshot, steps("{'normalize': {}}"), NONE, workers), 0, "x");

            assertThat(scale.mean()).isCloseTo(1e12 + 0.5, within(0.01));
            assertThat(scale.deviation()).isCloseTo(0.5, within(1e-3));
        }
    }

    @Test
    void infinityHasNoMean() {
        Snapshot snapshot = files.register(files.parquet(batch("x double", "1", "-inf", "1e300")));

        assertThatThrownBy(() -> fit(snapshot, steps("{'normalize': {}}"), NONE, 1))
                .hasMessage(
                        "Cannot find the mean of 'x': it holds infinity, or a number too large to square. Clip it first.");
    }

    @Test
    void aVocabularyCodesOtherDataOfAnotherInferredType() {
        FittedPipeline fitted = fit(
                files.register(files.parquet(batch("n integer, s string", "7|12", "7|12", "8|a"))),
                steps("{'categorify': {'columns': '*'}}"),
                NONE,
                1);

        assertThat(apply(
                        files.register(files.parquet(batch("n double, s integer", "8|12", "7.5|13", "?|?", "1e30|12"))),
                        fitted))
                .containsExactly("3|2", "1|1", "0|0", "1|2");
    }

    @Test
    void manyFilesAreFittedAsOne() {
        Snapshot snapshot = files.register(IntStream.range(0, 34)
                .mapToObj(i -> files.parquet(
                        "%02d.parquet".formatted(i), "SELECT %1$d AS x, least(%1$d, 31) AS k".formatted(i)))
                .toArray(Path[]::new));

        FittedPipeline fitted = fit(
                snapshot,
                steps("{'fillMissing': {'columns': 'x', 'strategy': 'mean'}}, {'categorify': {'columns': 'k'}}"),
                NONE,
                1);

        assertThat(((Statistic.Fill) statistic(fitted, 0, "x")).value()).isCloseTo(16.5, within(1e-12));
        assertThat(apply(snapshot, fitted)).startsWith("0|3", "1|4").endsWith("30|33", "31|2", "32|2", "33|2");
    }

    /** A million distinct strings come to more than the whole budget while they are counted. */
    @Test
    void aVocabularyLargerThanTheBudgetGoesThrough() {
        int rows = 1_000_000;
        Snapshot snapshot = files.register(files.copy(
                "a.parquet",
                "SELECT printf('value number %07d', least(range, 999990)) AS s, range * 7 % 1000000 AS x FROM range("
                        + rows + ")",
                "FORMAT parquet, ROW_GROUP_SIZE 30000"));
        tighten();

        FittedPipeline fitted = fit(
                snapshot,
                steps("{'categorify': {'columns': 's'}}, {'fillMissing': {'columns': 'x', 'strategy': 'median'}}"),
                NONE,
                1);

        assertThat(statistic(fitted, 1, "x")).isEqualTo(new Statistic.Fill(499_999.5, rows));
        LongStream.Builder codes = LongStream.builder();
        executor.rows(
                scan(snapshot, fitted),
                batch -> Arrays.stream(((Values.Longs) batch.columns().getFirst()).values(), 0, batch.rows())
                        .forEach(codes));
        assertThat(Arrays.mismatch(
                        codes.build().toArray(),
                        LongStream.range(0, rows)
                                .map(i -> i < 999_990 ? i + 3 : 2)
                                .toArray()))
                .isEqualTo(-1);
    }

    /** The rows after fitting, which are the same from one worker, from several, and in the JVM. */
    private List<String> fitAndApply(Batch input, String steps, Holdout holdout) {
        Snapshot snapshot = files.register(files.parquet(input));
        FittedPipeline fitted = fit(snapshot, steps(steps), holdout, 1);
        List<String> rows = apply(snapshot, fitted);
        assertThat(apply(snapshot, fit(snapshot, steps(steps), holdout, 3)))
                .as("from three workers")
                .isEqualTo(rows);
        VocabularyStore vocabularies = fitted.vocabularies(files.storage(), files.path("mapped"));
        assertThat(Tables.lines(Tables.evaluate(input, fitted.steps(), vocabularies)))
                .as("in the JVM")
                .isEqualTo(rows);
        return rows;
    }

    private List<String> apply(Snapshot snapshot, FittedPipeline fitted) {
        return Tables.lines(cells(executor, scan(snapshot, fitted)));
    }

    private static Scan scan(Snapshot snapshot, FittedPipeline fitted) {
        return new Scan(snapshot, Splits.balance(snapshot, 1).getFirst(), fitted.steps(), NONE, fitted.archives());
    }

    private static Statistic statistic(FittedPipeline fitted, int step, String column) {
        return requireNonNull(((Step.Fitted) fitted.steps().get(step)).columns().get(column));
    }

    /** The steps go through JSON after each pass, as they do between processes. */
    private FittedPipeline fit(Snapshot snapshot, List<Step> steps, Holdout holdout, int workers) {
        FittedPipeline pipeline = FittedPipeline.EMPTY.then(steps);
        while (true) {
            Scan scan = new Scan(
                    snapshot, Splits.balance(snapshot, 1).getFirst(), pipeline.steps(), holdout, pipeline.archives());
            List<Fit> fits = scan.compile().fits(null);
            if (fits.isEmpty()) {
                return pipeline;
            }
            try (ScratchFiles scratch = new ScratchFiles(files.settings())) {
                List<Summary> summaries = workers == 1
                        ? executor.fitter().fit(scan, fits, scratch)
                        : together(scan, fits, workers, scratch);
                List<FittedStatistic> learnt = IntStream.range(0, fits.size())
                        .mapToObj(i -> FittedStatistic.of(
                                fits.get(i), summaries.get(i), files.storage(), Location.stored("fit")))
                        .toList();
                pipeline = Json.read(Json.write(FittedStatistic.settle(pipeline, fits, learnt)), FittedPipeline.class);
            }
        }
    }

    private List<Summary> together(Scan scan, List<Fit> fits, int workers, ScratchFiles scratch) {
        Map<Integer, List<Path>> blocks = new HashMap<>();
        List<List<Summary.Moments>> moments = Splits.balance(scan.snapshot(), workers).stream()
                .map(share -> executor.fitter().tally(scan.withSplits(share), fits, scratch.keeping(blocks)))
                .toList();
        return IntStream.range(0, fits.size())
                .mapToObj(i -> fits.get(i).isCounted()
                        ? executor.fitter().summarize(fits.get(i), blocks.getOrDefault(i, List.of()), scratch)
                        : moments.stream().map(own -> own.get(i)).reduce(Summary.Moments.NONE, Summary.Moments::plus))
                .toList();
    }
}
