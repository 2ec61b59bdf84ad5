package dev.coppice.service.api.predictions;

import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Reasons;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.stream.IntStream;

/** Writes the fields that answer {@code /explain?top=N}. */
final class ReasonsAnswer {
    private final Reasons reasons;
    private final Model model;
    private final List<Feature> features;

    ReasonsAnswer(Model model, int top) {
        this.model = model;
        reasons = new Reasons(model, top);
        features = model.manifest().features();
    }

    /** {@code contributions} has a line for each of the {@code rows} and each margin. */
    JsonAnswer write(JsonAnswer json, Matrix rows, Matrix contributions) {
        checkSize(rows.rows());
        int margins = model.width(Output.MARGIN);
        json.raw(",\"reasons\":");
        if (reasons.multiclass()) {
            int[] predicted = IntStream.range(0, rows.rows())
                    .map(row -> reasons.predictClass(rows, row))
                    .toArray();
            json.list(rows.rows(), row -> strongest(json, contributions, row * margins + predicted[row]));
            return json.raw(",\"labels\":").list(rows.rows(), row -> label(json, predicted[row]));
        }
        return json.list(rows.rows(), row -> {
            if (margins == 1) {
                strongest(json, contributions, row);
            } else {
                json.list(margins, margin -> strongest(json, contributions, row * margins + margin));
            }
        });
    }

    /** A reason repeats its feature's name, so the answer can be many times the size of all the contributions. */
    private void checkSize(long rows) {
        int longest = features.stream()
                .mapToInt(feature -> feature.name().length())
                .max()
                .orElse(0);
        Limit.VALUES.check(
                rows * reasons.lists() * reasons.count() * (8 + longest / 4),
                "The explanation, with each reason counted " + (8 + longest / 4) + " times,");
    }

    private void strongest(JsonAnswer json, Matrix contributions, int line) {
        int[] ranked = reasons.strongest(contributions, line);
        json.list(
                ranked.length,
                rank -> json.raw("{\"feature\":")
                        .string(features.get(ranked[rank]).name())
                        .raw(",\"contribution\":")
                        .number(contributions, line, ranked[rank])
                        .raw("}"));
    }

    private void label(JsonAnswer json, int code) {
        Classes classes = model.manifest().classes();
        if (classes == null) {
            json.integer(code);
        } else if (classes.type() == ColumnType.STRING) {
            json.string(classes.names().get(code));
        } else {
            json.raw(classes.names().get(code));
        }
    }
}
