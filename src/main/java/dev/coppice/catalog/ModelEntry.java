package dev.coppice.catalog;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * A model's versions by number, of which one that was deleted has none, and its aliases.
 *
 * @param revision grows with each change
 */
public record ModelEntry(
        String name, long revision, SortedMap<Integer, ModelVersion> versions, SortedMap<String, Integer> aliases) {
    public static final String DEFAULT_ALIAS = "default";

    /** The version that a number, {@code latest} or an alias stands for. */
    public ModelVersion resolve(String selector) {
        int number = isNumber(selector)
                ? Integer.parseInt(selector)
                : selector.equals("latest") ? versions.lastKey() : aliased(selector);
        ModelVersion version = versions.get(number);
        if (version == null) {
            throw new CoppiceException(
                    ErrorCode.NOT_FOUND,
                    "Model '%s' has no version %d. Its latest is %d.".formatted(name, number, versions.lastKey()));
        }
        return version;
    }

    /** The version that an alias points at. */
    public int aliased(String alias) {
        Integer version = aliases.get(alias);
        if (version == null) {
            throw new CoppiceException(
                    ErrorCode.NOT_FOUND,
                    "Model '" + name + "' has no alias '" + alias + "'. " + Suggestions.hint(alias, aliases.keySet()));
        }
        return version;
    }

    public List<String> aliasesOf(int version) {
        return aliases.entrySet().stream()
                .filter(alias -> alias.getValue() == version)
                .map(Map.Entry::getKey)
                .toList();
    }

    private static boolean isNumber(String text) {
        return !text.isEmpty()
                && text.charAt(0) <= '9'
                && text.length() < 10
                && text.chars().allMatch(c -> c >= '0' && c <= '9');
    }
}
