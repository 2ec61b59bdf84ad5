package dev.coppice.lib.frame.inspect;

import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.dataset.FieldPath;
import dev.coppice.lib.table.ColumnType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A key in a file of JSON Lines: what it has held, and the keys of its objects in the order in which they appeared. */
final class JsonKey {
    private final FieldPath path;
    private final boolean whole;
    private final Map<String, JsonKey> children = new LinkedHashMap<>();
    private final JsonValues values = new JsonValues();
    private final ColumnNaming naming;
    private boolean heldObject;

    /** The root of a file's keys. */
    JsonKey(ColumnNaming naming) {
        this(FieldPath.ROOT, naming);
    }

    private JsonKey(FieldPath path, ColumnNaming naming) {
        this.path = path;
        this.naming = naming;
        whole = path.names().size() >= FieldNode.MAX_DEPTH
                || (!path.names().isEmpty() && naming.declares(path.dotted()));
    }

    FieldPath path() {
        return path;
    }

    JsonValues values() {
        return values;
    }

    /** Whether the key is one column whatever it holds, so that its objects are not looked into. */
    boolean isWhole() {
        return whole;
    }

    boolean isLeaf() {
        return children.isEmpty();
    }

    boolean has(String name) {
        return children.containsKey(name);
    }

    JsonKey child(String name) {
        JsonKey known = children.get(name);
        return known != null ? known : children.computeIfAbsent(name, _ -> new JsonKey(path.child(name), naming));
    }

    void noteObject() {
        heldObject = true;
    }

    /** The keys below this one, each before its own. */
    Stream<JsonKey> descendants() {
        return children.values().stream().flatMap(child -> Stream.concat(Stream.of(child), child.descendants()));
    }

    /** Adds a key that this file has not shown, unless a value stands in its way. */
    void graft(List<String> names) {
        JsonKey key = this;
        for (String name : names) {
            if (key.isLeaf() && (key.whole || key.values.first() != null)) {
                return;
            }
            key = key.child(name);
        }
    }

    /** The keys of this one's objects, as columns. */
    List<FieldNode> fields() {
        return children.values().stream().map(JsonKey::node).toList();
    }

    private FieldNode node() {
        ColumnType type = isLeaf() && !heldObject ? values.type() : ColumnType.UNSUPPORTED;
        return new FieldNode(path.names().getLast(), type, null, new FieldSource.Stored(path, type, null), fields());
    }
}
