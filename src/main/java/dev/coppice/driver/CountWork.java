package dev.coppice.driver;

import dev.coppice.cluster.Stages;
import dev.coppice.cluster.Work;
import dev.coppice.cluster.Workplace;
import dev.coppice.frame.FrameExecutor;
import dev.coppice.frame.Scan;
import dev.coppice.frame.ValueCounts;
import dev.coppice.spec.Device;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the values of some columns in a worker's share of the rows. */
record CountWork() implements Work<CountWork.Input, CountWork.Output> {
    /** @param limit the distinct values past which a column is given up */
    record Input(List<Scan> scans, List<String> columns, int limit, Device device) {}

    /** One map for each scan. */
    record Output(List<Map<String, ValueCounts>> counts) {}

    /** The counts of each column over every worker's scans. */
    static Map<String, ValueCounts> total(Stages stages, List<Input> inputs) {
        int limit = inputs.getFirst().limit();
        Map<String, ValueCounts> total = new HashMap<>();
        for (Output output : stages.run(new CountWork(), inputs)) {
            output.counts()
                    .forEach(counts -> counts.forEach(
                            (column, values) -> total.merge(column, values, (a, b) -> plus(a, b, limit))));
        }
        return total;
    }

    private static ValueCounts plus(ValueCounts a, ValueCounts b, int limit) {
        Map<String, Long> train = plus(a.train(), b.train());
        return new ValueCounts(
                train, plus(a.validation(), b.validation()), a.overflowed() || b.overflowed() || train.size() > limit);
    }

    private static Map<String, Long> plus(Map<String, Long> a, Map<String, Long> b) {
        Map<String, Long> sum = new HashMap<>(a);
        b.forEach((value, count) -> sum.merge(value, count, Long::sum));
        return sum;
    }

    @Override
    public Output run(Input input, Workplace place) {
        try (FrameExecutor executor = place.executor(input.device())) {
            return new Output(input.scans().stream()
                    .map(scan -> executor.count(scan, input.columns(), input.limit()))
                    .toList());
        }
    }
}
