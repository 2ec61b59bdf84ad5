package dev.coppice.lib.csv.inference;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A request's {@code rename} and {@code types}, looked up as names are compared. */
public final class ColumnNaming {
    private final Map<String, String> rename = new HashMap<>();
    private final Map<String, ColumnType> types = new HashMap<>();

    public ColumnNaming(DatasetRequest request) {
        Objects.requireNonNullElse(request.rename(), Map.<String, String>of())
                .forEach((from, to) -> putOnce(rename, from, to.strip(), "rename"));
        Set<String> newNames = rename.values().stream().map(Schema::key).collect(Collectors.toSet());
        Objects.requireNonNullElse(request.types(), Map.<String, ColumnType>of())
                .forEach((name, type) ->
                        putOnce(types, newNames.contains(Schema.key(name)) ? name : renamed(name), type, "types"));
    }

    private static <T> void putOnce(Map<String, T> map, String name, T value, String option) {
        T earlier = map.putIfAbsent(Schema.key(name), value);
        if (earlier != null && !earlier.equals(value)) {
            throw invalidRequest("%s has two entries for '%s'. Keep one.".formatted(option, name));
        }
    }

    public String renamed(String name) {
        return rename.getOrDefault(Schema.key(name), name.strip());
    }

    public @Nullable ColumnType declared(String column) {
        return types.get(Schema.key(column));
    }

    /** Whether {@code types} has an entry for a column under the name that a file gives it. */
    public boolean declares(String name) {
        return declared(renamed(name)) != null;
    }

    public Set<String> declaredColumns() {
        return types.keySet();
    }

    /** A file's names without padding, and with a new one for each that is blank or repeated. */
    public static List<String> distinct(List<String> names) {
        Set<String> written = names.stream().map(Schema::key).collect(Collectors.toSet());
        Set<String> used = new HashSet<>();
        List<String> distinct = new ArrayList<>();
        for (String name : names) {
            String stem = stem(name, distinct.size());
            String own = stem;
            if (name.isBlank() || !used.add(Schema.key(own))) {
                for (int n = 2; !written.add(Schema.key(own)); n++) {
                    own = stem + "_" + n;
                }
            }
            distinct.add(own);
        }
        return distinct;
    }

    private static String stem(String name, int index) {
        return name.isBlank() ? positional(index) : name.strip();
    }

    /** The dataset's names for one file's columns: the {@link #distinct} ones, renamed. */
    public List<String> columns(List<String> names, String file, Warnings warnings) {
        Map<String, String> sources = new HashMap<>();
        List<String> columns = new ArrayList<>();
        for (String own : distinct(names)) {
            String stem = stem(names.get(columns.size()), columns.size());
            if (!own.equals(stem)) {
                warnings.add(
                        "twice " + own,
                        "%s has two columns named '%s'. The later one is read as '%s'.".formatted(file, stem, own));
            }
            String column = renamed(own);
            String rival = sources.putIfAbsent(Schema.key(column), own);
            if (rival != null) {
                throw invalidRequest(
                        "Cannot read %s: rename leaves both '%s' and '%s' with the name '%s'. Give one of them another."
                                .formatted(file, rival, own, column));
            }
            columns.add(column);
        }
        return columns;
    }

    static String positional(int index) {
        return "column" + index;
    }
}
