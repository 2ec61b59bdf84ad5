package dev.coppice.driver.training;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.SplitPlanner;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.executor.training.CountTask;
import dev.coppice.executor.training.TrainingScans;
import dev.coppice.executor.training.WorkerRows;
import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.TrainedRows;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.xgboost.OutputSpec;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the driver settles before any worker prepares a row: the fitted steps, the categories and the classes.
 *
 * @param classCounts null unless the model classifies
 * @param seconds that it took
 */
public record TrainingPreparation(
        TrainPlan trainPlan,
        FittedPipeline pipeline,
        List<Feature> features,
        Target target,
        @Nullable ValueCounts classCounts,
        List<TrainedRows> trainedOn,
        Device device,
        List<String> warnings,
        double seconds,
        SplitPlanner planner) {
    public static TrainingPreparation of(
            TrainPlan planned,
            FittedPipeline start,
            PipelineFitting fitting,
            WorkerAllocation allocation,
            JobContext context) {
        long begun = System.nanoTime();
        TrainPlan trainPlan = IdColumns.leaveOut(planned, start.steps(), context.inspector());
        FittedPipeline pipeline = fit(trainPlan, start, fitting);
        trainPlan = withEveryClassColumn(trainPlan, pipeline);
        context.stages().report(JobEvent.phase("reading", 0.02));
        Map<String, ValueCounts> counts = countLabels(trainPlan, pipeline, allocation, context);
        Target target = trainPlan.clusters()
                ? new Target(trainPlan.params(), trainPlan.label(null), null, List.of())
                : Target.of(trainPlan, counts);
        ValueCounts classCounts = target.classes() == null
                ? null
                : counts.get(trainPlan.requireLabel().name());
        if (classCounts != null) {
            checkTestClasses(
                    trainPlan,
                    target,
                    shares(trainPlan, pipeline, context.splits(), allocation.workers()),
                    allocation,
                    context.stages());
            Optional<Holdout> mixed =
                    new HoldoutPlanner(trainPlan, pipeline, allocation, context).withEveryClass(classCounts);
            if (mixed.isPresent()) {
                trainPlan = trainPlan.withHoldout(mixed.get());
                pipeline = fit(trainPlan, start, fitting);
                target = Target.of(trainPlan, countLabels(trainPlan, pipeline, allocation, context));
            }
        }
        return withCategories(trainPlan, pipeline, target, classCounts, fitting, allocation, context, begun);
    }

    /** The same classes with other rows held out. The steps are fitted and the categories are found anew, without those rows. */
    TrainingPreparation fold(
            Holdout holdout,
            FittedPipeline start,
            PipelineFitting fitting,
            WorkerAllocation allocation,
            JobContext context) {
        long begun = System.nanoTime();
        TrainPlan fold = trainPlan.withHoldout(holdout).withoutTest();
        return withCategories(
                fold, fit(fold, start, fitting), target, classCounts, fitting, allocation, context, begun);
    }

    static FittedPipeline fit(TrainPlan trainPlan, FittedPipeline start, PipelineFitting fitting) {
        return fitting.fit(
                trainPlan.snapshot(),
                start,
                trainPlan.holdout(),
                trainPlan.clusters() ? null : trainPlan.requireLabel().name(),
                0.01);
    }

    /** A feature that {@code targetEncode} has made into one for each class stands for them all, as a struct's name does. */
    static TrainPlan withEveryClassColumn(TrainPlan trainPlan, FittedPipeline pipeline) {
        Plan plan = Plan.compile(trainPlan.snapshot().schema(), pipeline.steps(), new Holdout.None());
        List<Column> features = new ArrayList<>();
        for (Column feature : trainPlan.features()) {
            if (plan.scope().has(feature.name())) {
                features.add(feature);
            } else {
                Objectives.checkNoPositions(trainPlan.params(), feature.name());
                features.addAll(plan.match(List.of(feature.name()), "features"));
            }
        }
        return trainPlan.withFeatures(features.stream().distinct().toList());
    }

    private static Map<String, ValueCounts> countLabels(
            TrainPlan trainPlan, FittedPipeline pipeline, WorkerAllocation allocation, JobContext context) {
        return count(
                context.stages(),
                allocation,
                shares(trainPlan, pipeline, context.splits(), allocation.workers()).stream()
                        .map(TrainingScans::scans),
                trainPlan.label(null).columns(),
                trainPlan.clusters() ? 0 : Target.labelsToCount(trainPlan));
    }

    private static TrainingPreparation withCategories(
            TrainPlan trainPlan,
            FittedPipeline pipeline,
            Target target,
            @Nullable ValueCounts classCounts,
            PipelineFitting fitting,
            WorkerAllocation allocation,
            JobContext context,
            long begun) {
        FeatureCategories vocabularies = categories(trainPlan, pipeline, allocation, context);
        List<String> warnings = Stream.of(
                        trainPlan.warnings(), allocation.warnings(), fitting.warnings(), vocabularies.warnings())
                .flatMap(List::stream)
                .distinct()
                .toList();
        return new TrainingPreparation(
                trainPlan,
                pipeline,
                vocabularies.features(),
                target,
                classCounts,
                lineage(trainPlan, context.storage()),
                allocation.device(),
                warnings,
                (System.nanoTime() - begun) / 1e9,
                context.splits());
    }

    static FeatureCategories categories(
            TrainPlan trainPlan, FittedPipeline pipeline, WorkerAllocation allocation, JobContext context) {
        return FeatureCategories.of(
                trainPlan,
                count(
                        context.stages(),
                        allocation,
                        shares(trainPlan, pipeline, context.splits(), allocation.workers()).stream()
                                .map(share -> List.of(share.train())),
                        trainPlan.categorical(),
                        FeatureCategories.MAX_CATEGORIES));
    }

    private static void checkTestClasses(
            TrainPlan trainPlan,
            Target target,
            List<TrainingScans> shares,
            WorkerAllocation allocation,
            Stages stages) {
        String label = trainPlan.requireLabel().name();
        Classes classes = target.classes();
        if (classes != null && trainPlan.testSnapshot() != null) {
            Stream<List<Scan>> tests = shares.stream().map(share -> List.of(requireNonNull(share.test())));
            ValueCounts found = count(stages, allocation, tests, List.of(label), Target.MAX_CLASSES)
                    .get(label);
            Target.checkKnown(requireNonNull(found), classes.names(), "the test dataset", "the training dataset");
        }
    }

    private static Map<String, ValueCounts> count(
            Stages stages, WorkerAllocation allocation, Stream<List<Scan>> scans, List<String> columns, int limit) {
        return columns.isEmpty() || limit == 0
                ? Map.of()
                : ValueCounting.total(
                        stages,
                        scans.map(own -> new CountTask.Input(own, columns, limit, allocation.device()))
                                .toList());
    }

    public TrainingSetup setup() {
        return new TrainingSetup(
                features,
                target.params(),
                trainPlan.rounds(),
                trainPlan.earlyStoppingRounds(),
                device,
                target.label().lanes(),
                target.classWeights());
    }

    /** What the request asks of the finished model. */
    public OutputSpec outputs() {
        TrainRequest request = trainPlan.request();
        return new OutputSpec(
                target.label().columns(),
                target.classes(),
                request.calibrates(),
                request.thresholdGoal(),
                request.intervals() == null ? null : request.intervals().coverage(),
                List.of());
    }

    /**
     * What each of so many workers prepares.
     *
     * @param heldOutFolder where the held-out rows go if the job saves them, or null to write none
     */
    public List<WorkerRows.Input> rows(
            TrainingSetup setup,
            OutputSpec outputs,
            int workers,
            @Nullable Location heldOutFolder,
            Location workFolder) {
        return shares(trainPlan, pipeline, planner, workers).stream()
                .map(share -> new WorkerRows.Input(
                        share,
                        setup,
                        target.label(),
                        outputs,
                        trainPlan.parent(),
                        requireNonNullElse(trainPlan.request().onMissingLabel(), TrainRequest.OnMissingLabel.FAIL),
                        trainPlan.heldOutDataset() == null ? null : heldOutFolder,
                        workFolder))
                .toList();
    }

    private static List<TrainingScans> shares(
            TrainPlan trainPlan, FittedPipeline pipeline, SplitPlanner planner, int workers) {
        List<Scan> train = scans(trainPlan.snapshot(), trainPlan.holdout(), pipeline, planner, workers);
        List<Scan> validation = scans(trainPlan.validationSnapshot(), new Holdout.All(), pipeline, planner, workers);
        List<Scan> test = scans(trainPlan.testSnapshot(), new Holdout.All(), pipeline, planner, workers);
        return IntStream.range(0, workers)
                .mapToObj(rank -> new TrainingScans(
                        train.get(rank),
                        validation.isEmpty() ? null : validation.get(rank),
                        test.isEmpty() ? null : test.get(rank)))
                .toList();
    }

    private static List<Scan> scans(
            @Nullable Snapshot snapshot, Holdout holdout, FittedPipeline pipeline, SplitPlanner planner, int workers) {
        return snapshot == null
                ? List.of()
                : planner.shares(snapshot, workers).stream()
                        .map(splits -> new Scan(snapshot, splits, pipeline.steps(), holdout, pipeline.archives()))
                        .toList();
    }

    /** The rows that the continued version was trained on, if there is one, and then this job's own. */
    private static List<TrainedRows> lineage(TrainPlan trainPlan, Storage storage) {
        List<TrainedRows> all = new ArrayList<>();
        Snapshot snapshot = trainPlan.snapshot();
        if (trainPlan.parent() != null) {
            all.addAll(TrainedRows.of(
                    ModelBundle.readManifest(storage, trainPlan.parent().bundle()), snapshot));
        }
        boolean sampled = snapshot.files().size() <= TrainedRows.MAX_SAMPLED_FILES;
        all.add(new TrainedRows(
                trainPlan.request().dataset(),
                snapshot.files().getFirst().file().location().isStored(),
                trainPlan.holdout(),
                snapshot.files().stream()
                        .map(DataFile::file)
                        .map(file -> TrainedRows.FileMark.of(
                                file, sampled ? TrainedRows.content(storage, file, file.bytes()) : null))
                        .toList()));
        return all;
    }
}
