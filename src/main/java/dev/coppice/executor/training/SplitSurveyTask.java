package dev.coppice.executor.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the lowest hashes of the validation split in a worker's share of the rows, by which the driver can cut even folds. */
public record SplitSurveyTask() implements Task<SplitSurveyTask.Input, SplitSurveyTask.Output> {
    /** So many are kept for each stratum. */
    public static final int KEPT = 16_384;

    /**
     * The rows that pass the steps and have a label are surveyed.
     *
     * @param classes the values of the label that are each a stratum, leaving the other rows out; or null for all the rows as one
     */
    public record Input(
            Scan scan, Column label, @Nullable List<String> classes, Validation validation, Device device) {}

    /**
     * What was found.
     *
     * @param strata by its number, each one's hashes with the time of such a row, or else with 0
     */
    public record Output(Map<Integer, TreeMap<Long, Long>> strata, long missingTimes) {
        public Output plus(Output other) {
            Output sum = new Output(new HashMap<>(), missingTimes + other.missingTimes);
            Stream.of(this, other)
                    .forEach(each -> each.strata.forEach(
                            (stratum, hashes) -> hashes.forEach((hash, time) -> sum.add(stratum, hash, time))));
            return sum;
        }

        private void add(int stratum, long hash, long time) {
            TreeMap<Long, Long> lowest = strata.computeIfAbsent(stratum, _ -> new TreeMap<>());
            if (lowest.size() < KEPT || hash <= lowest.lastKey()) {
                lowest.merge(hash, time, Math::min);
                if (lowest.size() > KEPT) {
                    lowest.pollLastEntry();
                }
            }
        }
    }

    @Override
    public Output run(Input input, TaskContext context) {
        Plan plan = input.scan().compile();
        Graph g = plan.graph();
        Validation validation = input.validation();
        long seed = requireNonNullElse(validation.seed(), 0L);
        Column label = input.label();
        Expr hash = validation.groupBy() == null
                ? Hashing.splitRow(g, seed, 0)
                : Hashing.splitGroup(g, plan.scope().use(validation.groupBy(), "validation.groupBy"), seed);
        Expr stratum = input.classes() == null
                ? g.where(g.not(g.isMissing(plan.column(label.name()))), g.of(0.0))
                : plan.feature(new Feature(label.name(), label.type(), input.classes()));
        Expr time = validation.timeColumn() == null ? g.of(0L) : Hashing.bits(g, plan.column(validation.timeColumn()));
        Output found = new Output(new HashMap<>(), 0);
        AtomicLong missingTimes = new AtomicLong();
        try (FrameExecutor executor = context.executor(input.device())) {
            var _ = executor.compute(
                    input.scan(),
                    List.of(hash, stratum, time),
                    g.and(plan.kept(), g.not(g.isMissing(stratum))),
                    batch -> {
                        long[] hashes = ((Values.Longs) batch.columns().get(0)).values();
                        double[] strata = ((Values.Doubles) batch.columns().get(1)).values();
                        Values.Longs times = (Values.Longs) batch.columns().get(2);
                        for (int row = 0; row < batch.rows(); row++) {
                            missingTimes.addAndGet(times.isMissing(row) ? 1 : 0);
                            found.add((int) strata[row], hashes[row], times.values()[row]);
                        }
                    });
        }
        return new Output(found.strata(), missingTimes.get());
    }
}
