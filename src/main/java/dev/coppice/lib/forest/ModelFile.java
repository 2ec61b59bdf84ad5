package dev.coppice.lib.forest;

import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a library's file holds: a forest and, where the format records them, a classifier's labels. */
public record ModelFile(Forest forest, @Nullable Labels labels) {
    public ModelFile(Forest forest) {
        this(forest, null);
    }

    /**
     * A classifier's labels, in the order of its outputs. A forest with one output gives the probability of the second of two.
     *
     * @param border the greatest such probability at which the library still chooses the first
     */
    public record Labels(ColumnType type, List<String> names, double border) {
        public Labels {
            names = List.copyOf(names);
            if (names.size() < 2) {
                throw ModelErrors.unsupported("it is a classifier of fewer than two classes", "Train it on more");
            }
            if (Set.copyOf(names).size() < names.size()) {
                throw ModelErrors.damaged("two of its classes have one label");
            }
            if (!(border >= 0 && border <= 1)) {
                throw ModelErrors.damaged("its probability threshold is " + border);
            }
        }
    }
}
