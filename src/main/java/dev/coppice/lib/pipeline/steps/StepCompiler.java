package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static dev.coppice.lib.table.ColumnType.BOOLEAN;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;
import static dev.coppice.lib.table.ColumnType.TIMESTAMP;
import static dev.coppice.lib.table.ColumnType.UNSUPPORTED;

import dev.coppice.lib.pipeline.expression.Binder;
import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.ExpressionParser;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.keyed.KeyedSteps;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Applies steps to a scope. No primitive can fail on a row, so the steps that choose rows need not run where they
 * stand: they become one condition.
 */
public final class StepCompiler {

    private final Graph g;
    private final List<Expr> conditions = new ArrayList<>();
    private Scope scope;
    private final FittedSteps fitted;
    private final KeyedSteps keyed;
    private final StepFilters filters;
    private int samples;

    /** {@code first} is the first step's place in the request. */
    public StepCompiler(Graph g, Scope input, List<Step> steps, int first) {
        this(g, input, steps, first, null);
    }

    /** {@code training} is true for the rows that steps give values out of fold, and null if there are none. */
    public StepCompiler(Graph g, Scope input, List<Step> steps, int first, @Nullable Expr training) {
        this.g = g;
        fitted = new FittedSteps(g);
        keyed = new KeyedSteps(g, training);
        scope = input;
        filters = new StepFilters(g);
        for (int i = 0; i < steps.size(); i++) {
            int before = conditions.size();
            apply(steps.get(i), i, place(steps.get(i), first + i));
            if (conditions.size() > before) {
                filters.add(
                        first + i, steps.get(i), Graph.balanced(conditions.subList(before, conditions.size()), g::and));
            }
        }
    }

    public Scope scope() {
        return scope;
    }

    public Expr kept() {
        return conditions.isEmpty() ? g.of(true) : Graph.balanced(conditions, g::and);
    }

    public StepFilters filters() {
        return filters;
    }

    public FittedSteps fitted() {
        return fitted;
    }

    public KeyedSteps keyed() {
        return keyed;
    }

    public static String place(Step step, int index) {
        return "steps[" + index + "]." + StepFormats.key(step);
    }

    private void apply(Step step, int index, String place) {
        ExpressionException.at(place, () -> {
            change(step, index, place);
            if (scope.names().isEmpty()) {
                throw new ExpressionException("it leaves no column. Keep at least one.");
            }
            return scope;
        });
    }

    private void change(Step step, int index, String place) {
        switch (step) {
            case Step.Derive derive -> Derivation.apply(g, scope, derive, place);
            case Step.Select select -> {
                List<Scope.Entry> selected = scope.match(select.columns(), _ -> true, place);
                scope = new Scope();
                selected.forEach(entry -> scope.put(entry.name(), entry.value()));
            }
            case Step.Drop drop ->
                scope.match(drop.columns(), _ -> true, place).forEach(entry -> scope.remove(entry.name()));
            case Step.Rename rename -> rename(rename, place);
            case Step.Cast cast ->
                cast.types().forEach((pattern, type) -> {
                    for (Scope.Entry entry : usable(List.of(pattern), StepCompiler::isSupported, place)) {
                        replace(
                                entry,
                                ExpressionException.at(
                                        place + "." + entry.name(), () -> Conversions.cast(g, entry.value(), type)));
                    }
                });
            case Step.Apply apply -> applyToEach(apply, place);
            case Step.Keyed unfitted -> keyed.apply(scope, unfitted, Map.of(), index, kept(), place);
            case Step.Fitted(Step.Keyed how, Map<String, Statistic> tables) ->
                keyed.apply(scope, how, tables, index, kept(), place);
            case Step.Fittable fittable -> fitted.await(scope, fittable, index, kept(), place);
            case Step.Fitted done -> fitted.apply(scope, done, place);
            case Step.WholeTable _ ->
                throw invalidRequest(
                        "Cannot use %s here: it needs the whole table, which a prediction does not have. Run it first, in a transform job."
                                .formatted(place));
            case Step.Bucketize buckets -> new BucketSteps(g, fitted, scope, place).bucketize(buckets);
            case Step.Hash hash -> new BucketSteps(g, fitted, scope, place).hash(hash);
            case Step.Cross cross -> new BucketSteps(g, fitted, scope, place).cross(cross);
            case Step.FillMissing fill -> fill(fill, place);
            case Step.Clip clip -> clip(clip, place);
            case Step.Filter filter ->
                conditions.add(Binder.condition(
                        g, filter.expression(), name -> scope.use(name, place), filter.timeZones(), place));
            case Step.Sample sample -> {
                if (!(sample.fraction() > 0 && sample.fraction() <= 1)) {
                    throw new ExpressionException(
                            "the fraction is " + Cells.text(sample.fraction()) + ". Give one above 0 and at most 1.");
                }
                conditions.add(Hashing.rows(g, sample.fraction(), sample.seed(), ++samples));
            }
            case Step.DropMissing drop ->
                usable(drop.columns(), StepCompiler::isSupported, place)
                        .forEach(entry -> conditions.add(g.not(g.isMissing(entry.value()))));
        }
    }

    /** Every column's expression sees the others as they were before the step. */
    private void applyToEach(Step.Apply apply, String place) {
        var parsed = ExpressionParser.parse(apply.expression());
        List<Scope.Entry> entries = usable(apply.columns(), StepCompiler::isSupported, place);
        List<Expr> values = entries.stream()
                .map(entry -> Binder.value(
                        g,
                        parsed,
                        name -> name.equals("_") ? entry.value() : scope.use(name, place),
                        apply.timeZones(),
                        place + "." + entry.name()))
                .toList();
        IntStream.range(0, entries.size()).forEach(i -> replace(entries.get(i), values.get(i)));
    }

    private void rename(Step.Rename rename, String place) {
        Map<String, String> names = new HashMap<>();
        rename.names().forEach((from, to) -> names.put(scope.entry(from, place).name(), to));
        Scope renamed = new Scope();
        for (Scope.Entry entry : scope.entries()) {
            String name = names.getOrDefault(entry.name(), entry.name());
            if (renamed.has(name)) {
                throw new ExpressionException("two columns would be named '" + name + "'. Drop one first.");
            }
            renamed.put(name, entry.value());
        }
        scope = renamed;
    }

    private void fill(Step.FillMissing fill, String place) {
        for (Scope.Entry entry : usable(fill.columns(), type -> fits(fill.value(), type), place)) {
            List<Expr> both = Conversions.unify(g, List.of(entry.value(), constant(fill.value(), entry)), "it");
            replace(entry, g.coalesce(both.get(0), both.get(1)));
        }
    }

    private void clip(Step.Clip clip, String place) {
        Object min = clip.min();
        Object max = clip.max();
        if (min == null && max == null) {
            throw new ExpressionException("it has no bound. Give 'min', 'max' or both.");
        }
        Predicate<ColumnType> suits = type -> type != STRING && type != BOOLEAN && fits(min, type) && fits(max, type);
        for (Scope.Entry entry : usable(clip.columns(), suits, place)) {
            if (entry.value().type() == STRING || entry.value().type() == BOOLEAN) {
                throw new ExpressionException("'%s' is %s, which cannot be clipped. Cast it first."
                        .formatted(entry.name(), Conversions.named(entry.value().type())));
            }
            Expr low = min == null ? g.untypedNull() : constant(min, entry);
            Expr high = max == null ? g.untypedNull() : constant(max, entry);
            List<Expr> all = Conversions.unify(g, List.of(entry.value(), low, high), "it");
            if (g.less(all.get(2), all.get(1)).equals(g.of(true))) {
                throw new ExpressionException("'min' is above 'max'. Swap them.");
            }
            Expr value = all.get(0);
            Expr capped = max == null ? value : g.choose(g.less(all.get(2), value), all.get(2), value);
            replace(entry, min == null ? capped : g.choose(g.less(value, all.get(1)), all.get(1), capped));
        }
    }

    private List<Scope.Entry> usable(List<String> patterns, Predicate<ColumnType> suits, String place) {
        List<Scope.Entry> entries = scope.match(patterns, suits, place);
        entries.forEach(entry -> scope.use(entry.name(), place));
        return entries;
    }

    private static boolean isSupported(ColumnType type) {
        return type != UNSUPPORTED;
    }

    private void replace(Scope.Entry entry, Expr value) {
        scope.put(entry.name(), Graph.checkDepth(value));
    }

    private boolean fits(@Nullable Object value, ColumnType type) {
        return value == null || !constant(value, type).isNull();
    }

    private Expr constant(Object value, Scope.Entry column) {
        Expr constant = constant(value, column.value().type());
        if (constant.isNull()) {
            throw new ExpressionException("'%s' is %s, and cannot hold '%s'. Give a value of its type."
                    .formatted(column.name(), Conversions.named(column.value().type()), value));
        }
        return constant;
    }

    /** A step's value for a column of this type, or missing if it does not fit. A fraction widens an integer. */
    private Expr constant(Object value, ColumnType type) {
        Expr given = switch (value) {
            case Boolean truth -> g.of(truth.booleanValue());
            case Long whole -> g.of(whole.longValue());
            case Number number -> g.of(number.doubleValue());
            default -> g.of(value.toString());
        };
        if (type == UNSUPPORTED || (type == TIMESTAMP && given.type() != STRING)) {
            return g.untypedNull();
        }
        if (type == BOOLEAN) {
            return Conversions.cast(g, Conversions.cast(g, given, STRING), BOOLEAN);
        }
        Expr cast = Conversions.cast(g, given, type);
        if (type == INTEGER) {
            Expr number = Conversions.cast(g, given, DOUBLE);
            return g.equal(Conversions.cast(g, cast, DOUBLE), number).equals(g.of(true)) ? cast : number;
        }
        return cast;
    }
}
