package dev.coppice.driver.evaluate;

import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.evaluate.DependenceTask;
import dev.coppice.executor.evaluate.HashSample;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.evaluate.DependenceCurve;
import dev.coppice.messages.evaluate.EvaluatePlan;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Shares the curves of partial dependence among the workers. */
final class DependenceStage {
    private DependenceStage() {}

    /** Each version's curves, in the request's order. There are none without a sample. */
    static List<List<DependenceCurve>> run(
            EvaluatePlan plan, List<HashSample.Row> sample, WorkerAllocation allocation, Stages stages) {
        List<EvaluatePlan.Version> versions = plan.versions();
        EvaluatePlan.Dependence dependence = plan.dependence();
        if (dependence == null || sample.isEmpty()) {
            return Collections.nCopies(versions.size(), List.of());
        }
        stages.report(JobEvent.phase("partial dependence", 0.8));
        List<HashSample.Row> own = sample.stream().limit(dependence.rows()).toList();
        List<List<double[]>> samples = IntStream.range(0, versions.size())
                .mapToObj(i -> HashSample.byFeature(own, i))
                .toList();
        int workers = allocation.workers();
        List<DependenceTask.Input> inputs = IntStream.range(0, workers)
                .mapToObj(worker -> IntStream.range(0, versions.size())
                        .mapToObj(i -> part(versions.get(i), samples.get(i), worker, workers))
                        .toList())
                .map(parts -> new DependenceTask.Input(parts, dependence.points(), allocation.device()))
                .toList();
        List<DependenceTask.Output> outputs = stages.run(new DependenceTask(), inputs);
        return IntStream.range(0, versions.size())
                .mapToObj(i -> outputs.stream()
                        .flatMap(output -> output.curves().get(i).stream())
                        .toList())
                .toList();
    }

    private static DependenceTask.Part part(
            EvaluatePlan.Version version, List<double[]> sample, int worker, int workers) {
        int count = version.curves().size();
        List<Integer> own = version.curves().subList(count * worker / workers, count * (worker + 1) / workers);
        return new DependenceTask.Part(version, own, own.isEmpty() ? List.of() : sample);
    }
}
