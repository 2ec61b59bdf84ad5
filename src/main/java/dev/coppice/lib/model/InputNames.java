package dev.coppice.lib.model;

import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The names under which a model's raw columns may be sent. Thread-safe. */
final class InputNames {
    private final Schema columns;
    private final boolean underscores;

    /** By a name exactly as a training file spelt it, and then by {@link Schema#key}. */
    private final Map<String, Integer> exact = new HashMap<>();

    private final Map<String, Integer> keys = new HashMap<>();

    /** {@code underscores} says whether spaces in the names became underscores, as LightGBM makes them. */
    InputNames(Manifest manifest, boolean underscores) {
        columns = manifest.columns();
        this.underscores = underscores;
        for (int i = 0; i < columns.size(); i++) {
            exact.put(columns.columns().get(i).name(), i);
            keys.put(Schema.key(columns.columns().get(i).name()), i);
        }
        manifest.rename().forEach((old, name) -> keys.putIfAbsent(Schema.key(old), columns.indexOf(name)));
        manifest.textLayouts().forEach(this::addSpellings);
    }

    /** Beside the file's own names, those that pandas gives to a blank one and to a repeated one. */
    private void addSpellings(Layout layout) {
        Map<String, Integer> repeats = new HashMap<>();
        for (int field = 0; field < layout.columns().size(); field++) {
            FileColumn source = layout.columns().get(field);
            int column = columns.indexOf(source.column());
            String name = source.name().strip();
            int earlier = repeats.merge(name, 1, Integer::sum) - 1;
            exact.putIfAbsent(earlier == 0 ? name : name + "." + earlier, column);
            keys.putIfAbsent(Schema.key(name.isEmpty() ? "Unnamed: " + field : name), column);
        }
    }

    /** By the {@link Schema#key} of each name that a dot follows, the positions of the columns below it. */
    Map<String, List<Integer>> structs() {
        Map<String, List<Integer>> structs = new HashMap<>();
        keys.forEach((key, position) -> {
            for (int dot = key.indexOf('.'); dot > 0; dot = key.indexOf('.', dot + 1)) {
                structs.computeIfAbsent(key.substring(0, dot), _ -> new ArrayList<>())
                        .add(position);
            }
        });
        return structs;
    }

    /** The position among the model's columns, or -1. */
    int position(String name) {
        Integer found = exact.get(name);
        if (found == null) {
            found = exact.get(name.strip());
        }
        if (found == null) {
            found = keys.get(Schema.key(name));
        }
        if (found == null && underscores) {
            found = keys.get(Schema.key(name.strip().replace(' ', '_')));
        }
        return found == null ? -1 : found;
    }

    /** The positions of a header's names. A blank or a repeated name is told from the others by its place. */
    int[] positions(List<String> header) {
        int[] positions = new int[header.size()];
        BitSet found = new BitSet();
        // The usual header spells each column exactly, once. The search below was a tenth of a one-row call's work.
        for (int i = 0; i < positions.length; i++) {
            positions[i] = exact.getOrDefault(header.get(i), -1);
            if (positions[i] < 0 || found.get(positions[i])) {
                return search(header);
            }
            found.set(positions[i]);
        }
        return positions;
    }

    private int[] search(List<String> header) {
        int[] positions = header.stream().mapToInt(this::position).toArray();
        boolean plain = header.stream()
                        .map(Schema::key)
                        .filter(key -> !key.isEmpty())
                        .distinct()
                        .count()
                == header.size();
        if (plain) {
            return positions;
        }
        List<String> own = ColumnNaming.distinct(header);
        Map<String, Integer> repeats = new HashMap<>();
        for (int i = 0; i < positions.length; i++) {
            String name = header.get(i).strip();
            int earlier = repeats.merge(name, 1, Integer::sum) - 1;
            Integer spelt = name.isEmpty() ? null : exact.get(earlier == 0 ? name : name + "." + earlier);
            int renamed = position(own.get(i));
            positions[i] = spelt != null ? spelt : renamed >= 0 || name.isEmpty() ? renamed : positions[i];
        }
        return positions;
    }
}
