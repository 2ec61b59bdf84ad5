package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;
import static dev.coppice.lib.table.ColumnType.UNSUPPORTED;

import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.expression.StringFunctions;
import java.util.List;
import java.util.stream.Collectors;

/** Compiles the steps that make categories and learn nothing: {@code bucketize} by bounds, {@code hash} and {@code cross}. */
final class BucketSteps {
    private final Graph g;
    private final FittedSteps fitted;
    private final Scope scope;
    private final String place;

    BucketSteps(Graph g, FittedSteps fitted, Scope scope, String place) {
        this.g = g;
        this.fitted = fitted;
        this.scope = scope;
        this.place = place;
    }

    /** How many of the bounds a double has reached. */
    static Expr bucket(Graph g, Expr number, List<Double> bounds) {
        if (bounds.isEmpty()) {
            return g.where(g.not(g.isMissing(number)), g.of(0));
        }
        Ranges ranges =
                Ranges.numbered(bounds.stream().mapToDouble(Double::doubleValue).toArray());
        return g.call(Op.RANGE_LOOKUP, INTEGER, List.of(g.canonical(number)), ranges);
    }

    void bucketize(Step.Bucketize step) {
        for (Scope.Entry entry : scope.match(step.columns(), type -> type == INTEGER || type == DOUBLE, place)) {
            Expr number = fitted.number(entry.name(), scope.use(entry.name(), place));
            put(entry.name(), bucket(g, number, step.bounds()), step.as());
        }
    }

    void hash(Step.Hash step) {
        for (Scope.Entry entry : scope.match(step.columns(), type -> type != UNSUPPORTED, place)) {
            put(
                    entry.name(),
                    Hashing.bucket(g, scope.use(entry.name(), place), step.buckets(), step.seed()),
                    step.as());
        }
    }

    void cross(Step.Cross step) {
        List<Scope.Entry> entries = scope.match(step.columns(), type -> type != UNSUPPORTED, place);
        if (entries.size() < 2) {
            throw new ExpressionException("it has only one column to cross. Name two or more.");
        }
        String name = step.name() == null
                ? entries.stream().map(Scope.Entry::name).collect(Collectors.joining("_x_"))
                : step.name();
        if (scope.has(name)) {
            throw new ExpressionException("there is a column named '" + name + "' already. Give another 'name'.");
        }
        Expr joined = Graph.balanced(
                entries.stream()
                        .map(entry -> part(scope.use(entry.name(), place)))
                        .toList(),
                (left, right) -> g.call(Op.CONCAT, STRING, g.call(Op.CONCAT, STRING, left, g.of("|")), right));
        scope.put(name, Graph.checkDepth(joined));
    }

    /** Escaped, so that different values never give one cross. */
    private Expr part(Expr value) {
        return value.type() == STRING
                ? StringFunctions.replace(g, StringFunctions.replace(g, value, "\\", "\\\\"), "|", "\\|")
                : Conversions.cast(g, value, STRING);
    }

    private void put(String name, Expr value, Step.Coding as) {
        scope.put(name, Graph.checkDepth(value));
        fitted.mark(value, as);
    }
}
