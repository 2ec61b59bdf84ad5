package dev.coppice.bench;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A suite's {@code name=value} arguments. */
final class SuiteOptions {
    private final Map<String, String> values = new HashMap<>();

    SuiteOptions(List<String> arguments, String... known) {
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            if (parts.length < 2 || !List.of(known).contains(parts[0])) {
                throw new CoppiceException(
                        ErrorCode.INVALID_REQUEST,
                        "Unknown option '" + argument + "'. Write name=value. "
                                + Suggestions.hint(parts[0], List.of(known)));
            }
            values.put(parts[0], parts[1]);
        }
    }

    String text(String name, String otherwise) {
        return values.getOrDefault(name, otherwise);
    }

    int number(String name, int otherwise) {
        String text = text(name, Integer.toString(otherwise));
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw new CoppiceException(
                    ErrorCode.INVALID_REQUEST, "The option '" + name + "' must be a whole number from 1.");
        }
        return Integer.parseInt(text);
    }

    /** Some of the allowed words, with commas between them. */
    List<String> choices(String name, String otherwise, String... allowed) {
        List<String> given = List.of(text(name, otherwise).split(",", -1));
        if (!List.of(allowed).containsAll(given)) {
            throw new CoppiceException(
                    ErrorCode.INVALID_REQUEST,
                    "The option '" + name + "' takes some of " + String.join(",", allowed) + ".");
        }
        return given;
    }
}
