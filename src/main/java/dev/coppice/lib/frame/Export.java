package dev.coppice.lib.frame;

import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to write of a scan's kept rows.
 *
 * @param columns of the steps' output; empty only beside a scorer
 * @param scorer whose outputs follow those columns
 */
public record Export(List<String> columns, @Nullable Scorer scorer, Parts parts) {
    /** How the rows are cut into files. */
    public enum Parts {
        /** One file for each of the scan's splits, whose index is its part. */
        EACH_SPLIT,
        /** As suits the executor, and at least one. */
        MANY
    }

    public Export {
        columns = List.copyOf(columns);
    }

    /** The columns of the files. It fails if two have one name. */
    public Schema schema(Plan plan) {
        List<Column> all = new ArrayList<>();
        columns.forEach(name -> all.add(plan.output().require(name, "the steps' output")));
        if (scorer != null) {
            all.addAll(scorer.outputs());
        }
        return new Schema(all);
    }

    /** The columns, then any scorer's features, and then its label if it has one. */
    public List<Expr> results(Plan plan) {
        List<Expr> results = new ArrayList<>(columns.stream().map(plan::column).toList());
        if (scorer != null) {
            results.addAll(plan.example(scorer.recipe()));
        }
        return results;
    }
}
