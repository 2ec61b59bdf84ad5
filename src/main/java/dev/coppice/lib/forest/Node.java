package dev.coppice.lib.forest;

import java.util.Arrays;

/** A node as a reader describes it to {@link Tree#of}. Children are named by the file's own numbers. */
public sealed interface Node {
    /** The weight of the training rows that reached it, which only SHAP reads. */
    double cover();

    record Leaf(double value, double cover) implements Node {}

    /** A leaf that is a linear model of some features. Where any of those is missing it gives {@code fallback}. */
    record Linear(double constant, int[] features, double[] coefficients, double fallback, double cover)
            implements Node {
        public Linear {
            if (features.length != coefficients.length
                    || !Double.isFinite(constant)
                    || !Arrays.stream(coefficients).allMatch(Double::isFinite)) {
                throw ModelErrors.damaged("a linear leaf has a coefficient that is absent or not finite");
            }
        }

        /** Its value for the row that starts at {@code values[first]}. */
        double predict(double[] values, int first) {
            double sum = constant;
            for (int i = 0; i < features.length; i++) {
                double value = values[first + features[i]];
                if (Double.isNaN(value)) {
                    return fallback;
                }
                sum += coefficients[i] * value;
            }
            return sum;
        }
    }

    record Split(int feature, Test test, boolean missingGoesRight, int left, int right, double cover) implements Node {}

    /** What sends a value that is not missing to the right. */
    sealed interface Test {}

    /** A value greater than {@code threshold}. With {@code zeroIsMissing}, one within {@link Tree#ZERO} of 0 is missing. */
    record Above(double threshold, boolean zeroIsMissing) implements Test {}

    /** A value whose category is one of {@code codes}. */
    record Among(int[] codes) implements Test {
        /** Whole numbers are exact in float32 up to here, and XGBoost has no category beyond. */
        public static final int CODE_LIMIT = 1 << 24;

        public Among {
            codes = codes.clone();
            Arrays.sort(codes);
            if (codes.length > 0) {
                if (codes[0] < 0) {
                    throw ModelErrors.damaged("a split names the category " + codes[0]);
                }
                ModelErrors.requireAtMost(codes[codes.length - 1] + 1L, CODE_LIMIT, "categories in one feature");
            }
        }
    }
}
