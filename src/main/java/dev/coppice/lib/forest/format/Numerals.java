package dev.coppice.lib.forest.format;

import static dev.coppice.lib.forest.ModelErrors.quote;

import dev.coppice.lib.forest.ModelErrors;

/** Numbers that a model file holds as text. */
final class Numerals {
    private Numerals() {}

    static long whole(String field, String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw ModelErrors.damaged("'" + field + "' holds " + quote(text) + ", which is not a whole number");
        }
    }

    static int count(String field, String text) {
        long count = whole(field, text);
        if (count < 0 || count > Integer.MAX_VALUE) {
            throw ModelErrors.damaged("'" + field + "' is " + count);
        }
        return (int) count;
    }

    static double real(String field, String text) {
        try {
            return switch (text) {
                case "inf" -> Double.POSITIVE_INFINITY;
                case "-inf" -> Double.NEGATIVE_INFINITY;
                default -> Double.parseDouble(text);
            };
        } catch (NumberFormatException e) {
            throw ModelErrors.damaged("'" + field + "' holds " + quote(text) + ", which is not a number");
        }
    }
}
