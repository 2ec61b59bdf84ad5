package dev.coppice.lib.pipeline.table;

import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.UNSUPPORTED;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A {@code union} step: the columns that its tables come to share, and the row-wise steps that give them to each. */
public final class UnionPlan {
    private final Step.Union step;
    private final List<Schema> tables;
    private final Schema output;

    /** {@code tables} are the columns that reach the step, and then those of each of its datasets. */
    public UnionPlan(Step.Union step, List<Schema> tables, String place) {
        this.step = step;
        this.tables = List.copyOf(tables);
        Map<String, Column> all = new LinkedHashMap<>();
        tables.forEach(table -> table.columns().forEach(column -> all.putIfAbsent(Schema.key(column.name()), column)));
        List<Column> wanted = Plan.compile(new Schema(List.copyOf(all.values())), List.of(), new Holdout.None())
                .match(step.columns(), place);
        output = ExpressionException.at(
                place,
                () -> new Schema(
                        wanted.stream().map(Column::name).map(this::united).toList()));
    }

    public Schema output() {
        return output;
    }

    /** What messages call a table. */
    public String label(int table) {
        return table == 0 ? "the rows before the step" : "'" + step.datasets().get(table - 1) + "'";
    }

    /** A table's integer columns that become doubles. */
    public List<String> widened(int table) {
        return tables.get(table).columns().stream()
                .filter(column -> output.find(column.name()).map(Column::type).orElse(column.type()) != column.type())
                .map(Column::name)
                .toList();
    }

    /** Steps after which a table has all the output's columns, with their spelling and their types. */
    public List<Step> alignment(int table) {
        Map<String, String> spellings = new LinkedHashMap<>();
        Map<String, String> absent = new LinkedHashMap<>();
        Map<String, ColumnType> types = new LinkedHashMap<>();
        for (Column column : output.columns()) {
            tables.get(table)
                    .find(column.name())
                    .ifPresentOrElse(
                            own -> spellings.put(own.name(), column.name()), () -> absent.put(column.name(), "NULL"));
            types.put(column.name(), column.type());
        }
        List<Step> steps = new ArrayList<>();
        if (!spellings.isEmpty()) {
            steps.add(new Step.Rename(spellings));
        }
        if (!absent.isEmpty()) {
            steps.add(new Step.Derive(absent));
        }
        steps.add(new Step.Cast(types));
        return steps;
    }

    private Column united(String name) {
        ColumnType type = null;
        int first = 0;
        for (int table = 0; table < tables.size(); table++) {
            Optional<ColumnType> own = tables.get(table).find(name).map(Column::type);
            if (own.isEmpty()) {
                if (!step.allowMissingColumns()) {
                    throw new ExpressionException(
                            "the column '%s' is not in %s. Leave it out of 'columns', or set 'allowMissingColumns' to true."
                                    .formatted(name, label(table)));
                }
            } else if (own.get() == UNSUPPORTED) {
                throw new ExpressionException("the type of '%s' in %s is not supported. Leave it out of 'columns'."
                        .formatted(name, label(table)));
            } else if (type == null) {
                type = own.get();
                first = table;
            } else if (type != own.get()) {
                if (!EnumSet.of(type, own.get()).equals(EnumSet.of(INTEGER, DOUBLE))) {
                    throw new ExpressionException(
                            "the column '%s' is %s in %s, but %s in %s. Cast it first, or register the dataset with 'types'."
                                    .formatted(
                                            name,
                                            Conversions.named(tables.get(first)
                                                    .require(name, "union")
                                                    .type()),
                                            label(first),
                                            Conversions.named(own.get()),
                                            label(table)));
                }
                type = DOUBLE;
            }
        }
        return new Column(name, requireNonNull(type));
    }
}
