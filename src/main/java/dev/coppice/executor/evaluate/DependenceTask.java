package dev.coppice.executor.evaluate;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.messages.evaluate.DependenceCurve;
import dev.coppice.messages.evaluate.EvaluatePlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/** Draws some curves of partial dependence, each over the whole sample. */
public record DependenceTask() implements Task<DependenceTask.Input, DependenceTask.Output> {
    /**
     * Some curves of one version.
     *
     * @param features by position
     * @param sample by feature, and then by row. It has at least one row
     */
    public record Part(EvaluatePlan.Version version, List<Integer> features, List<double[]> sample) {}

    public record Input(List<Part> parts, int points, Device device) {}

    /** A list for each part. */
    public record Output(List<List<DependenceCurve>> curves) {}

    @Override
    public Output run(Input input, TaskContext context) {
        return new Output(
                input.parts().stream().map(part -> curves(part, input, context)).toList());
    }

    private static List<DependenceCurve> curves(Part part, Input input, TaskContext context) {
        if (part.features().isEmpty()) {
            return List.of();
        }
        try (LoadedVersion version = new LoadedVersion(part.version(), context.storage(), input.device())) {
            Map<String, CategoryCodes> categories = version.categories();
            List<DependenceCurve> curves = new ArrayList<>();
            for (int position : part.features()) {
                Feature feature = part.version().recipe().features().get(position);
                double[] sample = part.sample().get(position);
                Matrix rows = version.encode(part.sample(), sample.length);
                DoubleFunction<List<Double>> meanAt = value -> {
                    context.throwIfStopped();
                    version.fill(rows, position, value);
                    return means(version.predict(rows));
                };
                CategoryCodes codes = categories.get(feature.name());
                curves.add(
                        codes == null
                                ? ofNumbers(feature, sample, input.points(), meanAt)
                                : ofCategories(feature, codes, sample, input.points(), meanAt));
            }
            return curves;
        }
    }

    private static DependenceCurve ofNumbers(
            Feature feature, double[] sample, int points, DoubleFunction<List<Double>> meanAt) {
        return new DependenceCurve(
                feature.name(),
                sample.length,
                null,
                Arrays.stream(DependenceGrid.quantiles(sample, points))
                        .mapToObj(value -> new DependenceCurve.DependencePoint(value, null, meanAt.apply(value)))
                        .toList());
    }

    private static DependenceCurve ofCategories(
            Feature feature, CategoryCodes codes, double[] sample, int points, DoubleFunction<List<Double>> meanAt) {
        int[] chosen = DependenceGrid.commonest(sample, DependenceGrid.known(feature, codes), points);
        return new DependenceCurve(
                feature.name(),
                sample.length,
                (int) DependenceGrid.known(feature, codes).count() - chosen.length,
                Arrays.stream(chosen)
                        .mapToObj(code -> new DependenceCurve.DependencePoint(
                                null, codes.names().apply(code), meanAt.apply(code)))
                        .toList());
    }

    /** None if one is not finite, which JSON cannot hold. */
    private static List<Double> means(Matrix values) {
        List<Double> means = IntStream.range(0, values.columns())
                .mapToObj(output -> IntStream.range(0, values.rows())
                                .mapToDouble(row -> values.get(row, output))
                                .sum()
                        / values.rows())
                .toList();
        return means.stream().allMatch(Double::isFinite) ? means : List.of();
    }
}
