package dev.coppice.executor.evaluate;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.ShapSummary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Sums up the SHAP values of some versions, each over the whole sample. The sample is small, so the CPU explains it. */
public record ShapTask() implements Task<ShapTask.Input, ShapTask.Output> {
    private static final int MOST_GROUPED_FEATURES = 20;
    /** Of those features times the margins, which bounds the size of a summary. */
    private static final int MOST_GROUPED_VALUES = 200;

    private static final int SLICE_ROWS = 128;
    private static final int SLICE_VALUES = 1 << 22;

    /** {@code sample} is by feature, and then by row. It has at least one row. */
    public record Part(int position, EvaluatePlan.Version version, List<double[]> sample) {}

    public record Input(List<Part> parts) {}

    /** By the position of each version that had a row to explain. */
    public record Output(Map<Integer, ShapSummary> summaries) {}

    @Override
    public Output run(Input input, TaskContext context) {
        Map<Integer, ShapSummary> summaries = new HashMap<>();
        for (Part part : input.parts()) {
            try (LoadedVersion version = new LoadedVersion(part.version(), context.storage(), Device.CPU)) {
                ShapSummary summary = summary(part, version, context);
                if (summary.rows() > 0) {
                    summaries.put(part.position(), summary);
                }
            }
        }
        return new Output(summaries);
    }

    private static ShapSummary summary(Part part, LoadedVersion version, TaskContext context) {
        List<Feature> features = part.version().recipe().features();
        Map<String, CategoryCodes> categories = version.categories();
        int margins = version.margins();
        int grouped = Math.min(MOST_GROUPED_FEATURES, MOST_GROUPED_VALUES / margins);
        List<ShapGroups> groups = IntStream.range(0, grouped == 0 ? 0 : features.size())
                .mapToObj(i -> new ShapGroups(
                        part.sample().get(i), categories.get(features.get(i).name()), margins))
                .toList();
        Matrix rows = version.encode(part.sample(), part.sample().getFirst().length);
        int line = features.size() + 1;
        int slice = Math.clamp(SLICE_VALUES / line / margins, 1, SLICE_ROWS);
        double[] sizes = new double[features.size()];
        double[] ofFeature = new double[margins];
        int explained = 0;
        for (int from = 0; from < rows.rows(); from += slice) {
            context.throwIfStopped();
            int count = Math.min(slice, rows.rows() - from);
            double[] values = version.explain(rows.slice(from, count));
            for (int row = 0; row < count; row++) {
                int start = row * margins * line;
                if (!Arrays.stream(values, start, start + margins * line).allMatch(Double::isFinite)) {
                    continue;
                }
                explained++;
                for (int feature = 0; feature < sizes.length; feature++) {
                    for (int margin = 0; margin < margins; margin++) {
                        ofFeature[margin] = values[start + margin * line + feature];
                        sizes[feature] += Math.abs(ofFeature[margin]) / margins;
                    }
                    if (grouped > 0) {
                        groups.get(feature).add(from + row, ofFeature);
                    }
                }
            }
        }
        List<ShapSummary.ShapFeature> ranked = new ArrayList<>();
        for (int i : strongestFirst(sizes)) {
            ranked.add(new ShapSummary.ShapFeature(
                    features.get(i).name(),
                    sizes[i] / explained,
                    ranked.size() < grouped ? groups.get(i).means() : null));
        }
        return new ShapSummary(explained, ranked);
    }

    private static List<Integer> strongestFirst(double[] sizes) {
        return IntStream.range(0, sizes.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -sizes[i]))
                .toList();
    }
}
