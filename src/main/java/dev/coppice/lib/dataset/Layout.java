package dev.coppice.lib.dataset;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.TextFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a file in its own order and, for text, its dialect.
 *
 * @param overrides fields of text that a job reads by a model's rules, in place of the dataset's or under a new name
 * @param width how many top-level columns the file has; null if they are just {@code columns}
 * @param logged columns that the file need not hold, since a Delta log gives their value or has added them later
 */
public record Layout(
        List<FileColumn> columns,
        @Nullable Dialect dialect,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<TextColumn> overrides,
        @Nullable Integer width,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> logged) {
    public Layout {
        overrides = Objects.requireNonNullElse(overrides, List.of());
        logged = Objects.requireNonNullElse(logged, List.of());
    }

    public Layout(List<FileColumn> columns, @Nullable Dialect dialect, List<TextColumn> overrides) {
        this(columns, dialect, overrides, null, List.of());
    }

    public Layout(List<FileColumn> columns, @Nullable Dialect dialect) {
        this(columns, dialect, List.of());
    }

    /** Where the column at this index lies in the file. */
    public FieldPath path(int index) {
        FileColumn column = columns.get(index);
        return column.path() != null ? column.path() : FieldPath.ROOT.child(column.name(), index);
    }

    /** Whether the file, or its table's log, says what one of the dataset's columns holds. */
    public boolean provides(String column) {
        return indexOf(column) >= 0 || logged.stream().map(Schema::key).anyMatch(Schema.key(column)::equals);
    }

    /** Whether a reader that knows only names would find the column at this index, and no other. */
    boolean isFoundByName(int index) {
        String name = columns.get(index).name();
        return path(index).names().size() == 1
                && (width == null
                        || columns.stream()
                                        .filter(each -> each.name().equals(name))
                                        .count()
                                == 1);
    }

    /** The position in this layout of one of the dataset's columns, or -1. */
    public int indexOf(String column) {
        String key = Schema.key(column);
        for (int i = 0; i < columns.size(); i++) {
            if (Schema.key(columns.get(i).column()).equals(key)) {
                return i;
            }
        }
        return -1;
    }

    /** How a text file gives one of the dataset's columns; empty if it lacks it. */
    public Optional<TextColumn> textColumn(String column) {
        return overrides.stream()
                .filter(each -> Schema.key(each.column()).equals(Schema.key(column)))
                .findFirst()
                .or(() -> Optional.of(indexOf(column))
                        .filter(field -> field >= 0)
                        .map(field -> new TextColumn(column, field, textFormat(field))));
    }

    /** The format that registration gave a field of a text file. */
    public TextFormat textFormat(int field) {
        Dialect text = Objects.requireNonNull(dialect);
        FileColumn source = columns.get(field);
        return new TextFormat(
                source.type(),
                text.nullValues(),
                FileColumn.DECIMAL_COMMA.equals(source.form()),
                text.thousands(),
                source.type() == ColumnType.TIMESTAMP ? source.form() : null,
                source.declared(),
                text.has(Dialect.Trait.VERBATIM));
    }
}
