package dev.coppice.drift;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Neighbouring values of a column, and the rows that have them.
 *
 * @param rare those of the rows whose value stood only once in the sample
 */
public record Run(float low, float high, double rows, double rare) {
    boolean isOnly(int value) {
        return low == value && high == value;
    }

    Run plus(Run next) {
        return new Run(low, Math.max(high, next.high), rows + next.rows, rare + next.rare);
    }

    /**
     * Joins ascending runs into about {@code count} of equal rows, and at most twice as many, if there are more. One
     * that has so many rows by itself stays by itself, so a column that is mostly zero still tells zero from the rest.
     */
    static List<Run> group(List<Run> runs, int count, Predicate<Run> staysAlone) {
        if (runs.size() <= count) {
            return runs;
        }
        double enough = runs.stream().mapToDouble(Run::rows).sum() / count;
        List<Run> groups = new ArrayList<>();
        boolean open = false;
        for (Run run : runs) {
            boolean alone = run.rows >= enough || staysAlone.test(run);
            groups.add(open && !alone ? groups.removeLast().plus(run) : run);
            open = !alone && groups.getLast().rows < enough;
        }
        return groups;
    }
}
