package dev.coppice.lib.pipeline.keyed;

import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.TIMESTAMP;
import static dev.coppice.lib.table.ColumnType.UNSUPPORTED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.steps.AsOf;
import dev.coppice.lib.pipeline.steps.Durations;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.pipeline.vocabulary.Timeline;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles {@code lookup}. A job first gives it the types of its dataset, and then reads that dataset into its table. */
public final class LookupStep {
    private LookupStep() {}

    /** The datasets that some steps are still to read. */
    public static List<String> datasets(@Nullable List<Step> steps) {
        return requireNonNullElse(steps, List.<Step>of()).stream()
                .flatMap(step -> step instanceof Step.Lookup lookup ? Stream.of(lookup.dataset()) : Stream.empty())
                .distinct()
                .toList();
    }

    /** The steps, with each lookup that has no table checked against its dataset's columns and left {@link #unread}. */
    public static List<Step> bind(List<Step> steps, Function<String, Schema> datasets) {
        List<Step> bound = new ArrayList<>();
        for (Step step : steps) {
            String place = StepCompiler.place(step, bound.size());
            bound.add(
                    step instanceof Step.Lookup lookup
                            ? ExpressionException.at(
                                    place,
                                    () -> new Step.Fitted(
                                            lookup,
                                            Map.of(
                                                    lookup.dataset(),
                                                    table(lookup, datasets.apply(lookup.dataset()), place))))
                            : step);
        }
        return List.copyOf(bound);
    }

    /** The step's lookup, if its dataset is still to be read. */
    public static Optional<Step.Lookup> unread(Step step) {
        return step instanceof Step.Fitted(Step.Lookup lookup, Map<String, Statistic> state)
                        && state.get(lookup.dataset()) instanceof KeyedTable table
                        && table.stage() == KeyedTable.Stage.PENDING
                ? Optional.of(lookup)
                : Optional.empty();
    }

    /** What a lookup reads of its dataset: its keys, any time, and the columns that it takes. */
    public static List<Column> read(Step.Lookup step, Schema dataset, String place) {
        String there = "the dataset '" + step.dataset() + "' of " + place;
        Scope scope = Scope.of(new Graph(), dataset);
        List<String> names = new ArrayList<>(step.on().values());
        Set<String> keys = names.stream().map(Schema::key).collect(Collectors.toSet());
        AsOf asOf = step.asOf();
        if (asOf != null) {
            names.add(asOf.there());
            // The time of the row that was found tells its age, but is taken only by name.
            if (step.columns().stream().noneMatch(name -> Schema.key(name).equals(Schema.key(asOf.there())))) {
                keys.add(Schema.key(asOf.there()));
            }
        }
        List<String> taken = scope.match(step.columns(), type -> type != UNSUPPORTED, there).stream()
                .map(Scope.Entry::name)
                .filter(name -> !keys.contains(Schema.key(name)))
                .toList();
        if (taken.isEmpty()) {
            throw new ExpressionException(
                    "it takes no column of '%s' but those that it matches by. Name one in 'columns'."
                            .formatted(step.dataset()));
        }
        names.addAll(taken);
        return names.stream()
                .map(name -> new Column(
                        scope.entry(name, there).name(), scope.use(name, there).type()))
                .toList();
    }

    private static KeyedTable table(Step.Lookup step, Schema dataset, String place) {
        List<Column> read = read(step, dataset, place);
        int keys = step.on().size();
        return new KeyedTable(
                place,
                KeyedTable.Stage.PENDING,
                read.stream()
                        .limit(keys)
                        .map(key -> new Statistic.Codes(place, key.type(), 0))
                        .toList(),
                Collections.nCopies(keys - 1, new Statistic.Codes(place, INTEGER, 0)),
                0,
                read.subList(step.asOf() == null ? keys : keys + 1, read.size()),
                step.asOf() == null ? null : read.get(keys).type(),
                List.of());
    }

    /** Groups the dataset's rows by all that is {@link #read}, and counts each group. */
    public static KeyedFit fit(Step.Lookup step, int index, Schema dataset) {
        Graph g = new Graph();
        Scope scope = Scope.of(g, dataset);
        String place = StepCompiler.place(step, index);
        List<Column> read = read(step, dataset, place);
        return new KeyedFit(
                index,
                step,
                step.dataset(),
                KeyedTable.Stage.SERVING,
                read.subList(0, step.on().size()),
                KeyedFit.groups(
                        read.stream()
                                .map(column -> g.canonical(scope.use(column.name(), place)))
                                .toList(),
                        List.of(KeyedFit.Folded.sum(g.of(1L))),
                        g.of(true)));
    }

    static void apply(Graph g, KeyedSteps.Position at, Step.Lookup step, @Nullable KeyedTable table) {
        if (table == null) {
            throw new ExpressionException(
                    "it needs the dataset '%s', which only a train or a transform job reads for it."
                            .formatted(step.dataset()));
        }
        if ((table.time() == null) != (step.asOf() == null)) {
            throw KeyedSteps.mismatch();
        }
        List<String> names = List.copyOf(step.on().keySet());
        List<Expr> keys = names.stream().map(at::use).toList();
        for (int i = 0; i < keys.size() && i < table.keys().size() && table.stage() == KeyedTable.Stage.PENDING; i++) {
            ColumnType own = keys.get(i).type();
            ColumnType other = table.keys().get(i).type();
            if (own != other && !Set.of(INTEGER, DOUBLE).containsAll(List.of(own, other))) {
                throw new ExpressionException("the key '%s' is %s, but '%s' in '%s' is %s. Cast it first."
                        .formatted(
                                names.get(i),
                                Conversions.named(own),
                                step.on().get(names.get(i)),
                                step.dataset(),
                                Conversions.named(other)));
            }
        }
        Expr code = KeyedSteps.code(g, table, names, keys);
        Expr row =
                step.asOf() == null ? code : latest(g, table, code, step.asOf(), time(g, at, step, step.asOf(), table));
        for (int i = 0; i < table.columns().size(); i++) {
            String name = table.columns().get(i).name();
            at.add(
                    name + (at.scope().has(name) ? step.suffix() : ""),
                    KeyedSteps.gather(g, table.column(i), row),
                    "suffix");
        }
    }

    private static Expr time(Graph g, KeyedSteps.Position at, Step.Lookup step, AsOf asOf, KeyedTable table) {
        Expr time = at.use(asOf.column());
        ColumnType other = requireNonNull(table.time());
        if (time.type() != other || (other != TIMESTAMP && other != INTEGER)) {
            throw new ExpressionException(
                    "the time '%s' is %s, and '%s' in '%s' is %s. Both must be timestamps, or both integers."
                            .formatted(
                                    asOf.column(),
                                    Conversions.named(time.type()),
                                    asOf.there(),
                                    step.dataset(),
                                    Conversions.named(other)));
        }
        if (asOf.tolerance() != null && (asOf.tolerance() instanceof String) != (other == TIMESTAMP)) {
            throw new ExpressionException("'%s' is %s, so 'tolerance' must be %s."
                    .formatted(
                            asOf.column(),
                            Conversions.named(other),
                            other == TIMESTAMP ? "a duration, such as \"7 days\"" : "a whole number"));
        }
        return Hashing.bits(g, time);
    }

    /** The key's last row before the time, or missing. */
    private static Expr latest(Graph g, KeyedTable table, Expr code, AsOf asOf, Expr time) {
        Timeline.Id timeline = table.timeline();
        Expr before = g.stateful(
                Op.SEARCH, INTEGER, List.of(code, asOf.allowExactMatches() ? plus(g, time, 1) : time), timeline);
        Expr row = g.where(
                g.less(KeyedSteps.gather(g, timeline.starts(), code), before), g.longs(Op.ADD_LONG, before, -1));
        if (asOf.tolerance() == null) {
            return row;
        }
        long age =
                asOf.tolerance() instanceof String text ? Durations.micros(text, "tolerance") : (Long) asOf.tolerance();
        return g.where(g.not(g.less(KeyedSteps.gather(g, timeline.times(), row), plus(g, time, -age))), row);
    }

    /** A sum that stops at the least and the greatest long. */
    private static Expr plus(Graph g, Expr value, long more) {
        Expr last = g.of((more < 0 ? Long.MIN_VALUE : Long.MAX_VALUE) - more);
        return g.longs(Op.ADD_LONG, g.choose(more < 0 ? g.less(value, last) : g.less(last, value), last, value), more);
    }
}
