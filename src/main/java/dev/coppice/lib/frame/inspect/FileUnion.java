package dev.coppice.lib.frame.inspect;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.csv.inference.InferredColumn;
import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Unites inspected files into a snapshot, by column name. */
final class FileUnion {
    private final List<FileFacts> files;
    private final FileFormat format;
    private final ColumnNaming naming;
    private final DatePatterns dates;
    private final DeltaFiles delta;
    private final Warnings warnings = new Warnings();
    private final Map<String, UnitedColumn> columns = new LinkedHashMap<>();
    private final Set<String> ownNames = new TreeSet<>();
    private final Set<String> warnedOfDates = new HashSet<>();
    private long sharedDatePatterns = DatePatterns.ANY;

    FileUnion(List<FileFacts> files, FileFormat format, ColumnNaming naming, DatePatterns dates, DeltaFiles delta) {
        this.delta = delta;
        this.files = files;
        this.format = format;
        this.naming = naming;
        this.dates = dates;
    }

    Snapshot unite(DatasetRequest request) {
        for (FileFacts file : files) {
            warnings.addAll(file.warnings());
            file.fields().forEach(field -> add(field, file));
        }
        Partitions partitions = new Partitions(files, naming, delta);
        Map<Partitions.Key, InferredColumn> folders = new LinkedHashMap<>();
        for (Partitions.Key key : partitions.keys()) {
            InferredColumn field = partitions.infer(key, naming, dates, warnings);
            folders.put(key, field);
            add(field, files.get(key.firstFile()));
        }
        Schema schema = new Schema(
                columns.values().stream().map(column -> column.settle(warnings)).toList());
        naming.declaredColumns().forEach(name -> schema.require(name, "types"));
        folders.forEach((key, field) -> partitions.convert(key, column(schema, field), pinText(field, schema)));

        Map<Layout, Integer> layouts = new LinkedHashMap<>();
        List<DataFile> pinned = new ArrayList<>();
        for (FileFacts file : files) {
            int layout = layouts.computeIfAbsent(layout(file, schema), _ -> layouts.size());
            partitions.convertLogged(pinned.size(), schema);
            pinned.add(new DataFile(
                    file.file(),
                    layout,
                    file.rows(),
                    file.rowGroups(),
                    partitions.of(pinned.size()),
                    file.tableBytes(),
                    delta.deleted(file.file())));
        }
        boolean exact = files.stream().allMatch(FileFacts::rowsExact);

        checkOneTable();
        Map<String, String> rename = matchedRenames(request, schema);
        Map<String, String> doubts = new LinkedHashMap<>();
        schema.names().forEach(name -> warnings.doubt(name).ifPresent(doubt -> doubts.put(name, doubt)));
        return new Snapshot(
                StoredFormat.SNAPSHOT.version(),
                format,
                schema,
                rename,
                List.copyOf(layouts.keySet()),
                pinned,
                exact,
                warnings.list(),
                doubts,
                delta.version());
    }

    private void add(InferredColumn field, FileFacts file) {
        ownNames.add(Schema.key(field.name()));
        columns.computeIfAbsent(
                        Schema.key(field.column()),
                        _ -> new UnitedColumn(field.column(), naming.declared(field.column())))
                .add(field, file.name());
        if (field.datePatterns() != 0) {
            sharedDatePatterns &= field.datePatterns();
        }
    }

    private static Column column(Schema schema, InferredColumn field) {
        return schema.require(field.column(), "the dataset");
    }

    private Layout layout(FileFacts file, Schema schema) {
        if (format.isText()) {
            List<FieldSource> sources = file.columns().sources();
            return new Layout(
                    IntStream.range(0, file.fields().size())
                            .mapToObj(i -> pinText(file.fields().get(i), schema)
                                    .at(
                                            i < sources.size() && sources.get(i) instanceof FieldSource.Stored key
                                                    ? key.path()
                                                    : null))
                            .toList(),
                    file.dialect());
        }
        List<FileColumn> own = new ArrayList<>();
        List<String> logged = new ArrayList<>();
        for (int i = 0; i < file.fields().size(); i++) {
            InferredColumn field = file.fields().get(i);
            switch (file.columns().sources().get(i)) {
                case FieldSource.Stored stored -> own.add(pinStored(field, stored, own.size(), schema));
                case FieldSource.Logged _ -> logged.add(column(schema, field).name());
            }
        }
        int width = file.columns().width();
        boolean flat = own.size() == width && own.stream().allMatch(column -> column.path() == null);
        return new Layout(own, file.dialect(), List.of(), flat ? null : width, logged);
    }

    private FileColumn pinStored(InferredColumn field, FieldSource.Stored stored, int index, Schema schema) {
        Column column = column(schema, field);
        return new FileColumn(
                stored.path().dotted(),
                column.name(),
                Objects.requireNonNullElse(stored.type(), column.type()),
                field.form(),
                naming.declared(column.name()) != null,
                stored.path().positions().equals(List.of(index)) ? null : stored.path());
    }

    /** Text is read straight into the dataset's type, so files that differ only in what they held share a layout. */
    private FileColumn pinText(InferredColumn field, Schema schema) {
        Column column = column(schema, field);
        String form = switch (column.type()) {
            case INTEGER, DOUBLE -> field.form();
            case TIMESTAMP -> datePattern(field, column);
            case STRING -> FileColumn.AMBIGUOUS_POINT.equals(field.form()) ? field.form() : null;
            case BOOLEAN, UNSUPPORTED -> null;
        };
        return new FileColumn(field.name(), column.name(), column.type(), form, naming.declared(column.name()) != null);
    }

    /** Where a file's values leave the order of day and month open, other files and then other columns settle it. */
    private @Nullable String datePattern(InferredColumn field, Column column) {
        long inAllFiles =
                Objects.requireNonNull(columns.get(Schema.key(column.name()))).datePatterns();
        long set = field.datePatterns() == 0 && field.type() == null ? inAllFiles : field.datePatterns();
        if (set == 0 || set == DatePatterns.ANY) {
            return null;
        }
        set = dates.settle(set, inAllFiles, sharedDatePatterns);
        String doubt = dates.doubt(set)
                .map(reason -> "Column '%s': %s.".formatted(column.name(), reason))
                .orElse(null);
        if (doubt != null && dates.isAmbiguous(set) && warnedOfDates.add("order " + column.name())) {
            warnings.addDoubt("order " + column.name(), column.name(), doubt);
        } else if (doubt != null && !dates.isAmbiguous(set) && warnedOfDates.add("years " + column.name())) {
            warnings.add("years " + column.name(), doubt);
        }
        return dates.first(set);
    }

    /** A glob that also caught some other table, or a file whose header is missing. */
    private void checkOneTable() {
        Set<String> known = new HashSet<>();
        for (FileFacts file : files) {
            List<String> keys = file.fields().stream()
                    .map(field -> Schema.key(field.column()))
                    .toList();
            if (!known.isEmpty() && keys.stream().noneMatch(known::contains)) {
                throw invalidData(
                        "Cannot unite the files: %s shares no column with the files before it. Check the URIs, rename and csv.header."
                                .formatted(file.name()));
            }
            known.addAll(keys);
        }
    }

    private Map<String, String> matchedRenames(DatasetRequest request, Schema schema) {
        Map<String, String> matched = new LinkedHashMap<>();
        Objects.requireNonNullElse(request.rename(), Map.<String, String>of()).forEach((from, to) -> {
            var column = schema.find(to);
            if (column.isPresent()) {
                matched.put(from.strip(), column.get().name());
            } else {
                warnings.add(
                        "rename " + from,
                        "rename: no file has a column '%s'. %s".formatted(from, Suggestions.hint(from, ownNames)));
            }
        });
        return matched;
    }
}
