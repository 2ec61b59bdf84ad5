package dev.coppice.lib.frame.keyed;

import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives keys their codes as they come in sorted order, and writes the vocabularies of a {@link KeyedTable}. */
final class KeyCodes {
    private final List<TableFiles.File> columns;
    private final List<TableFiles.File> combinations = new ArrayList<>();

    /** Of the columns after the first, whose values do not come in order. */
    private final List<Vocabulary> later = new ArrayList<>();

    private final @Nullable Object[] last;

    /** The code of the last key, up to each of its columns. */
    private final long[] codes;

    private boolean started;

    KeyCodes(List<Column> keys, TableFiles files, GroupedRows groups) {
        columns = keys.stream()
                .map(key -> files.open(TableFiles.Kind.VOCABULARY, key.type()))
                .toList();
        for (int i = 1; i < keys.size(); i++) {
            TableFiles.File column = columns.get(i);
            groups.forEach(List.of(i), row -> Optional.ofNullable(row.value(0)).ifPresent(column::add));
            later.add(files.search(column));
            combinations.add(files.open(TableFiles.Kind.VOCABULARY, ColumnType.INTEGER));
        }
        last = new Object[keys.size()];
        codes = new long[keys.size()];
    }

    /** The code of the row's key, which is not below that of any earlier row. */
    long add(GroupedRows.Row row) {
        boolean changed = !started;
        started = true;
        for (int i = 0; i < last.length; i++) {
            Object value = row.value(i);
            changed |= !Objects.equals(value, last[i]);
            last[i] = value;
            if (changed && i > 0) {
                codes[i] = append(
                        combinations.get(i - 1), KeyedTable.combined(codes[i - 1], code(later.get(i - 1), value)));
            } else if (changed) {
                codes[0] = value == null ? Vocabulary.MISSING : append(columns.getFirst(), value);
            }
        }
        return codes[codes.length - 1];
    }

    private static long append(TableFiles.File vocabulary, Object value) {
        vocabulary.add(value);
        return vocabulary.rows() - 1L + Vocabulary.FIRST;
    }

    private static long code(Vocabulary vocabulary, @Nullable Object value) {
        return switch (value) {
            case null -> Vocabulary.MISSING;
            case String text -> vocabulary.code(text);
            case Double number -> vocabulary.code(Double.doubleToRawLongBits(number));
            default -> vocabulary.code((Long) value);
        };
    }

    /** One more than the greatest code. */
    int end() {
        return (combinations.isEmpty() ? columns : combinations).getLast().rows() + Vocabulary.FIRST;
    }

    List<Statistic.Codes> keys() {
        return columns.stream().map(TableFiles.File::codes).toList();
    }

    List<Statistic.Codes> combinations() {
        return combinations.stream().map(TableFiles.File::codes).toList();
    }
}
