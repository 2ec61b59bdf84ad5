package dev.coppice.lib.frame.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives files of JSON Lines the keys that they may hold without having shown them. */
final class SharedKeys {
    private SharedKeys() {}

    /**
     * A file that was not read to its end gets the other files' keys, and those that only {@code types} names. In any
     * file, a key that was always null gets the fields that it has elsewhere.
     */
    static List<FileFacts> facts(List<JsonSample> files, DatasetRequest request, ColumnNaming naming) {
        Set<List<String>> paths = new LinkedHashSet<>();
        files.forEach(file -> leaves(file).forEach(paths::add));
        Set<String> seen = columns(paths.stream(), naming);
        requireNonNullElse(request.types(), Map.<String, ColumnType>of()).keySet().stream()
                .filter(name -> !seen.contains(Schema.key(naming.renamed(name))))
                .forEach(name -> paths.add(List.of(name.strip().split("\\.", -1))));
        for (JsonSample file : files) {
            Set<List<String>> own = leaves(file).collect(Collectors.toSet());
            Set<String> columns = columns(own.stream(), naming);
            for (List<String> path : paths) {
                boolean belowOwn = IntStream.range(1, path.size()).anyMatch(end -> own.contains(path.subList(0, end)));
                if ((belowOwn || !file.isWhole()) && columns.add(column(path, naming))) {
                    file.root().graft(path);
                }
            }
        }
        return files.stream().map(JsonSample::facts).toList();
    }

    private static Stream<List<String>> leaves(JsonSample file) {
        return file.root()
                .descendants()
                .filter(JsonKey::isLeaf)
                .map(key -> key.path().names());
    }

    private static Set<String> columns(Stream<List<String>> paths, ColumnNaming naming) {
        return paths.map(path -> column(path, naming)).collect(Collectors.toCollection(HashSet::new));
    }

    private static String column(List<String> path, ColumnNaming naming) {
        return Schema.key(naming.renamed(String.join(".", path)));
    }
}
