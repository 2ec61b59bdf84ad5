package dev.coppice.lib.dataset;

import java.util.List;
import java.util.stream.Stream;

/**
 * Where a column lies in a file, from the top level down through structs or objects.
 *
 * @param names as the file spells them
 * @param positions each among its siblings, from 0; empty in JSON Lines, whose keys have no order
 */
public record FieldPath(List<String> names, List<Integer> positions) {
    /** The path of the file's rows themselves. */
    public static final FieldPath ROOT = new FieldPath(List.of(), List.of());

    public FieldPath child(String name, int position) {
        return new FieldPath(append(names, name), append(positions, position));
    }

    public FieldPath child(String key) {
        return new FieldPath(append(names, key), positions);
    }

    /** The names, joined by dots. */
    public String dotted() {
        return String.join(".", names);
    }

    private static <T> List<T> append(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
