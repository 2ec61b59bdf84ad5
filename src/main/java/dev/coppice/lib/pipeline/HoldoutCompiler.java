package dev.coppice.lib.pipeline;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.pipeline.expression.Binder;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.steps.FittedSteps;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Compiles a {@link Holdout} to conditions on a plan's rows. */
final class HoldoutCompiler {
    private final Graph g;
    private final Schema input;
    private final Set<String> named = new LinkedHashSet<>();

    HoldoutCompiler(Graph g, Schema input) {
        this.g = g;
        this.input = input;
    }

    /** The columns that the holdouts so far have named, but for a label. */
    Set<String> columns() {
        return named;
    }

    /** True for the rows that the holdout does not drop. */
    Expr usable(Holdout holdout, Scope columns) {
        return switch (holdout) {
            case Holdout.Period(String column, Holdout.Range range) ->
                orFalse(g.less(time(columns, column), g.of(range.to())));
            case Holdout.Only(Holdout other, List<Step> steps) -> {
                StepCompiler job = new StepCompiler(g, Scope.of(g, input), steps, 0);
                yield g.and(job.kept(), heldOut(other, job.scope(), 0));
            }
            default -> g.of(true);
        };
    }

    /** Never missing. */
    Expr heldOut(Holdout holdout, Scope columns, int fileShift) {
        return switch (holdout) {
            case Holdout.None _, Holdout.Only _ -> g.of(false);
            case Holdout.All _ -> g.of(true);
            case Holdout.Both both ->
                g.and(
                        heldOut(both.own(), columns, fileShift),
                        heldOut(
                                both.other(),
                                new StepCompiler(g, Scope.of(g, input), both.otherSteps(), 0).scope(),
                                both.fileShift()));
            case Holdout.Where where ->
                orFalse(Binder.condition(
                        g, where.expression(), name -> column(columns, name, "validation.where"), "validation.where"));
            case Holdout.Fraction(double fraction, long seed, String groupBy) -> {
                if (!(fraction >= 0 && fraction <= 1)) {
                    throw invalidRequest("Cannot hold out %s of the rows. Give a validation.fraction from 0 to 1."
                            .formatted(Cells.text(fraction)));
                }
                yield groupBy == null
                        ? Hashing.heldOutRows(g, fraction, seed, fileShift)
                        : Hashing.groups(g, column(columns, groupBy, "validation.groupBy"), fraction, seed);
            }
            case Holdout.Hashed hashed -> hashed(hashed, columns, fileShift);
            case Holdout.Period(String column, Holdout.Range range) ->
                within(time(columns, column), g.of(range.from()), g.of(range.to()));
        };
    }

    private Expr hashed(Holdout.Hashed holdout, Scope columns, int fileShift) {
        Expr hash = holdout.groupBy() == null
                ? Hashing.splitRow(g, holdout.seed(), fileShift)
                : Hashing.splitGroup(g, column(columns, holdout.groupBy(), "validation.groupBy"), holdout.seed());
        List<Holdout.Range> ranges = new ArrayList<>(holdout.byClass().values());
        ranges.add(holdout.range());
        Expr place = g.of(ranges.size() - 1L);
        if (holdout.label() != null) {
            Expr label = columns.use(holdout.label(), "label");
            List<Object> classes =
                    Encoding.keys(List.copyOf(holdout.byClass().keySet()), label.type(), holdout.label());
            place = g.coalesce(g.lookUp(label, classes), place);
        }
        return within(hash, select(place, 0, ranges, Holdout.Range::from), select(place, 0, ranges, Holdout.Range::to));
    }

    /** One end of the range at a place, by a binary search. The first of the ranges has the place {@code first}. */
    private Expr select(Expr place, long first, List<Holdout.Range> ranges, ToLongFunction<Holdout.Range> end) {
        int half = ranges.size() / 2;
        return half == 0
                ? g.of(end.applyAsLong(ranges.getFirst()))
                : g.choose(
                        g.less(place, g.of(first + half)),
                        select(place, first, ranges.subList(0, half), end),
                        select(place, first + half, ranges.subList(half, ranges.size()), end));
    }

    private Expr within(Expr value, Expr from, Expr to) {
        return orFalse(g.and(g.not(g.less(value, from)), g.less(value, to)));
    }

    private Expr orFalse(Expr condition) {
        return g.coalesce(condition, g.of(false));
    }

    private Expr time(Scope columns, String name) {
        Expr time = column(columns, name, "validation.timeColumn");
        if (time.type() != ColumnType.TIMESTAMP && time.type() != ColumnType.INTEGER) {
            throw invalidRequest(
                    "Cannot use '%s' as 'validation.timeColumn': its type is %s. Derive a timestamp or an integer from it."
                            .formatted(name, time.type()));
        }
        return Hashing.bits(g, time);
    }

    private Expr column(Scope columns, String name, String place) {
        if (FittedSteps.awaitsFitting(columns.use(name, place))) {
            throw invalidRequest(
                    "Cannot use '%s' in %s: it comes from a fitted step, which must know the training rows first. Derive a copy of it before that step."
                            .formatted(name, place));
        }
        named.add(columns.entry(name, place).name());
        return columns.use(name, place);
    }
}
