package dev.coppice.testing;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How well two ways of grouping the same rows agree. */
public final class RandIndex {
    private RandIndex() {}

    /** Hubert and Arabie's adjusted index: 1 for the same groups under any names, and about 0 for chance. */
    public static double adjusted(int rows, IntFunction<Object> one, IntFunction<Object> other) {
        double inOne = pairs(rows, one);
        double inOther = pairs(rows, other);
        double inBoth = pairs(rows, row -> List.of(one.apply(row), other.apply(row)));
        double byChance = inOne * inOther / pairs(rows, _ -> "all");
        return (inBoth - byChance) / ((inOne + inOther) / 2 - byChance);
    }

    private static double pairs(int rows, IntFunction<Object> group) {
        return IntStream.range(0, rows)
                .mapToObj(group)
                .collect(Collectors.groupingBy(name -> name, Collectors.counting()))
                .values()
                .stream()
                .mapToDouble(size -> size * (size - 1.0) / 2)
                .sum();
    }
}
