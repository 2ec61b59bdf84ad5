package dev.coppice.messages.scoring;

import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Reasons;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The columns that a {@code score} job adds to those that it keeps: the predictions, and then any explanation. */
public final class ScoreColumns {
    private ScoreColumns() {}

    public static List<Column> predictions(Model model) {
        return predictions(model, Output.VALUE);
    }

    /** Margins have the names that as many values would. */
    public static List<Column> predictions(Model model, Output kind) {
        int width = model.width(kind);
        if (model.manifest().intervals() != null && kind == Output.VALUE) {
            return List.of(number("prediction"), number("prediction_lower"), number("prediction_upper"));
        }
        List<String> labels = model.manifest().labels();
        return IntStream.range(0, width)
                .mapToObj(output -> number(
                        labels.size() > 1 ? "prediction_" + labels.get(output) : numbered("prediction", output, width)))
                .toList();
    }

    /** The size of {@link #explanation}, for checking before so many names are made. */
    public static long explanationSize(Model model, Explain explain) {
        return switch (explain) {
            case Explain.None _ -> 0;
            case Explain.All _ -> contributions(model);
            case Explain.Top(int top) -> {
                Reasons reasons = new Reasons(model, top);
                yield 2L * reasons.lists() * reasons.count();
            }
        };
    }

    /** The SHAP values of one row: for each margin, one a feature and the bias. */
    public static long contributions(Model model) {
        return model.width(Output.MARGIN) * (model.manifest().features().size() + 1L);
    }

    public static List<Column> explanation(Model model, Explain explain) {
        return switch (explain) {
            case Explain.None _ -> List.of();
            case Explain.All _ -> all(model.manifest().features(), model.width(Output.MARGIN));
            case Explain.Top(int top) -> strongest(new Reasons(model, top));
        };
    }

    /** The bias has no {@code shap_} before it, since a feature may itself be named {@code bias}. */
    private static List<Column> all(List<Feature> features, int margins) {
        List<Column> columns = new ArrayList<>();
        for (int margin = 0; margin < margins; margin++) {
            for (Feature feature : features) {
                columns.add(number(numbered("shap", margin, margins) + "_" + feature.name()));
            }
            columns.add(number(numbered("bias", margin, margins)));
        }
        return columns;
    }

    private static List<Column> strongest(Reasons reasons) {
        List<Column> columns = new ArrayList<>();
        for (int list = 0; list < reasons.lists(); list++) {
            for (int rank = 1; rank <= reasons.count(); rank++) {
                String name = numbered("reason", list, reasons.lists()) + "_" + rank;
                columns.add(new Column(name, ColumnType.STRING));
                columns.add(number(name + "_shap"));
            }
        }
        return columns;
    }

    private static String numbered(String name, int output, int outputs) {
        return outputs == 1 ? name : name + "_" + output;
    }

    private static Column number(String name) {
        return new Column(name, ColumnType.DOUBLE);
    }
}
