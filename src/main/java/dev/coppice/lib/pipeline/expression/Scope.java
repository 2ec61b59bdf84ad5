package dev.coppice.lib.pipeline.expression;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The columns as they stand between two steps: in order, each with the node that computes it. */
public final class Scope {
    public record Entry(String name, Expr value) {}

    private final Map<String, Entry> entries = new LinkedHashMap<>();

    /** The raw columns. */
    public static Scope of(Graph g, Schema input) {
        Scope scope = new Scope();
        input.columns().forEach(column -> scope.put(column.name(), g.leaf(Op.INPUT, column.type(), column.name())));
        return scope;
    }

    public List<Entry> entries() {
        return List.copyOf(entries.values());
    }

    public List<String> names() {
        return entries.values().stream().map(Entry::name).toList();
    }

    public Schema schema() {
        return new Schema(entries.values().stream()
                .map(entry -> new Column(entry.name, entry.value.type()))
                .toList());
    }

    public boolean has(String name) {
        return entries.containsKey(Schema.key(name));
    }

    /** Adds a column at the end, or replaces one where it stands. */
    public void put(String name, Expr value) {
        entries.put(Schema.key(name), new Entry(name.strip(), value));
    }

    public void remove(String name) {
        entries.remove(Schema.key(name));
    }

    public Entry entry(String name, String place) {
        Entry entry = entries.get(Schema.key(name));
        if (entry == null) {
            throw unknown(name, place, names());
        }
        return entry;
    }

    /** The column's value, for computing with. */
    public Expr use(String name, String place) {
        Entry entry = entry(name, place);
        if (entry.value.type() == ColumnType.UNSUPPORTED) {
            throw invalidRequest("Cannot use the column '%s' in %s: its type is not supported. Leave it out."
                    .formatted(entry.name, place));
        }
        return entry.value;
    }

    /**
     * The columns that some names and globs stand for, each once. A glob passes over a column whose type does not
     * suit, and must match at least one that does. The name of a struct stands for its fields, as {@code name.*} does.
     */
    public List<Entry> match(List<String> patterns, Predicate<ColumnType> suits, String place) {
        Set<Entry> matched = new LinkedHashSet<>();
        for (String given : patterns) {
            String pattern = isStruct(given) ? given.strip() + ".*" : given;
            if (has(pattern) || (!pattern.contains("*") && !pattern.contains("?"))) {
                matched.add(entry(pattern, place));
                continue;
            }
            String like = Schema.key(pattern)
                    .replaceAll("[\\\\%_]", "\\\\$0")
                    .replace('*', '%')
                    .replace('?', '_');
            List<Entry> named = entries.values().stream()
                    .filter(entry -> StringFunctions.like(Schema.key(entry.name), like))
                    .toList();
            List<Entry> suited = named.stream()
                    .filter(entry -> suits.test(entry.value.type()))
                    .toList();
            if (suited.isEmpty()) {
                String hint =
                        named.isEmpty() ? Suggestions.hint(pattern, names()) : "Those that it names have other types.";
                throw new CoppiceException(
                        ErrorCode.UNKNOWN_COLUMN, "No column matches '%s' in %s. %s".formatted(pattern, place, hint));
            }
            matched.addAll(suited);
        }
        return List.copyOf(matched);
    }

    private boolean isStruct(String name) {
        String prefix = Schema.key(name) + ".";
        return !has(name) && names().stream().map(Schema::key).anyMatch(key -> key.startsWith(prefix));
    }

    public static CoppiceException unknown(String name, String place, List<String> known) {
        return new CoppiceException(
                ErrorCode.UNKNOWN_COLUMN,
                "Unknown column '%s' in %s. %s".formatted(name, place, Suggestions.hint(name, known)));
    }
}
