package dev.coppice.lib.csv;

import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** What becomes of text in CSV that a spreadsheet would run. */
public enum Formulas implements UnaryOperator<String> {
    KEEP,
    /** An apostrophe goes before it. */
    QUOTE;

    private static final Pattern FORMULA =
            Pattern.compile("[=@\\t\\r]|[-+](?!([\\d.]*([eE][-+]?\\d+)?|inf|Infinity)\\z)");

    @Override
    public String apply(String cell) {
        return this == QUOTE && FORMULA.matcher(cell).lookingAt() ? "'" + cell : cell;
    }
}
