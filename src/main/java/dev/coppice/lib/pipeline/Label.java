package dev.coppice.lib.pipeline;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The columns to learn, and those that go with them. A class's code is its index, and a value that is none of the classes is missing.
 *
 * @param columns none where there is nothing to learn. A tag then takes the label's place: a hash of where the row lies
 *     in the files, which tells equal rows apart and is the same on any pool.
 * @param sides the other side columns that the rows have, by their names in the steps' output
 */
public record Label(List<String> columns, @Nullable List<String> classes, Map<SideColumn, String> sides) {
    public Label {
        columns = List.copyOf(columns);
        classes = classes == null ? null : List.copyOf(classes);
        sides = Collections.unmodifiableMap(new TreeMap<>(sides));
    }

    public Label(String column, @Nullable List<String> classes) {
        this(List.of(column), classes, Map.of());
    }

    /** This with one more side column, unless that is null. */
    public Label with(SideColumn side, @Nullable String column) {
        if (column == null) {
            return this;
        }
        Map<SideColumn, String> more = new HashMap<>(sides);
        more.put(side, column);
        return new Label(columns, classes, more);
    }

    public Label without(SideColumn side) {
        Map<SideColumn, String> fewer = new HashMap<>(sides);
        fewer.remove(side);
        return new Label(columns, classes, fewer);
    }

    /** What each of the numbers that follow a row's features belongs to. */
    public List<SideColumn> lanes() {
        List<SideColumn> lanes = new ArrayList<>(Collections.nCopies(Math.max(1, columns.size()), SideColumn.LABEL));
        sides.keySet().forEach(side -> lanes.addAll(Collections.nCopies(side.lanes(), side)));
        return List.copyOf(lanes);
    }
}
