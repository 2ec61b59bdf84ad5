package dev.coppice.lib.pipeline;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.STRING;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.keyed.KeyedSteps;
import dev.coppice.lib.pipeline.steps.FittedSteps;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.pipeline.steps.StepFilters;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Steps and a holdout, checked against a dataset's columns and compiled to nodes over the raw columns. An executor
 * asks for the nodes that it needs and runs them as a {@link Program}. Not thread-safe.
 */
public final class Plan {
    private final Graph g = new Graph();
    private final Set<String> holdoutColumns;
    private final Schema input;
    private final Scope scope;
    private final Schema output;
    private final Expr kept;
    private final Expr usable;
    private final Expr heldOut;
    private final FittedSteps fitted;
    private final StepFilters filters;
    private final KeyedSteps keyed;

    /** {@code first} is the first step's place in the request. */
    public Plan(Schema input, List<Step> steps, Holdout holdout, int first) {
        this(input, Map.of(), steps, holdout, first);
    }

    /** {@code rules} change raw columns before the steps see them. */
    public Plan(Schema input, Map<String, InputRule> rules, List<Step> steps, Holdout holdout, int first) {
        this.input = input;
        StepCompiler compiler = new StepCompiler(g, raw(rules), steps, first);
        HoldoutCompiler holdouts = new HoldoutCompiler(g, input);
        usable = holdouts.usable(holdout, compiler.scope());
        heldOut = holdouts.heldOut(holdout, compiler.scope(), 0);
        if (!Step.forServing(steps).equals(steps)) {
            // A holdout follows the steps but reads no fitted one, so they can now be told which rows train.
            compiler = new StepCompiler(g, raw(rules), steps, first, g.not(heldOut));
        }
        fitted = compiler.fitted();
        keyed = compiler.keyed();
        scope = compiler.scope();
        output = scope.schema();
        filters = compiler.filters();
        kept = filters.all(usable);
        holdoutColumns = holdouts.columns();
    }

    private Scope raw(Map<String, InputRule> rules) {
        Scope raw = Scope.of(g, input);
        raw.entries()
                .forEach(entry -> raw.put(
                        entry.name(),
                        rules.getOrDefault(entry.name(), InputRule.NONE).apply(g, entry.value())));
        return raw;
    }

    /** Throws a {@link CoppiceException} that says where in the request a fault stands. */
    public static Plan compile(Schema input, List<Step> steps, Holdout holdout) {
        return new Plan(input, steps, holdout, 0);
    }

    public Graph graph() {
        return g;
    }

    public Scope scope() {
        return scope;
    }

    /**
     * What the next pass over the rows can fit: the columns of each step that waits for no other. Rows that are held
     * out, or that lack the label, take no part.
     */
    public List<Fit> fits(@Nullable String label) {
        return fitted.ready(learntFrom(label));
    }

    /** The same for the steps that keep a table by key. */
    public List<KeyedFit> keyedFits(@Nullable String label) {
        return keyed.ready(learntFrom(label));
    }

    private Expr learntFrom(@Nullable String label) {
        Expr labelled = label == null ? g.of(true) : g.not(g.isMissing(scope.use(label, "label")));
        return g.and(g.and(usable, g.not(heldOut)), labelled);
    }

    /** Whether a fitted step has a part in an output column. */
    public boolean isFitted(String column) {
        return fitted.touches(scope.entry(column, "the steps' output").value()) || isLearntByKey(column);
    }

    /** Whether {@code targetEncode} or {@code groupStats} has a part in an output column. */
    public boolean isLearntByKey(String column) {
        return keyed.touches(scope.entry(column, "the steps' output").value());
    }

    /** Whether the training rows get an output column out of fold, and so not as a prediction would. */
    public boolean isOutOfFold(String column) {
        return keyed.isOutOfFold(scope.entry(column, "the steps' output").value());
    }

    /** The raw columns behind what the {@code groupStats} step at this index summarizes. */
    public List<String> summarizedSources(int step) {
        return Program.of(keyed.summarizedBy(step).stream().toList()).inputs().names();
    }

    /** The output columns that hold the codes of a {@code categorify} step with {@code as: category}. */
    public List<Column> categories() {
        return scope.entries().stream()
                .filter(entry -> fitted.isCategory(entry.value()))
                .map(entry -> new Column(entry.name(), entry.value().type()))
                .toList();
    }

    public Schema output() {
        return output;
    }

    /** The output columns that some names and globs stand for, each once. {@code place} says where they stood. */
    public List<Column> match(List<String> patterns, String place) {
        return scope.match(patterns, _ -> true, place).stream()
                .map(entry -> new Column(entry.name(), entry.value().type()))
                .toList();
    }

    /** The output columns that the holdout names. */
    public Set<String> holdoutColumns() {
        return Collections.unmodifiableSet(holdoutColumns);
    }

    /** The raw columns that an output column is computed from. */
    public Set<String> sources(String outputColumn) {
        Expr value = scope.entry(outputColumn, "the steps' output").value();
        return Collections.unmodifiableSet(
                new LinkedHashSet<>(Program.of(List.of(value)).inputs().names()));
    }

    /** Whether {@code label} is computed from an output column, or that column from all that the label is. */
    public boolean reveals(String column, String label) {
        Program ofLabel = Program.of(List.of(scope.entry(label, "label").value()));
        List<String> raw = ofLabel.inputs().names();
        Set<String> own = sources(column);
        return !own.isEmpty()
                && !raw.isEmpty()
                && (own.containsAll(raw)
                        || (raw.contains(column) && own.contains(column))
                        || ofLabel.nodes()
                                .contains(scope.entry(column, "features").value()));
    }

    /** The output columns. One of an unsupported type is a missing string. */
    public List<Expr> columns() {
        return scope.entries().stream()
                .map(Scope.Entry::value)
                .map(value -> value.type() == ColumnType.UNSUPPORTED ? g.missing(STRING) : value)
                .toList();
    }

    /** An output column as it is written: a double is never NaN. */
    public Expr column(String name) {
        return g.defined(scope.use(name, "the steps' output"));
    }

    /** An output column in the form in which its values are grouped. */
    public Expr groupKey(String name) {
        return g.canonical(scope.use(name, "the steps' output"));
    }

    /** The dataset's columns as they are read, but for those of an unsupported type. */
    public List<Expr> rawColumns() {
        return input.columns().stream()
                .filter(column -> column.type() != ColumnType.UNSUPPORTED)
                .map(column -> g.leaf(Op.INPUT, column.type(), column.name()))
                .toList();
    }

    /** A boolean that is true for the rows that pass the steps. */
    public Expr kept() {
        return kept;
    }

    /** What each step dropped in a pass that selected by {@link #kept}. {@code counts} are from that pass's report. */
    public List<DroppedRows> dropped(long read, long keptRows, List<Long> counts) {
        return filters.dropped(read, keptRows, counts);
    }

    /** A boolean, never missing, that is true for the rows that are held out if they pass the steps. */
    public Expr heldOut() {
        return heldOut;
    }

    public Expr keptAndHeldOut() {
        return g.and(kept, heldOut);
    }

    /** The feature as a double. */
    public Expr feature(Feature feature) {
        return feature(scope, feature);
    }

    private Expr feature(Scope columns, Feature feature) {
        Expr code = Encoding.encoded(g, columns, feature.name(), feature.categories(), "features");
        return feature.retired().isEmpty()
                ? code
                : g.choose(
                        g.isMissing(Encoding.encoded(g, columns, feature.name(), feature.retired(), "features")),
                        code,
                        g.missing(DOUBLE));
    }

    /** What training needs of a row: the features and the side columns as doubles, and then {@link #heldOut}. */
    public List<Expr> example(List<Feature> features, Label label) {
        if (features.isEmpty()) {
            throw invalidRequest("Cannot train without features. Name at least one.");
        }
        List<Expr> results =
                new ArrayList<>(features.stream().map(this::feature).toList());
        Encoding.sides(g, scope, label).forEach(target -> results.add(g.defined(target)));
        results.add(heldOut);
        return results;
    }

    /**
     * A model's features, and then its label if one is wanted, as doubles. Its steps are applied to this plan's output
     * as they are at predict time, so only the columns that they need must be there.
     */
    public List<Expr> example(Recipe recipe) {
        Scope columns = applied(recipe, scope);
        return example(recipe, columns, columns);
    }

    /**
     * What judges any model on this plan's rows: the model's features, which its own steps make of the raw columns,
     * and then this plan's label and weight, which the recipe names.
     */
    public List<Expr> heldOutExample(Recipe recipe) {
        Recipe unlabelled = recipe.withLabel(null);
        return example(recipe, applied(unlabelled, Scope.of(g, input)), scope);
    }

    /** The output of the recipe's steps, when they start from {@code table}. */
    private Scope applied(Recipe recipe, Scope table) {
        Plan own = compile(recipe.columns(), recipe.steps(), new Holdout.None());
        Schema needed = Program.of(own.example(recipe, own.scope, own.scope)).inputs();
        return new StepCompiler(g, RecipeInputs.bind(g, recipe, needed, table), recipe.steps(), 0).scope();
    }

    private List<Expr> example(Recipe recipe, Scope features, Scope labels) {
        List<Expr> results = new ArrayList<>();
        recipe.features().forEach(feature -> results.add(feature(features, feature)));
        if (recipe.label() != null) {
            results.addAll(Encoding.sides(g, labels, recipe.label()));
        }
        return results;
    }
}
