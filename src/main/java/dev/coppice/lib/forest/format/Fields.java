package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.ModelErrors;
import java.util.List;
import java.util.Map;

/**
 * An object of a JSON or UBJSON document, whose accessors refuse a field that is absent or of the wrong type. A value
 * is a String, a Double, a Fields, a {@code double[]} (an array of numbers, or an empty one) or a List of values.
 */
record Fields(Map<String, Object> values) {
    /** XGBoost's documents nest 8 deep, and CatBoost's 4 more than their trees, which have up to 16 levels. */
    static final int MAX_NESTING = 32;

    /** Bounds the heap that a file of tiny objects can take. A tree has about 40 such values. */
    static final int MAX_VALUES = 8_000_000;

    static final int MAX_ARRAY = 1 << 25;

    boolean has(String name) {
        return values.containsKey(name);
    }

    Fields object(String name) {
        return get(name, Fields.class, "an object");
    }

    String text(String name) {
        return get(name, String.class, "a string");
    }

    double[] numbers(String name) {
        return get(name, double[].class, "an array of numbers");
    }

    double[] numbers(String name, long length) {
        double[] numbers = numbers(name);
        if (numbers.length != length) {
            throw ModelErrors.damaged("'" + name + "' has " + numbers.length + " entries where " + length + " belong");
        }
        return numbers;
    }

    int[] integers(String name) {
        return whole(name, numbers(name));
    }

    int[] integers(String name, long length) {
        return whole(name, numbers(name, length));
    }

    double number(String name) {
        return get(name, Double.class, "a number");
    }

    int integer(String name) {
        return whole(name, new double[] {number(name)})[0];
    }

    /** A count, which XGBoost writes as a string. */
    int count(String name, int whenAbsent) {
        return has(name) ? Numerals.count(name, text(name)) : whenAbsent;
    }

    /** An array of strings or of objects; empty when absent. */
    <T> List<T> list(String name, Class<T> type) {
        Object value = values.get(name);
        if (value == null || (value instanceof double[] numbers && numbers.length == 0)) {
            return List.of();
        }
        if (value instanceof List<?> list && list.stream().allMatch(type::isInstance)) {
            return list.stream().map(type::cast).toList();
        }
        throw ModelErrors.damaged(
                "'" + name + "' is not an array of " + (type == String.class ? "strings" : "objects"));
    }

    private <T> T get(String name, Class<T> type, String wanted) {
        Object value = values.get(name);
        if (!type.isInstance(value) || value == null) {
            throw ModelErrors.damaged("'" + name + "' is " + (value == null ? "absent" : "not " + wanted));
        }
        return type.cast(value);
    }

    private static int[] whole(String name, double[] numbers) {
        int[] integers = new int[numbers.length];
        for (int i = 0; i < numbers.length; i++) {
            integers[i] = (int) numbers[i];
            if (integers[i] != numbers[i]) {
                throw ModelErrors.damaged("'" + name + "' holds " + numbers[i] + ", which is not an index");
            }
        }
        return integers;
    }
}
