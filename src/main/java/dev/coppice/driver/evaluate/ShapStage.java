package dev.coppice.driver.evaluate;

import dev.coppice.driver.cluster.Stages;
import dev.coppice.executor.evaluate.HashSample;
import dev.coppice.executor.evaluate.ShapTask;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.ShapSummary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Shares the versions whose SHAP values are wanted among the workers. */
final class ShapStage {
    private ShapStage() {}

    /** By the version's position. There are none without a sample. */
    static Map<Integer, ShapSummary> run(EvaluatePlan plan, List<HashSample.Row> rows, int workers, Stages stages) {
        List<HashSample.Row> sample = rows.stream().limit(plan.shapRows()).toList();
        Map<Integer, ShapSummary> summaries = new HashMap<>();
        if (sample.isEmpty()) {
            return summaries;
        }
        stages.report(JobEvent.phase("SHAP values", 0.9));
        List<ShapTask.Input> inputs = IntStream.range(0, workers)
                .mapToObj(worker -> IntStream.range(0, plan.versions().size())
                        .filter(i ->
                                i % workers == worker && plan.versions().get(i).explained())
                        .mapToObj(i -> new ShapTask.Part(i, plan.versions().get(i), HashSample.byFeature(sample, i)))
                        .toList())
                .map(ShapTask.Input::new)
                .toList();
        stages.run(new ShapTask(), inputs).forEach(output -> summaries.putAll(output.summaries()));
        return summaries;
    }
}
