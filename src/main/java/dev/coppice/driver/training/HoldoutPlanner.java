package dev.coppice.driver.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.training.SplitSurveyTask;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Holdout.Range;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.messages.training.TrainPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settles the holdouts that depend on the rows: a cross-validation's folds, and a split that keeps every class on both sides. */
record HoldoutPlanner(TrainPlan trainPlan, FittedPipeline pipeline, WorkerAllocation allocation, JobContext context) {
    /** A class of more rows than this is spread evenly enough by the hash alone. */
    private static final int SMALL_CLASS = 2000;

    /**
     * The plan's random split, changed for each class that it leaves on one side. A class of one row trains. Empty if the split needs
     * no change.
     */
    Optional<Holdout> withEveryClass(ValueCounts counts) {
        if (!(trainPlan.holdout() instanceof Holdout.Fraction(double fraction, long seed, String groupBy))
                || groupBy != null) {
            return Optional.empty();
        }
        Map<String, Long> sizes = sizes(counts);
        List<String> oneSided = sizes.keySet().stream()
                .filter(name -> counts.train().getOrDefault(name, 0L) == 0
                        || (counts.validation().getOrDefault(name, 0L) == 0 && sizes.getOrDefault(name, 0L) > 1))
                .toList();
        if (oneSided.isEmpty()) {
            return Optional.empty();
        }
        Map<String, Range> byClass = new TreeMap<>();
        survey(oneSided).strata().forEach((stratum, found) -> {
            List<Long> hashes = List.copyOf(found.keySet());
            int heldOut = (int) Math.min(Math.max(1, Math.round(fraction * hashes.size())), hashes.size() - 1);
            byClass.put(oneSided.get(stratum), new Range(0, heldOut == 0 ? 0 : hashes.get(heldOut)));
        });
        return Optional.of(new Holdout.Hashed(
                seed,
                null,
                new Range(0, Math.round(fraction * Hashing.END)),
                trainPlan.requireLabel().name(),
                byClass));
    }

    /** {@code classCounts} are null unless the model classifies. */
    List<Holdout> folds(@Nullable ValueCounts classCounts) {
        Validation validation = validation();
        int folds = trainPlan.request().folds();
        if (validation.timeColumn() != null) {
            return periods(validation.timeColumn(), folds);
        }
        List<Range> ranges = IntStream.range(0, folds)
                .mapToObj(fold -> new Range(Hashing.END * fold / folds, Hashing.END * (fold + 1) / folds))
                .toList();
        long seed = requireNonNullElse(validation.seed(), 0L);
        if (classCounts != null && validation.groupBy() == null) {
            return stratified(sizes(classCounts), ranges, seed);
        }
        List<Long> hashes = List.copyOf(
                survey(null).strata().getOrDefault(0, new TreeMap<>()).keySet());
        checkEnough(
                hashes.size(),
                validation.groupBy() == null ? "rows" : "values of '" + validation.groupBy() + "'",
                folds);
        return (hashes.size() < SplitSurveyTask.KEPT ? evenRanges(hashes, folds, 0) : ranges)
                .stream()
                        .<Holdout>map(range -> new Holdout.Hashed(seed, validation.groupBy(), range, null, Map.of()))
                        .toList();
    }

    private List<Holdout> stratified(Map<String, Long> sizes, List<Range> ranges, long seed) {
        int folds = ranges.size();
        checkEnough(sizes.values().stream().mapToLong(Long::longValue).sum(), "rows", folds);
        List<String> small = sizes.keySet().stream()
                .filter(name -> sizes.getOrDefault(name, 0L) <= SMALL_CLASS)
                .toList();
        Map<Integer, TreeMap<Long, Long>> strata =
                small.isEmpty() ? Map.of() : new TreeMap<>(survey(small).strata());
        List<Map<String, Range>> byClass =
                Stream.<Map<String, Range>>generate(TreeMap::new).limit(folds).toList();
        int dealt = 0;
        for (Map.Entry<Integer, TreeMap<Long, Long>> stratum : strata.entrySet()) {
            List<Range> own = evenRanges(List.copyOf(stratum.getValue().keySet()), folds, dealt % folds);
            IntStream.range(0, folds)
                    .forEach(fold -> byClass.get(fold).put(small.get(stratum.getKey()), own.get(fold)));
            dealt += stratum.getValue().size();
        }
        return IntStream.range(0, folds)
                .<Holdout>mapToObj(fold -> new Holdout.Hashed(
                        seed, null, ranges.get(fold), trainPlan.requireLabel().name(), byClass.get(fold)))
                .toList();
    }

    /** Ranges that hold as many of the sorted hashes each. What is left over goes to the folds from {@code firstLarger} on. */
    private static List<Range> evenRanges(List<Long> hashes, int folds, int firstLarger) {
        IntToLongFunction edge = place -> place == 0 ? 0 : place == hashes.size() ? Hashing.END : hashes.get(place);
        List<Range> ranges = new ArrayList<>();
        int from = 0;
        for (int fold = 0; fold < folds; fold++) {
            int to = from
                    + hashes.size() / folds
                    + (Math.floorMod(fold - firstLarger, folds) < hashes.size() % folds ? 1 : 0);
            ranges.add(new Range(edge.applyAsLong(from), edge.applyAsLong(to)));
            from = to;
        }
        return ranges;
    }

    /** One period more than there are folds, of about as many rows each. The first only trains. */
    private List<Holdout> periods(String column, int folds) {
        SplitSurveyTask.Output found = survey(null);
        if (found.missingTimes() > 0) {
            throw CoppiceException.invalidData(
                    "Cannot train: 'validation.timeColumn', '%s', is missing in %d row(s). Use a 'dropMissing' step."
                            .formatted(column, found.missingTimes()));
        }
        List<Long> times = found.strata().getOrDefault(0, new TreeMap<>()).values().stream()
                .sorted()
                .toList();
        List<Long> distinct = times.stream().distinct().toList();
        checkEnough(distinct.size(), "values of '" + column + "'", folds + 1);
        long[] starts = new long[folds + 1];
        starts[folds] = Long.MAX_VALUE;
        // Rows of one time stay together, and every period has a time of its own.
        int place = 0;
        for (int fold = 0; fold < folds; fold++) {
            int even = Collections.binarySearch(distinct, times.get((fold + 1) * times.size() / (folds + 1)));
            place = Math.clamp(even, place + 1, distinct.size() - folds + fold);
            starts[fold] = distinct.get(place);
        }
        return IntStream.range(0, folds)
                .<Holdout>mapToObj(fold -> new Holdout.Period(column, new Range(starts[fold], starts[fold + 1])))
                .toList();
    }

    private static void checkEnough(long found, String what, int needed) {
        if (found < needed) {
            throw CoppiceException.invalidData(
                    "Cannot train: 'validation.folds' needs %d %s, and there are %d.".formatted(needed, what, found));
        }
    }

    private static Map<String, Long> sizes(ValueCounts counts) {
        Map<String, Long> sizes = new TreeMap<>(counts.train());
        counts.validation().forEach((name, rows) -> sizes.merge(name, rows, Long::sum));
        return sizes;
    }

    private Validation validation() {
        return requireNonNullElse(trainPlan.request().validation(), Validation.DEFAULT);
    }

    private SplitSurveyTask.Output survey(@Nullable List<String> classes) {
        List<SplitSurveyTask.Input> inputs =
                context.splits().shares(trainPlan.snapshot(), allocation.workers()).stream()
                        .map(splits -> new Scan(
                                trainPlan.snapshot(),
                                splits,
                                pipeline.steps(),
                                new Holdout.None(),
                                pipeline.archives()))
                        .map(scan -> new SplitSurveyTask.Input(
                                scan, trainPlan.requireLabel(), classes, validation(), allocation.device()))
                        .toList();
        return context.stages().run(new SplitSurveyTask(), inputs).stream()
                .reduce(SplitSurveyTask.Output::plus)
                .orElseThrow();
    }
}
