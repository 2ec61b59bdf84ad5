package dev.coppice.messages.predictionlog;

import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Measurable;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What it takes to read a version's labels and to measure its logged rows, which may outlive it. This is a stored format.
 *
 * @param classes by their codes; none for a regression
 * @param outputs the log's columns that hold its values
 * @param metrics none if its values cannot be measured against one label
 * @param params those of its training that are part of a metric's definition
 */
public record LoggedVersion(
        int version,
        ColumnType labelType,
        List<String> classes,
        List<String> outputs,
        Objectives.Kind kind,
        double threshold,
        List<String> metrics,
        Map<String, Object> params) {

    public static LoggedVersion of(int version, Model model) {
        Classes classes = model.classes(ColumnType.INTEGER);
        Objectives.Kind kind = model.outputStage().kind();
        Provenance.Training training = model.manifest().provenance().training();
        Map<String, Object> params = new HashMap<>(training == null ? Map.of() : training.params());
        List<String> metrics = Stream.concat(Metrics.usual(kind).stream(), Metrics.asked(params).stream())
                .distinct()
                .filter(name -> Metrics.measures(name, kind))
                .toList();
        params.keySet().retainAll(Set.of("huber_slope", "quantile_alpha"));
        return new LoggedVersion(
                version,
                classes == null ? ColumnType.DOUBLE : classes.type(),
                classes == null ? List.of() : classes.byCode(),
                LogColumns.predictions(model).stream()
                        .limit(model.width(Output.VALUE))
                        .map(Column::name)
                        .toList(),
                kind,
                model.outputStage().threshold(),
                Measurable.obstacle(model).isPresent() ? List.of() : metrics,
                params);
    }

    /** A label as the metrics take it: a number, or its class's code. NaN if it is neither. */
    public double code(String label) {
        int exact = classes.indexOf(label);
        if (exact >= 0) {
            return exact;
        }
        String text = label.strip();
        double number = number(text);
        if (classes.isEmpty()) {
            return Float.isFinite((float) number) ? number : Double.NaN;
        }
        for (int code = 0; code < classes.size(); code++) {
            String name = classes.get(code);
            if (labelType == ColumnType.STRING ? name.equals(text) : number(name) == number) {
                return code;
            }
        }
        return Double.NaN;
    }

    private static double number(String text) {
        double number = Cells.parseDouble(text);
        if (!Double.isNaN(number)) {
            return number;
        }
        String word = text.toLowerCase(Locale.ROOT);
        return Cells.TRUE_WORDS.contains(word) ? 1 : Cells.FALSE_WORDS.contains(word) ? 0 : Double.NaN;
    }
}
