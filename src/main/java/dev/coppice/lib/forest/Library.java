package dev.coppice.lib.forest;

/** The library whose arithmetic a forest must reproduce. */
public enum Library {
    XGBOOST(Precision.FLOAT32, -Float.MIN_VALUE),
    /** It truncates a category before it looks at the sign, so -0.5 is category 0. */
    LIGHTGBM(Precision.FLOAT64, -1),
    /** It rounds inputs to float32 and sums in float64. Its reader folds that rounding into the thresholds. */
    CATBOOST(Precision.FLOAT64, -1),
    /** An ONNX graph with no input of doubles. */
    ONNX(Precision.FLOAT32, -1),
    /** An ONNX graph with an input of doubles. */
    ONNX_DOUBLE(Precision.FLOAT64, -1);

    private final Precision precision;
    private final double categoryFloor;

    Library(Precision precision, double categoryFloor) {
        this.precision = precision;
        this.categoryFloor = categoryFloor;
    }

    /** The width in which it compares values and sums leaves. */
    public Precision precision() {
        return precision;
    }

    /** The greatest value that is too low to be a category. Any value above it is truncated to its code. */
    public double categoryFloor() {
        return categoryFloor;
    }

    /** Whether a categorical feature must equal a code, so that a fraction is in no list and is not truncated. */
    boolean matchesCodesExactly() {
        return this == ONNX || this == ONNX_DOUBLE;
    }

    /** The name that users know it by. */
    public String title() {
        return switch (this) {
            case XGBOOST -> "XGBoost";
            case LIGHTGBM -> "LightGBM";
            case CATBOOST -> "CatBoost";
            case ONNX, ONNX_DOUBLE -> "ONNX";
        };
    }
}
