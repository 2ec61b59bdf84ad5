package dev.coppice.spec;

/** What an XGBoost objective means for the rest of a request. */
public final class Objectives {
    public static final String REGRESSION = "reg:squarederror";
    public static final String BINARY = "binary:logistic";
    public static final String MULTICLASS = "multi:softprob";

    private Objectives() {}

    public static boolean classifies(String objective) {
        return objective.equals(BINARY) || objective.equals(MULTICLASS);
    }

    /** Refuses options that a model with this objective, which is not the binary one, would ignore. */
    public static void checkNoBinaryOptions(TrainRequest request, String objective) {
        Checks.that(
                request.positiveClass() == null && request.threshold() == null,
                "'positiveClass' and 'threshold' are for a binary classifier, and this model's objective is "
                        + objective + ".");
    }
}
