package dev.coppice.lib.model;

import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.table.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Gives a model's features the names of the columns in its MLflow signature. */
final class SignatureNames {
    private SignatureNames() {}

    /** Features are matched by name if they all can be, and by place if the model's file has none of those names or no names at all. */
    static List<String> of(List<String> features, List<String> columns) {
        if (columns.isEmpty()) {
            return features;
        }
        Map<String, String> byKey = new HashMap<>();
        columns.forEach(column -> byKey.put(key(column), column));
        List<String> found = features.stream()
                .map(name -> byKey.get(key(name)))
                .filter(Objects::nonNull)
                .toList();
        if (found.size() == features.size()) {
            return found;
        }
        boolean unnamed = IntStream.range(0, features.size())
                .allMatch(i -> List.of("f" + i, "Column_" + i).contains(features.get(i)));
        if (columns.size() == features.size() && (unnamed || found.isEmpty())) {
            return columns;
        }
        // One name for several features is that of a tensor.
        if (columns.size() == 1 && found.isEmpty()) {
            return features;
        }
        String absent = features.stream()
                .filter(name -> !byKey.containsKey(key(name)))
                .findFirst()
                .orElseThrow();
        throw ModelErrors.unsupported(
                "its MLflow signature has %d columns for %d features, and none named %s"
                        .formatted(columns.size(), features.size(), ModelErrors.quote(absent)),
                "Save it with the signature of the columns that it was trained on, or send the model file itself");
    }

    /** LightGBM makes underscores of spaces. */
    private static String key(String name) {
        return Schema.key(name.replace(' ', '_'));
    }
}
