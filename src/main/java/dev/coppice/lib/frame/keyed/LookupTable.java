package dev.coppice.lib.frame.keyed;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.table.ColumnType.INTEGER;

import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The table of a {@code lookup}, from the groups of {@link LookupStep#fit}. */
final class LookupTable extends TableBuilder {
    private record TimeFiles(TableFiles.File starts, TableFiles.File times) {}

    private final Step.Lookup step;
    private final List<Column> read;

    /** The number of columns that a row is found by: the keys, and any time. */
    private final int matched;

    private final @Nullable TimeFiles timeline;
    private GroupedRows.@Nullable Row last;
    private long kept;
    private long skipped;

    LookupTable(KeyedFit fit, TableFiles files, Step.Lookup step, List<Column> read) {
        super(fit, files);
        this.step = step;
        this.read = read;
        matched = fit.keys().size() + (step.asOf() == null ? 0 : 1);
        timeline = step.asOf() == null
                ? null
                : new TimeFiles(
                        files.open(TableFiles.Kind.COLUMN, INTEGER), files.open(TableFiles.Kind.COLUMN, INTEGER));
        if (timeline != null) {
            timeline.starts.add(0L);
        }
    }

    @Override
    List<Column> columns() {
        return read.subList(matched, read.size());
    }

    @Override
    @Nullable
    ColumnType time() {
        return timeline == null ? null : read.get(matched - 1).type();
    }

    @Override
    boolean accepts(GroupedRows.Row row) {
        for (int column = 0; column < matched; column++) {
            if (row.batch().columns().get(column).isMissing(row.index())) {
                skipped += row.whole(read.size());
                return false;
            }
        }
        return true;
    }

    /** Rows that agree in everything come as one group. A window over time gives those to events of the same moment. */
    @Override
    void add(GroupedRows.Row row) {
        if (timeline == null && (last != null || row.whole(read.size()) > 1)) {
            throw invalidData(
                    "Cannot look up '%s': several of its rows have %s. Keep one row for each key, with a 'distinct' or 'groupBy' step, or give the lookup a 'time'."
                            .formatted(step.dataset(), key(row)));
        }
        if (timeline != null) {
            if (last != null && last.whole(matched - 1) == row.whole(matched - 1)) {
                throw invalidData(
                        "Cannot look up '%s': several of its rows have %s, and they differ in '%s'. Keep one row for each key and time, or leave that out of 'columns'."
                                .formatted(step.dataset(), key(row), difference(last, row)));
            }
            timeline.times.add(row.whole(matched - 1));
        }
        for (int column = matched; column < read.size(); column++) {
            write(column - matched, row.value(column));
        }
        last = row;
        kept++;
    }

    @Override
    void endKey() {
        if (timeline != null) {
            timeline.starts.add((long) rows());
        } else if (last == null) {
            IntStream.range(0, columns().size()).forEach(column -> write(column, null));
        }
        last = null;
    }

    @Override
    void finish(KeyedTable table) {
        if (timeline != null) {
            timeline.starts.finish(table.timeline().starts());
            timeline.times.finish(table.timeline().times());
        }
    }

    @Override
    @Nullable
    String warning() {
        if (kept == 0) {
            return "The dataset '%s' has no row with a key, so its lookup finds nothing.".formatted(step.dataset());
        }
        return skipped == 0
                ? null
                : "%d row(s) of '%s' lack a key%s, so its lookup leaves them out."
                        .formatted(skipped, step.dataset(), timeline == null ? "" : " or a time");
    }

    private String key(GroupedRows.Row row) {
        return IntStream.range(0, matched)
                .mapToObj(i -> "%s = '%s'"
                        .formatted(read.get(i).name(), row.text(i, read.get(i).type())))
                .collect(Collectors.joining(" and "));
    }

    private String difference(GroupedRows.Row one, GroupedRows.Row other) {
        return read.get(IntStream.range(matched, read.size())
                        .filter(i -> !Objects.equals(one.value(i), other.value(i)))
                        .findFirst()
                        .orElseThrow())
                .name();
    }
}
