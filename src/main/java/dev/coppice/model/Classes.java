package dev.coppice.model;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;
import dev.coppice.table.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A classifier's classes, sorted.
 *
 * @param type the label column's
 * @param positive for a binary model, the class whose probability it predicts
 * @param threshold for a binary model, the probability from which a row is labelled positive
 */
public record Classes(
        ColumnType type,
        List<String> names,
        @Nullable String positive,
        @Nullable Double threshold) {
    public Classes {
        boolean binary = positive != null && threshold != null && names.size() == 2 && names.contains(positive);
        if (!binary && (positive != null || threshold != null || names.size() < 2)) {
            throw new IllegalArgumentException("Inconsistent classes: " + names);
        }
        // Numbers and booleans are written into answers as they stand.
        if (type != ColumnType.STRING
                && !names.stream().allMatch(name -> name.matches("true|false|-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?"))) {
            throw new CoppiceException(ErrorCode.INVALID_DATA, "Cannot use " + names + " as " + type + " classes.");
        }
    }

    /** The classes by the number that XGBoost knows them by. */
    public List<String> byCode() {
        return names.getFirst().equals(positive) ? names.reversed() : names;
    }

    /** The number of values that the model gives for a row. */
    public int outputs() {
        return positive == null ? names.size() : 1;
    }

    /** The class of one row of the model's values or margins. */
    public String label(Matrix scored, int row, Output kind) {
        if (threshold != null) {
            double value = scored.get(row, 0);
            double probability = kind == Output.VALUE ? value : (float) (1 / (1 + Math.exp(-value)));
            return byCode().get(probability >= threshold ? 1 : 0);
        }
        int best = 0;
        for (int i = 1; i < names.size(); i++) {
            best = scored.get(row, i) > scored.get(row, best) ? i : best;
        }
        return names.get(best);
    }
}
