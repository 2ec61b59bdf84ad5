package dev.coppice.messages.predictionlog;

import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.scoring.ScoreColumns;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The columns that a log has beside the inputs, and how those of different versions unite. A stored format. */
public final class LogColumns {
    public static final Column TIME = new Column("_time", ColumnType.TIMESTAMP);
    public static final Column ID = new Column("_id", ColumnType.STRING);
    public static final Column VERSION = new Column("_version", ColumnType.INTEGER);
    public static final Column ROLE = new Column("_role", ColumnType.STRING);
    public static final Column MOVE = new Column("_move", ColumnType.INTEGER);

    /** The same for rows that were routed together: those of one request, or of one routing key. */
    public static final Column GROUP = new Column("_group", ColumnType.INTEGER);

    public static final Column CLASS = new Column("_class", ColumnType.STRING);

    /** The first columns of every file of rows. The label comes next. */
    public static final List<Column> LEADING = List.of(TIME, ID, VERSION, ROLE, MOVE, GROUP);

    /** The role of a row that was explained. It was not a prediction, so no metric counts it. */
    public static final String EXPLAINED = "explain";

    private static final Pattern OWN =
            Pattern.compile("_(time|id|version|role|move|group|class|prediction(_.*)?|feature_.*)", Pattern.DOTALL);

    private static final List<ColumnType> NUMBERS = List.of(ColumnType.BOOLEAN, ColumnType.INTEGER, ColumnType.DOUBLE);

    private LogColumns() {}

    /** The columns of a {@code score} job, each after an underscore. */
    public static List<Column> predictions(Model model) {
        return ScoreColumns.predictions(model).stream()
                .map(column -> new Column("_" + column.name(), column.type()))
                .toList();
    }

    /** An input keeps its name, unless that is the label's or one of the log's own. */
    public static Column input(Column input, String label) {
        String key = Schema.key(input.name());
        return OWN.matcher(key).matches() || key.equals(Schema.key(label))
                ? new Column("_input_" + input.name(), input.type())
                : input;
    }

    /** A feature that a caller sent as a tensor, past the steps. */
    public static Column feature(String name) {
        return new Column("_feature_" + name, ColumnType.DOUBLE);
    }

    /** The columns of a file of labels. Its time is when they were received. */
    public static Schema labels(Column label) {
        return new Schema(List.of(TIME, ID, label));
    }

    /** Every column once, in the order of their first appearance, with a type that holds all of its values. */
    public static Schema unite(Stream<Schema> schemas) {
        Map<String, Column> columns = new LinkedHashMap<>();
        schemas.flatMap(schema -> schema.columns().stream())
                .forEach(column -> columns.merge(
                        Schema.key(column.name()),
                        column,
                        (first, next) -> new Column(first.name(), wider(first.type(), next.type()))));
        return new Schema(List.copyOf(columns.values()));
    }

    private static ColumnType wider(ColumnType one, ColumnType other) {
        if (one == other) {
            return one;
        }
        return NUMBERS.contains(one) && NUMBERS.contains(other)
                ? NUMBERS.get(Math.max(NUMBERS.indexOf(one), NUMBERS.indexOf(other)))
                : ColumnType.STRING;
    }
}
