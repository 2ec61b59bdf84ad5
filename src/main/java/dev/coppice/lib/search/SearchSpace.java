package dev.coppice.lib.search;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The parameters to search. A point in it has a share from 0 to 1 for each dimension. */
public record SearchSpace(List<Dimension> dimensions) {
    private static final MathContext DIGITS = new MathContext(4);

    /** Draws in a row that give nothing new, after which the space counts as used up. */
    private static final int MAX_REPEATS = 20_000;

    /** Some {@code values} or, if there are none, a range with both ends in it. */
    public record Dimension(String name, List<Object> values, double min, double max, boolean log, boolean whole) {
        public static Dimension of(String name, List<Object> values) {
            return new Dimension(name, values, 0, 0, false, false);
        }

        Object at(double share) {
            if (!values.isEmpty()) {
                return values.get((int) (share * values.size()));
            }
            // A whole number stands for all up to the next, so that the ends are as likely as the rest.
            double end = whole ? max + 1 : max;
            double value = log ? min * StrictMath.pow(end / min, share) : min + share * (end - min);
            return whole
                    ? (Object) (int) Math.min(value, max)
                    : (Object) Math.clamp(new BigDecimal(value, DIGITS).doubleValue(), min, max);
        }
    }

    public SearchSpace {
        dimensions = dimensions.stream()
                .sorted(Comparator.comparing(Dimension::name))
                .toList();
    }

    Map<String, Object> at(double[] point) {
        Map<String, Object> params = new LinkedHashMap<>();
        for (int i = 0; i < point.length; i++) {
            params.put(dimensions.get(i).name(), dimensions.get(i).at(point[i]));
        }
        return params;
    }

    /** So many random points that stand for different parameters, or fewer if the space has no more. A greater count only adds to them. */
    public List<double[]> draw(int count, long seed) {
        // SplittableRandom, unlike Random, gives unrelated first numbers for neighbouring seeds.
        SplittableRandom random = new SplittableRandom(seed);
        Map<Map<String, Object>, double[]> draws = new LinkedHashMap<>();
        for (int repeats = 0; draws.size() < count && repeats < MAX_REPEATS; ) {
            double[] point = random.doubles(dimensions.size()).toArray();
            repeats = draws.putIfAbsent(at(point), point) == null ? 0 : repeats + 1;
        }
        return List.copyOf(draws.values());
    }
}
