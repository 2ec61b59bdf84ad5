package dev.coppice.driver.sweep;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.driver.training.TrainingPreparation;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.executor.JsonFiles;
import dev.coppice.executor.sweep.KMeansSweepTask;
import dev.coppice.executor.sweep.SweepClock;
import dev.coppice.executor.sweep.SweepTask;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.sweep.SweepRequest;
import dev.coppice.messages.sweep.SweepResult;
import dev.coppice.messages.training.TrainPlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A {@code sweep} job on the driver. Each sample is stored when it ends, so another attempt repeats none. */
public final class SweepJob {
    /** A worker with this much more than an even share of the rows holds the others up. */
    private static final double UNEVEN = 1.25;

    private final DriverRequest.Sweep request;
    private final DriverRequest.Train train;
    private final JobContext context;

    private SweepJob(DriverRequest.Sweep request, JobContext context) {
        this.request = request;
        this.train = request.train();
        this.context = context;
    }

    public static SweepResult run(DriverRequest.Sweep request, JobContext context) {
        return new SweepJob(request, context).run();
    }

    private SweepResult run() {
        Stages stages = context.stages();
        int most = request.workerCounts().getLast();
        WorkerAllocation allocation = stages.acquire(train.trainPlan().device(), most);
        if (allocation.workers() < most) {
            throw new CoppiceException(
                    ErrorCode.WORKER_LOST,
                    "The sweep needs %d workers, and the pool has only %d left.".formatted(most, allocation.workers()));
        }
        List<SweepResult.Sample> samples =
                new ArrayList<>(JsonFiles.readAll(context.storage(), train.checkpoints(), SweepResult.Sample.class));
        double runs = (double) request.samples() * request.workerCounts().size() + 1;

        // A first run would also time each worker's JIT compiler, and the filling of its file cache.
        stages.report(JobEvent.phase("warming up", samples.size() / runs));
        var _ = sample(allocation, 0);

        // In turns, so that a slow spell of the machines falls on every number of workers.
        for (int index = 0; index < request.samples(); index++) {
            for (int workers : request.workerCounts()) {
                int wanted = index;
                if (samples.stream().noneMatch(done -> done.workers() == workers && done.sample() == wanted)) {
                    stages.report(JobEvent.phase(
                            "sample %d of %d, on %d worker(s)".formatted(index + 1, request.samples(), workers),
                            (samples.size() + 1) / runs));
                    samples.add(sample(new WorkerAllocation(allocation.device(), workers, List.of()), index));
                    JsonFiles.write(
                            context.storage(),
                            train.checkpoints().child(workers + "-" + index + ".json"),
                            samples.getLast());
                }
            }
        }
        samples.sort(Comparator.comparingInt(SweepResult.Sample::workers).thenComparingInt(SweepResult.Sample::sample));
        List<String> warnings = Stream.of(
                        train.trainPlan().warnings().stream(),
                        allocation.warnings().stream(),
                        samples.stream().flatMap(SweepJob::uneven).distinct())
                .flatMap(each -> each)
                .toList();
        return new SweepResult(request.scaling(), allocation.device(), samples, SweepSummary.of(samples), warnings);
    }

    private SweepResult.Sample sample(WorkerAllocation allocation, int index) {
        TrainPlan trainPlan = request.scaling() == SweepRequest.Scaling.WEAK
                ? train.trainPlan().repeated(allocation.workers())
                : train.trainPlan();
        // The phases within a sample would make the job's progress jump back.
        JobContext quiet =
                new JobContext(context.stages().quiet(), context.storage(), context.inspector(), context.splits());
        Stages stages = quiet.stages();
        try (PipelineFitting fitting = new PipelineFitting(quiet, allocation, train.pipeline());
                Tracker tracker = stages.tracker(allocation.workers())) {
            TrainingPreparation preparation =
                    TrainingPreparation.of(trainPlan, train.pipeline().start(), fitting, allocation, quiet);
            String address = tracker == null ? null : tracker.address();
            List<SweepClock.Timing> timings = stages.run(
                    trainPlan.clusters() ? new KMeansSweepTask() : new SweepTask(),
                    preparation
                            .rows(
                                    preparation.setup(),
                                    preparation.outputs(),
                                    allocation.workers(),
                                    null,
                                    train.checkpoints())
                            .stream()
                            .map(rows -> new SweepTask.Input(rows, address))
                            .toList());
            return sample(index, preparation.seconds(), timings);
        }
    }

    private static SweepResult.Sample sample(int index, double preparing, List<SweepClock.Timing> timings) {
        SweepClock.Timing first = timings.getFirst();
        double load = preparing + first.load();
        List<SweepResult.Hardware> hardware =
                timings.stream().map(SweepClock.Timing::hardware).toList();
        return new SweepResult.Sample(
                timings.size(),
                index,
                hardware.stream().mapToLong(SweepResult.Hardware::rows).sum(),
                first.rounds(),
                new SweepResult.Phases(
                        SweepSummary.rounded(load),
                        SweepSummary.rounded(first.fit()),
                        SweepSummary.rounded(first.predict()),
                        SweepSummary.rounded(load + first.fit() + first.predict())),
                hardware);
    }

    private static Stream<String> uneven(SweepResult.Sample sample) {
        long most = sample.hardware().stream()
                .mapToLong(SweepResult.Hardware::rows)
                .max()
                .orElseThrow();
        return most > UNEVEN * sample.rows() / sample.workers()
                ? Stream.of(
                        "One of %d workers had %d of the %d rows, since a compressed text file or a row group is read by one worker. More and smaller ones would scale better."
                                .formatted(sample.workers(), most, sample.rows()))
                : Stream.of();
    }
}
