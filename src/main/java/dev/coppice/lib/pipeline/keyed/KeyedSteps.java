package dev.coppice.lib.pipeline.keyed;

import static dev.coppice.lib.table.ColumnType.INTEGER;

import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.steps.FittedSteps;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.OutOfFold;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compiles the keyed steps of one plan, and remembers those that still wait for their tables. */
public final class KeyedSteps {
    /** A fit, given the rows that it may learn from. */
    private final List<Function<Expr, KeyedFit>> waiting = new ArrayList<>();

    private final Set<Expr> learnt = new HashSet<>();
    private final Set<Expr> outOfFold = new HashSet<>();
    private final Map<Integer, Expr> summarized = new HashMap<>();
    private final Graph g;
    private final @Nullable Expr training;

    /** {@code training} is true for the rows that are given values out of fold, and null at predict time. */
    public KeyedSteps(Graph g, @Nullable Expr training) {
        this.g = g;
        this.training = training;
    }

    /** A step where it stands. {@code kept} are the rows that reach it. */
    record Position(Scope scope, int index, Expr kept, String place) {
        Expr use(String column) {
            return scope.use(column, place);
        }

        void add(String name, Expr value, String option) {
            if (scope.has(name)) {
                throw new ExpressionException(
                        "two columns would be named '%s'. Give another '%s'.".formatted(name, option));
            }
            scope.put(name, Graph.checkDepth(value));
        }
    }

    /** {@code state} is empty until the step is fitted. */
    public void apply(Scope scope, Step.Keyed step, Map<String, Statistic> state, int index, Expr kept, String place) {
        Map<String, KeyedTable> tables = new LinkedHashMap<>();
        state.forEach((name, table) -> tables.put(name, (KeyedTable) table));
        Position at = new Position(scope, index, kept, place);
        KeyedTable only = tables.values().stream().findFirst().orElse(null);
        switch (step) {
            case Step.Lookup lookup -> LookupStep.apply(g, at, lookup, only);
            case Step.TargetEncode encode -> new TargetEncodeStep(g, this, at, encode).apply(tables);
            case Step.GroupStats stats -> new GroupStatsStep(g, this, at, stats).apply(only);
        }
    }

    /** The fits of the steps that depend on no step that waits. {@code rows} are those that they may learn from. */
    public List<KeyedFit> ready(Expr rows) {
        List<KeyedFit> fits = waiting.stream().map(fit -> fit.apply(rows)).toList();
        Set<Integer> blocked = fits.stream()
                .filter(fit -> fit.nodes().stream().anyMatch(FittedSteps::awaitsFitting))
                .map(KeyedFit::step)
                .collect(Collectors.toSet());
        return fits.stream().filter(fit -> !blocked.contains(fit.step())).toList();
    }

    /** Whether {@code targetEncode} or {@code groupStats} has a part in the value. */
    public boolean touches(Expr value) {
        return reads(value, learnt);
    }

    /** Whether training rows get the value out of fold. */
    public boolean isOutOfFold(Expr value) {
        return reads(value, outOfFold);
    }

    /** The column that the {@code groupStats} step at this index summarizes, if the rows have it. */
    public Optional<Expr> summarizedBy(int step) {
        return Optional.ofNullable(summarized.get(step));
    }

    private static boolean reads(Expr value, Set<Expr> nodes) {
        return !nodes.isEmpty() && Program.of(List.of(value)).nodes().stream().anyMatch(nodes::contains);
    }

    void await(Function<Expr, KeyedFit> fit) {
        waiting.add(fit);
    }

    void summarizes(Position at, Expr value) {
        summarized.put(at.index, value);
    }

    /** A column that a step is to be fitted on. */
    Expr input(Position at, String column) {
        Expr value = at.use(column);
        if (isOutOfFold(value)) {
            throw new ExpressionException(
                    "'%s' comes from a step that is fitted out of fold, and a row's label would reach it by way of the other folds. Use a column from before that step."
                            .formatted(column));
        }
        return value;
    }

    /** Notes an output of a step that learns from the rows. */
    Expr output(Expr value, @Nullable OutOfFold folds) {
        learnt.add(value);
        if (folds != null) {
            outOfFold.add(value);
        }
        return value;
    }

    /** What a step will make of its keys. */
    Expr unfitted(Position at, String name, ColumnType type, List<Expr> keys) {
        return g.stateful(Op.UNFITTED, type, keys, List.of(at.index, name));
    }

    /** The fold of each row, from 0. */
    Expr fold(Position at, OutOfFold folds) {
        return Hashing.fold(
                g, folds.groupBy() == null ? null : input(at, folds.groupBy()), folds.folds(), folds.seed());
    }

    /**
     * A table's columns, at each row's code.
     *
     * @param counted whether the step could learn from a row. It is asked for only in training
     */
    List<Expr> columns(Position at, KeyedTable table, Expr code, @Nullable OutOfFold folds, Supplier<Expr> counted) {
        IntStream columns = IntStream.range(0, table.columns().size());
        if (table.stage() != KeyedTable.Stage.TRAINING || training == null || folds == null) {
            return columns.mapToObj(column -> gather(g, table.column(column), code))
                    .toList();
        }
        Expr slot = g.choose(g.and(training, counted.get()), fold(at, folds), g.of((long) folds.folds()));
        Expr row = g.longs(Op.ADD_LONG, g.longs(Op.MULTIPLY_LONG, code, folds.folds() + 1L), slot);
        return columns.mapToObj(column -> gather(g, table.outOfFold(column, folds.folds()), row))
                .toList();
    }

    static Expr gather(Graph g, TableColumn.Id column, Expr row) {
        return g.stateful(Op.GATHER, column.type(), row, column);
    }

    /** The code of each row's key, which is never missing. */
    static Expr code(Graph g, KeyedTable table, List<String> names, List<Expr> keys) {
        if (keys.size() != table.keys().size()) {
            throw mismatch();
        }
        Expr code = FittedSteps.code(
                g, names.getFirst(), keys.getFirst(), table.keys().getFirst());
        for (int i = 1; i < keys.size(); i++) {
            Expr next =
                    FittedSteps.code(g, names.get(i), keys.get(i), table.keys().get(i));
            Expr both = g.longs(Op.ADD_LONG, g.longs(Op.MULTIPLY_LONG, code, KeyedTable.CODES), next);
            code = g.stateful(Op.CODE, INTEGER, both, table.combinations().get(i - 1));
        }
        return code;
    }

    static ExpressionException mismatch() {
        return new ExpressionException("its stored table is not that of the step. Export the model again.");
    }
}
