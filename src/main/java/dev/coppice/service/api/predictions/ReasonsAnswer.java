package dev.coppice.service.api.predictions;

import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Reasons;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

    /** The same as columns: for each list and rank, the features' names and then their contributions. */
    List<Values> columns(Matrix rows, Matrix contributions) {
        checkSize(rows.rows());
        int margins = model.width(Output.MARGIN);
        String[][] names = new String[reasons.lists() * reasons.count()][rows.rows()];
        double[][] sizes = new double[names.length][rows.rows()];
        for (int row = 0; row < rows.rows(); row++) {
            int place = 0;
            for (int list = 0; list < reasons.lists(); list++) {
                int line = row * margins + (reasons.multiclass() ? reasons.predictClass(rows, row) : list);
                for (int feature : reasons.strongest(contributions, line)) {
                    names[place][row] = features.get(feature).name();
                    sizes[place++][row] = contributions.get(line, feature);
                }
            }
        }
        return IntStream.range(0, names.length)
                .boxed()
                .flatMap(place -> Stream.<Values>of(new Values.Strings(names[place]), new Values.Doubles(sizes[place])))
                .toList();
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
