package dev.coppice.executor.evaluate;

import dev.coppice.lib.xgboost.Predicted;
import java.util.Arrays;
import java.util.List;

/**
 * A batch with every version's predictions.
 *
 * @param groups each row's, for the {@link dev.coppice.lib.xgboost.Jackknife}
 */
record ScoredRows(List<Predicted> versions, int[] groups, Outcome[] outcomes) {
    /** A comparison is paired only if a row counts for all the versions or for none. */
    enum Outcome {
        MEASURED,
        MISSING_LABEL,
        MISSING_PREDICTION
    }

    /** The versions have the same labels, among which one that is none of the classes is NaN. */
    static ScoredRows of(List<Predicted> versions, int[] groups) {
        float[] labels = versions.getFirst().labels();
        Outcome[] outcomes = new Outcome[labels.length];
        Arrays.setAll(outcomes, row -> Float.isFinite(labels[row]) ? Outcome.MEASURED : Outcome.MISSING_LABEL);
        for (Predicted version : versions) {
            float[] values = version.values();
            int outputs = values.length / labels.length;
            for (int i = 0; i < values.length; i++) {
                if (!Float.isFinite(values[i]) && outcomes[i / outputs] == Outcome.MEASURED) {
                    outcomes[i / outputs] = Outcome.MISSING_PREDICTION;
                }
            }
        }
        return new ScoredRows(versions, groups, outcomes);
    }

    /** Those of some rows that are measured. */
    int[] measured(int[] rows) {
        return Arrays.stream(rows)
                .filter(row -> outcomes[row] == Outcome.MEASURED)
                .toArray();
    }
}
