package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;

import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Compiles the fitted steps of one plan, and remembers those that still wait for their statistics. */
public final class FittedSteps {
    private final Graph g;
    private final List<Fit> waiting = new ArrayList<>();
    private final Set<Expr> outputs = new HashSet<>();
    private final Set<Expr> categories = new HashSet<>();

    FittedSteps(Graph g) {
        this.g = g;
    }

    /** Gives the step's columns their types, so that later steps can be checked. {@code kept} are the rows that reach it. */
    void await(Scope scope, Step.Fittable step, int index, Expr kept, String place) {
        boolean coded = step instanceof Step.Categorify;
        Predicate<ColumnType> suits =
                type -> coded ? type != ColumnType.UNSUPPORTED : type == INTEGER || type == DOUBLE;
        for (Scope.Entry entry : scope.match(step.columns(), suits, place)) {
            Expr column = scope.use(entry.name(), place);
            Expr value = coded ? g.key(column) : g.canonical(number(entry.name(), column));
            waiting.add(new Fit(index, step, entry.name(), column.type(), value, kept));
            put(
                    scope,
                    step,
                    entry.name(),
                    g.stateful(Op.UNFITTED, coded || step instanceof Step.Quantiles ? INTEGER : DOUBLE, value, index));
        }
    }

    void apply(Scope scope, Step.Fitted step, String place) {
        step.columns().forEach((name, statistic) -> {
            Expr column = scope.use(name, place);
            Expr value = switch (statistic) {
                case Statistic.Scale(double mean, double deviation) ->
                    g.math(Op.DIVIDE, g.math(Op.SUBTRACT, number(name, column), mean), deviation > 0 ? deviation : 1);
                case Statistic.Fill(double fill, long rows) ->
                    g.coalesce(number(name, column), rows == 0 ? g.missing(DOUBLE) : g.of(fill));
                case Statistic.Bounds(List<Double> bounds) -> BucketSteps.bucket(g, number(name, column), bounds);
                case Statistic.Codes codes -> code(g, name, column, codes);
                case KeyedTable _ -> throw new IllegalArgumentException("KeyedSteps compiles " + place);
            };
            put(scope, step.step(), scope.entry(name, place).name(), value);
        });
    }

    private void put(Scope scope, Step.Fittable step, String name, Expr value) {
        scope.put(name, Graph.checkDepth(value));
        outputs.add(value);
        if (step instanceof Step.Categorify categorify) {
            mark(value, categorify.as());
        } else if (step instanceof Step.Quantiles quantiles) {
            mark(value, quantiles.as());
        }
    }

    /** Notes what a model is to take a step's output for. */
    void mark(Expr value, Step.Coding as) {
        if (as == Step.Coding.CATEGORY) {
            categories.add(value);
        }
    }

    Expr number(String name, Expr column) {
        if (!Conversions.isNumber(column.type())) {
            throw new ExpressionException(
                    "'%s' is %s, not a number. Cast it first.".formatted(name, Conversions.named(column.type())));
        }
        return Conversions.cast(g, column, DOUBLE);
    }

    /** A column's codes. Other data may have inferred another type for the same values. */
    public static Expr code(Graph g, String name, Expr column, Statistic.Codes codes) {
        ColumnType from = column.type();
        ColumnType to = codes.type();
        boolean narrows = from == DOUBLE && to == INTEGER;
        if (from != to && !narrows && !(from == INTEGER && (to == DOUBLE || to == STRING))) {
            throw new ExpressionException(
                    "'%s' is %s here, but was %s when the step was fitted. Set its type in the dataset's 'types'."
                            .formatted(name, Conversions.named(from), Conversions.named(to)));
        }
        Expr cast = Conversions.cast(g, column, to);
        Expr code = g.stateful(Op.CODE, INTEGER, g.key(cast), codes);
        return narrows
                ? g.choose(
                        g.or(g.isMissing(column), g.equal(Conversions.cast(g, cast, DOUBLE), column)),
                        code,
                        g.of(Vocabulary.OTHER))
                : code;
    }

    /** The fits of the steps whose columns and rows depend on no step that waits, narrowed to {@code rows}. */
    public List<Fit> ready(Expr rows) {
        Set<Integer> blocked = waiting.stream()
                .filter(fit -> awaitsFitting(fit.value()) || awaitsFitting(fit.condition()))
                .map(Fit::step)
                .collect(Collectors.toSet());
        return waiting.stream()
                .filter(fit -> !blocked.contains(fit.step()))
                .map(fit -> new Fit(
                        fit.step(), fit.how(), fit.column(), fit.type(), fit.value(), g.and(fit.condition(), rows)))
                .toList();
    }

    public static boolean awaitsFitting(Expr value) {
        return Program.of(List.of(value)).nodes().stream().anyMatch(node -> node.op() == Op.UNFITTED);
    }

    public boolean touches(Expr value) {
        return Program.of(List.of(value)).nodes().stream().anyMatch(outputs::contains);
    }

    public boolean isCategory(Expr value) {
        return categories.contains(value);
    }
}
