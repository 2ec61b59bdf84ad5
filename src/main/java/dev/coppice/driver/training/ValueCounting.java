package dev.coppice.driver.training;

import dev.coppice.driver.cluster.Stages;
import dev.coppice.executor.training.CountTask;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the values of some columns on every worker, and adds the counts up. */
public final class ValueCounting {
    private ValueCounting() {}

    /** The counts of each column over every worker's scans. */
    public static Map<String, ValueCounts> total(Stages stages, List<CountTask.Input> inputs) {
        int limit = inputs.getFirst().limit();
        Map<String, ValueCounts> total = new HashMap<>();
        for (CountTask.Output output : stages.run(new CountTask(), inputs)) {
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

    /** Values in their type's own order, so that codes depend on neither the workers nor the device. */
    public static List<String> sorted(Collection<String> values, ColumnType type) {
        Comparator<String> order = switch (type) {
            case INTEGER -> Comparator.comparingLong(Long::parseLong);
            case DOUBLE -> Comparator.comparingDouble(Cells::parseDouble);
            case BOOLEAN, STRING, TIMESTAMP, UNSUPPORTED -> Comparator.naturalOrder();
        };
        return values.stream().distinct().sorted(order).toList();
    }
}
