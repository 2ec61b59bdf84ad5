package dev.coppice.lib.frame.inspect;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.dataset.DeletionVector;
import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the logs of a dataset's Delta tables say of its files. Thread-safe. */
final class DeltaFiles {
    private record Entry(DeltaTable table, DeltaTable.LiveFile file) {}

    private final Map<Location, Entry> entries = new HashMap<>();
    private final List<DeltaTable> tables;

    DeltaFiles(List<DeltaTable> tables) {
        this.tables = tables;
        tables.forEach(table -> table.files().forEach(file -> entries.put(file.location(), new Entry(table, file))));
    }

    /** The version, if there is just one table. */
    @Nullable
    Long version() {
        return tables.size() == 1 ? tables.getFirst().version() : null;
    }

    @Nullable
    DeletionVector deleted(StoredFile file) {
        Entry entry = entries.get(file.location());
        return entry == null ? null : entry.file.deleted();
    }

    /** The part of a file's path whose {@code key=value} folders are columns. Inside a table the log has the say. */
    String folders(StoredFile file) {
        Entry entry = entries.get(file.location());
        return entry == null ? file.location().path() : entry.table.folder().path() + "/";
    }

    /** A file's columns as its table's schema has them; or as they are, if it is in no table. */
    List<FieldNode> columns(StoredFile file, List<FieldNode> stored, ColumnNaming naming) {
        Entry entry = entries.get(file.location());
        if (entry == null) {
            return stored;
        }
        if (entry.table.mapping() == DeltaTable.Mapping.ID && stored.stream().allMatch(node -> id(node) == null)) {
            throw invalidData("Cannot read %s: its Delta table maps columns by id, and it has no field ids."
                    .formatted(file.location()));
        }
        return match(entry, entry.table.fields(), stored, "", naming);
    }

    private static List<FieldNode> match(
            Entry entry, List<DeltaTable.Field> fields, List<FieldNode> stored, String prefix, ColumnNaming naming) {
        boolean byId = entry.table.mapping() == DeltaTable.Mapping.ID;
        Map<Object, FieldNode> found = new HashMap<>();
        stored.forEach(node -> found.putIfAbsent(byId ? id(node) : node.name(), node));
        // Spark finds a file's columns in any case.
        stored.forEach(node -> found.putIfAbsent(node.name().toLowerCase(Locale.ROOT), node));
        return fields.stream()
                .map(field -> {
                    String name = prefix + field.name();
                    checkReadsAsText(entry.table, field, name, naming);
                    FieldNode own = byId
                            ? found.get(requireNonNull(field.id()))
                            : found.getOrDefault(
                                    field.storedName(),
                                    found.get(field.storedName().toLowerCase(Locale.ROOT)));
                    if (own == null || field.partition()) {
                        String text = field.partition() ? entry.file.partition().get(field.storedName()) : null;
                        List<FieldNode> children = match(entry, field.children(), List.of(), name + ".", naming);
                        return new FieldNode(field.name(), field.type(), null, new FieldSource.Logged(text), children);
                    }
                    checkType(entry, field, own, name);
                    List<FieldNode> children = match(entry, field.children(), own.children(), name + ".", naming);
                    return new FieldNode(field.name(), field.type(), own.form(), own.source(), children);
                })
                .toList();
    }

    private static @Nullable Integer id(FieldNode node) {
        return node.source() instanceof FieldSource.Stored stored ? stored.id() : null;
    }

    /** The text would show the stored names, and fields that were dropped. */
    private static void checkReadsAsText(DeltaTable table, DeltaTable.Field field, String name, ColumnNaming naming) {
        if (field.holdsStruct() && table.mapping() != DeltaTable.Mapping.NONE && naming.declares(name)) {
            throw invalidRequest(
                    "Cannot read column '%s' as text: it holds a struct, and its Delta table uses column mapping. Remove it from types."
                            .formatted(name));
        }
    }

    private static void checkType(Entry entry, DeltaTable.Field field, FieldNode own, String name) {
        boolean fits = own.type() == null
                || (own.type() == field.type()
                        && (field.children().isEmpty() || !own.children().isEmpty()))
                || (own.type() == ColumnType.INTEGER && field.type() == ColumnType.DOUBLE)
                || (field.type() == ColumnType.STRING && "BLOB".equals(own.form()));
        if (!fits) {
            throw invalidData(
                    "Cannot read %s: its column '%s' is stored as %s, which is not the type in its Delta table's schema."
                            .formatted(entry.file.location(), name, own.form()));
        }
    }
}
