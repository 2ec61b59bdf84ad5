package dev.coppice.service.jobs.scoring;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.scoring.Explain;
import dev.coppice.messages.scoring.ScoreColumns;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Refuses a {@code score} job whose columns could not be computed, or would make no dataset. */
final class ColumnChecks {

    private ColumnChecks() {}

    static void check(Model model, List<Column> keep, Explain explain) {
        List<Column> predictions = ScoreColumns.predictions(model);
        if (!(explain instanceof Explain.None)) {
            checkExplanation(model, explain, keep.size() + predictions.size());
        }
        Set<String> predicted = keys(predictions);
        Set<String> explained = keys(ScoreColumns.explanation(model, explain));
        for (Column column : keep) {
            if (column.type() == ColumnType.UNSUPPORTED) {
                throw invalidRequest("Cannot keep '" + column.name() + "': its type is not supported.");
            }
            if (predicted.contains(Schema.key(column.name()))) {
                throw invalidRequest("Cannot keep '" + column.name() + "': the predictions take that name.");
            }
            if (explained.contains(Schema.key(column.name()))) {
                throw invalidRequest("Cannot keep '" + column.name()
                        + "': 'explain' writes a column of that name. Leave it out of 'keep'.");
            }
        }
    }

    private static void checkExplanation(Model model, Explain explain, int otherColumns) {
        if (model.forest().isEmpty()) {
            throw invalidRequest("Cannot explain a k-means model: SHAP values are for trees. Leave 'explain' out.");
        }
        ForestEngine.checkExplainable(model.forest().orElseThrow());
        long contributions = ScoreColumns.contributions(model);
        if (contributions > ForestEngine.MAX_CONTRIBUTIONS) {
            throw invalidRequest(
                    "Cannot explain this model: a row has %d SHAP values, and at most %d are computed. Leave 'explain' out."
                            .formatted(contributions, ForestEngine.MAX_CONTRIBUTIONS));
        }
        long columns = otherColumns + ScoreColumns.explanationSize(model, explain);
        if (columns > Limit.COLUMNS.value()) {
            throw invalidRequest("With 'explain' the output would have %d columns, and %s allows %d. %s"
                    .formatted(
                            columns,
                            Limit.COLUMNS.variable(),
                            Limit.COLUMNS.value(),
                            explain instanceof Explain.Top
                                    ? "Lower 'explain.top', or keep fewer columns."
                                    : "Ask for the strongest reasons, as in {\"top\": 3}, or keep fewer columns."));
        }
    }

    private static Set<String> keys(List<Column> columns) {
        return columns.stream().map(column -> Schema.key(column.name())).collect(Collectors.toSet());
    }
}
