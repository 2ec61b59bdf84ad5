package dev.coppice.lib.pipeline;

import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.table.Schema;
import java.util.List;

/** The columns that a model's features are made of, which for a category is its value before it is coded. */
public final class FeatureColumns {
    private FeatureColumns() {}

    /** They are nodes of {@code rows}, to whose output the recipe's steps are applied as in {@link Plan#example(Recipe)}. */
    public static List<Expr> of(Plan rows, Recipe recipe) {
        Plan own = Plan.compile(recipe.columns(), recipe.steps(), new Holdout.None());
        Schema needed = Program.of(recipe.features().stream().map(own::feature).toList())
                .inputs();
        Graph g = rows.graph();
        Scope columns =
                new StepCompiler(g, RecipeInputs.bind(g, recipe, needed, rows.scope()), recipe.steps(), 0).scope();
        return recipe.features().stream()
                .map(feature -> g.defined(columns.use(feature.name(), "features")))
                .toList();
    }
}
