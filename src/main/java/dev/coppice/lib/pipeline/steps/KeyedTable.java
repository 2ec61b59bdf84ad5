package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.table.ColumnType.INTEGER;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Timeline;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a {@link Step.Keyed} step: a table with a row for each code of its key. An as-of lookup has a run of rows
 * for each code instead. This is a stored format, and the values themselves are entries of an archive.
 *
 * @param name what the names of its columns' entries start with
 * @param keys the vocabulary of each key column
 * @param combinations for each key column but the first, the vocabulary of its code {@link #combined} with the code of
 *     those before it. The last one gives the code of the whole key
 * @param time the type of an as-of lookup's times
 * @param fittedOn some of the {@code Snapshot.fileMarks} of the rows that it was fitted on
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record KeyedTable(
        String name,
        Stage stage,
        List<Statistic.Codes> keys,
        List<Statistic.Codes> combinations,
        int rows,
        List<Column> columns,
        @Nullable ColumnType time,
        List<Long> fittedOn)
        implements Statistic {
    /** More than any code of a vocabulary. */
    public static final long CODES = 1L << 24;

    public enum Stage {
        /** A table that is still to be read or fitted, of which only the columns are known. */
        @JsonProperty("pending")
        PENDING,
        /** The first pass of {@code groupStats}: the least and the greatest value of each group. */
        @JsonProperty("ranges")
        RANGES,
        /** In the job that fitted it, a table whose training rows are given values {@link #outOfFold}. */
        @JsonProperty("training")
        TRAINING,
        @JsonProperty("serving")
        SERVING
    }

    public KeyedTable {
        requireNonNull(name, "name");
        requireNonNull(stage, "stage");
        keys = List.copyOf(keys);
        combinations = List.copyOf(requireNonNullElse(combinations, List.of()));
        columns = List.copyOf(columns);
        fittedOn = List.copyOf(requireNonNullElse(fittedOn, List.of()));
        if (combinations.size() != keys.size() - 1) {
            throw new IllegalArgumentException(
                    "A table with " + keys.size() + " keys and " + combinations.size() + " combinations");
        }
    }

    public static long combined(long before, long code) {
        return before * CODES + code;
    }

    public TableColumn.Id column(int index) {
        return new TableColumn.Id(name + "-" + index, columns.get(index).type(), rows);
    }

    /** For each code, the column's value without each of the folds, and then with them all. It is never shipped. */
    public TableColumn.Id outOfFold(int index, int folds) {
        return new TableColumn.Id(
                name + "-" + index + "-folds", columns.get(index).type(), rows * (folds + 1));
    }

    public Timeline.Id timeline() {
        int codes = (combinations.isEmpty() ? keys : combinations).getLast().size() + Vocabulary.FIRST;
        return new Timeline.Id(
                new TableColumn.Id(name + "-starts", INTEGER, codes + 1),
                new TableColumn.Id(name + "-times", INTEGER, rows));
    }

    @Override
    public Stream<String> entries() {
        return Stream.of(
                        Stream.concat(keys.stream(), combinations.stream()).map(Statistic.Codes::vocabulary),
                        IntStream.range(0, columns.size())
                                .mapToObj(index -> column(index).name()),
                        time == null
                                ? Stream.<String>empty()
                                : Stream.of(
                                        timeline().starts().name(),
                                        timeline().times().name()))
                .flatMap(names -> names);
    }

    @Override
    public KeyedTable forServing() {
        return stage == Stage.TRAINING ? at(Stage.SERVING) : this;
    }

    public KeyedTable at(Stage other) {
        return new KeyedTable(name, other, keys, combinations, rows, columns, time, fittedOn);
    }
}
