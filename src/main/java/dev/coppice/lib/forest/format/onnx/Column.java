package dev.coppice.lib.forest.format.onnx;

import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;

/** One column of a tensor before the trees, as a function of one feature. */
sealed interface Column {
    int feature();

    /** Strings, which only an encoder can read. */
    record Text(int feature) implements Column {}

    /**
     * A function that never turns back, so that a threshold on its result is one on the feature.
     *
     * @param missing its result for a missing value
     * @param steps how many functions {@code map} is made of
     */
    record Numeric(int feature, DoubleUnaryOperator map, double missing, Form form, int steps) implements Column {
        private static final int MAX_STEPS = 64;

        /** {@code next} must be monotonic, and {@code result} says what is left of the feature's own value after it. */
        Numeric then(DoubleUnaryOperator next, Form result) {
            ModelErrors.requireAtMost(steps + 1L, MAX_STEPS, "operators in a row on one input");
            return new Numeric(feature, map.andThen(next), next.applyAsDouble(missing), result, steps + 1);
        }

        /** The results of {@code lookup}, which gives {@code other} for all numbers but {@code keys}. */
        Coded coded(String name, DoubleStream keys, DoubleUnaryOperator lookup, double other) {
            if (form == Form.CHANGED) {
                throw ModelErrors.unsupported(
                        "it takes " + name + " for a category after scaling or rounding it",
                        "Convert it with that input as it stands");
            }
            Map<Integer, Double> values = new HashMap<>();
            keys.filter(key -> !Double.isNaN(key)).forEach(key -> {
                if (key != Math.rint(key) || key < 0 || key >= Node.Among.CODE_LIMIT) {
                    throw ModelErrors.unsupported(
                            "it tests whether " + name + " equals " + key
                                    + ", and only whole numbers from 0 to below 2^24 can be categories",
                            "Train it with such codes, or with strings");
                }
                values.put((int) key, lookup.applyAsDouble(key));
            });
            return new Coded(feature, values, other, lookup.applyAsDouble(missing), form == Form.SAME);
        }
    }

    /** How a numeric column relates to its feature. */
    enum Form {
        SAME,
        TRUNCATED,
        CHANGED
    }

    /**
     * A number for each of some categories, by their codes.
     *
     * @param other for any other category
     * @param exact whether a fraction is another category, and is not truncated to a code
     */
    record Coded(int feature, Map<Integer, Double> values, double other, double missing, boolean exact)
            implements Column {
        Coded then(DoubleUnaryOperator next) {
            Map<Integer, Double> results = new HashMap<>(values);
            results.replaceAll((_, value) -> next.applyAsDouble(value));
            return new Coded(feature, results, next.applyAsDouble(other), next.applyAsDouble(missing), exact);
        }
    }
}
