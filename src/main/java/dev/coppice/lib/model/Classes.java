package dev.coppice.lib.model;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.table.ColumnType;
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
            throw invalidData("Cannot use " + names + " as " + type + " classes.");
        }
    }

    /** The classes by the number that XGBoost knows them by. */
    public List<String> byCode() {
        return names.getFirst().equals(positive) ? names.reversed() : names;
    }

    public Classes withThreshold(double probability) {
        return new Classes(type, names, positive, probability);
    }

    /** The number of values that the model gives for a row. */
    public int outputs() {
        return positive == null ? names.size() : 1;
    }
}
