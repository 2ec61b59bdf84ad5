package dev.coppice.lib.pipeline.keyed;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static dev.coppice.lib.table.ColumnType.BOOLEAN;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;
import static dev.coppice.lib.table.ColumnType.TIMESTAMP;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Compiles {@code targetEncode}. Rows are grouped by their value and their fold, and counted.
 *
 * <p>A label of classes is a third grouped column. A label of numbers is added up in whole numbers, which no order of
 * the rows can change: the exact sums of its whole part and, if it is a double, of its fraction in units of
 * 2^-{@value #FRACTION_BITS}. A double's greatest size comes last.
 */
public final class TargetEncodeStep {
    public static final int FRACTION_BITS = 62;

    private final Graph g;
    private final KeyedSteps steps;
    private final KeyedSteps.Position at;
    private final Step.TargetEncode step;

    TargetEncodeStep(Graph g, KeyedSteps steps, KeyedSteps.Position at, Step.TargetEncode step) {
        this.g = g;
        this.steps = steps;
        this.at = at;
        this.step = step;
    }

    /** Refuses steps that leave the label to a job which has none. */
    public static void requireLabels(List<Step> steps) {
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i) instanceof Step.TargetEncode encode && encode.label() == null) {
                throw invalidRequest(
                        "Cannot fit %s: only a train job with one 'label' has a column for it to learn. Give the step a 'label'."
                                .formatted(StepCompiler.place(encode, i)));
            }
        }
    }

    /** Every column is encoded from the values before the step. */
    void apply(Map<String, KeyedTable> tables) {
        Map<String, Map<String, Expr>> outputs = new LinkedHashMap<>();
        if (tables.isEmpty()) {
            columns()
                    .forEach(name -> outputs.put(
                            name, Map.of("", await(name, List.of("")).getFirst())));
        }
        tables.forEach(
                (name, table) -> outputs.put(at.scope().entry(name, at.place()).name(), encoded(name, table)));
        outputs.forEach((name, byClass) -> {
            if (step.suffix() == null && byClass.size() == 1) {
                at.scope()
                        .put(name, Graph.checkDepth(byClass.values().iterator().next()));
                return;
            }
            if (step.suffix() == null) {
                at.scope().remove(name);
            }
            String stem = name + requireNonNullElse(step.suffix(), "");
            byClass.forEach((each, value) -> at.add(byClass.size() == 1 ? stem : stem + "." + each, value, "suffix"));
        });
    }

    private List<String> columns() {
        Predicate<String> isLabel =
                name -> step.label() != null && Schema.key(name).equals(Schema.key(step.label()));
        List<String> names = at
                .scope()
                .match(step.columns(), type -> type == STRING || type == INTEGER || type == BOOLEAN, at.place())
                .stream()
                .map(Scope.Entry::name)
                .filter(isLabel.negate())
                .toList();
        if (names.isEmpty() || step.columns().stream().anyMatch(isLabel)) {
            throw new ExpressionException(
                    "the label '%s' cannot be encoded by itself. Name other 'columns'.".formatted(step.label()));
        }
        return names;
    }

    private Map<String, Expr> encoded(String name, KeyedTable table) {
        List<Expr> values = table.stage() == KeyedTable.Stage.PENDING
                ? await(name, table.columns().stream().map(Column::name).toList())
                : steps.columns(
                        at,
                        table,
                        KeyedSteps.code(g, table, List.of(name), List.of(at.use(name))),
                        step.outOfFold(),
                        () -> g.not(g.isMissing(label())));
        Map<String, Expr> byClass = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            byClass.put(table.columns().get(i).name(), steps.output(values.get(i), step.outOfFold()));
        }
        return byClass;
    }

    /** What the column will become, for each of the outputs. */
    private List<Expr> await(String name, List<String> outputs) {
        Expr column = steps.input(at, name);
        Expr fold = steps.fold(at, step.outOfFold());
        // A train job names its own label once the request has been checked without it.
        if (step.label() != null) {
            Expr label = label();
            steps.await(rows -> new KeyedFit(
                    at.index(),
                    step,
                    name,
                    KeyedTable.Stage.TRAINING,
                    List.of(new Column(name, column.type())),
                    step.perClass() || label.type() == STRING
                            ? byClass(g.key(column), fold, label, rows)
                            : sums(g.key(column), fold, label, rows)));
        }
        return outputs.stream()
                .map(output -> steps.output(
                        steps.unfitted(at, name + "." + output, DOUBLE, List.of(column)), step.outOfFold()))
                .toList();
    }

    private Expr label() {
        String name = step.label();
        if (name == null) {
            throw KeyedSteps.mismatch();
        }
        Expr label = steps.input(at, name);
        if (label.type() == TIMESTAMP) {
            throw new ExpressionException(
                    "the label '%s' is a timestamp. Derive a number or a string from it.".formatted(name));
        }
        return g.canonical(label);
    }

    /** The other rows add only their classes, with a count of 0, so that every holdout gives the same columns. */
    private TableOperation.Aggregate byClass(Expr key, Expr fold, Expr label, Expr rows) {
        return KeyedFit.groups(
                List.of(g.where(rows, key), fold, label),
                List.of(KeyedFit.Folded.sum(g.choose(rows, g.of(1L), g.of(0L)))),
                g.and(at.kept(), g.not(g.isMissing(label))));
    }

    private TableOperation.Aggregate sums(Expr key, Expr fold, Expr label, Expr rows) {
        Expr whole = Conversions.cast(g, label, INTEGER);
        List<KeyedFit.Folded> folded = new ArrayList<>(List.of(KeyedFit.Folded.sum(g.of(1L))));
        folded.addAll(KeyedFit.Folded.exactSum(g, whole));
        if (label.type() == DOUBLE) {
            Expr fraction = g.call(Op.SUBTRACT, DOUBLE, label, Conversions.cast(g, whole, DOUBLE));
            Expr units = g.math(Op.MULTIPLY, fraction, Math.scalb(1.0, FRACTION_BITS));
            folded.addAll(KeyedFit.Folded.exactSum(g, Conversions.cast(g, units, INTEGER)));
            folded.add(new KeyedFit.Folded(TableOperation.Fold.MAX, g.call(Op.ABS, DOUBLE, label)));
        }
        return KeyedFit.groups(List.of(key, fold), folded, g.and(g.and(at.kept(), rows), g.not(g.isMissing(label))));
    }
}
