package dev.coppice.lib.pipeline.steps;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.expression.Binder;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.ExpressionParser;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.expression.TimeZoneRules;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;

/** Compiles one {@code derive} step, whose entries may use each other in any order. */
final class Derivation {
    private record Entry(String name, String place, Expression parsed) {}

    /** Leaves an entry for later. Binding the other from within it would let a long chain overflow the stack. */
    private static final class Needs extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final String key;

        Needs(String key) {
            super(key, null, false, false);
            this.key = key;
        }
    }

    private final Graph g;
    private final Scope scope;
    private final Map<String, TimeZoneRules> zones;
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final Map<String, Expr> values = new HashMap<>();

    private Derivation(Graph g, Scope scope, Map<String, TimeZoneRules> zones) {
        this.zones = zones;
        this.g = g;
        this.scope = scope;
    }

    static void apply(Graph g, Scope scope, Step.Derive step, String place) {
        Derivation derivation = new Derivation(g, scope, step.timeZones());
        step.columns().forEach((name, text) -> derivation.add(name, text, place + "." + name));
        derivation.entries.keySet().forEach(derivation::bind);
        derivation.entries.forEach((key, entry) -> scope.put(entry.name, requireNonNull(derivation.values.get(key))));
    }

    private void add(String name, String text, String place) {
        Entry entry = new Entry(name, place, ExpressionException.at(place, () -> ExpressionParser.parse(text)));
        if (name.isBlank()) {
            throw new ExpressionException("a column's name is blank. Give it one.");
        }
        if (entries.put(Schema.key(name), entry) != null) {
            throw new ExpressionException("two entries are named '" + name + "'. Rename one.");
        }
    }

    private void bind(String first) {
        SequencedSet<String> waiting = new LinkedHashSet<>(List.of(first));
        while (!values.containsKey(first)) {
            String key = waiting.getLast();
            Entry entry = entry(key);
            try {
                values.put(key, Binder.value(g, entry.parsed, name -> find(name, entry), zones, entry.place));
                waiting.removeLast();
            } catch (Needs needs) {
                if (!waiting.add(needs.key)) {
                    throw circle(new ArrayList<>(waiting), needs.key);
                }
            }
        }
    }

    private Expr find(String name, Entry user) {
        String key = Schema.key(name);
        if (entries.containsKey(key) && !key.equals(Schema.key(user.name))) {
            Expr value = values.get(key);
            if (value == null) {
                throw new Needs(key);
            }
            return value;
        }
        if (!scope.has(name)) {
            Stream<String> others =
                    entries.values().stream().map(Entry::name).filter(other -> !other.equals(user.name));
            throw Scope.unknown(
                    name,
                    user.place,
                    Stream.concat(scope.names().stream(), others).distinct().toList());
        }
        return scope.use(name, user.place);
    }

    private ExpressionException circle(List<String> waiting, String again) {
        String path = Stream.concat(waiting.subList(waiting.indexOf(again), waiting.size()).stream(), Stream.of(again))
                .map(key -> entry(key).name)
                .collect(Collectors.joining(" -> "));
        return new ExpressionException(
                "its entries use each other in a circle (" + path + "). Put them in separate steps.");
    }

    private Entry entry(String key) {
        return requireNonNull(entries.get(key));
    }
}
