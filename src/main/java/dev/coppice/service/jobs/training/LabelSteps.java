package dev.coppice.service.jobs.training;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.keyed.TargetEncodeStep;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.OutOfFold;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.training.TrainRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A training job's steps, settled so that none can carry a row's label into that row's features.
 *
 * @param fitsOnLabel whether the job is to fit any of them out of fold
 */
record LabelSteps(List<Step> steps, boolean fitsOnLabel, List<String> warnings) {
    /**
     * @param schema the training dataset's
     * @param classifies whether the parameters ask for more than two classes
     * @param datasets those that the job trains or measures on
     */
    static LabelSteps of(
            List<Step> given, TrainRequest request, Schema schema, boolean classifies, List<Snapshot> datasets) {
        String label = request.labelUpperBound() == null ? request.label() : null;
        List<Step> steps = new ArrayList<>(given);
        steps.replaceAll(step -> step instanceof Step.TargetEncode encode ? encode.orFor(label, classifies) : step);
        TargetEncodeStep.requireLabels(steps);
        Plan plan = Plan.compile(schema, steps, new Holdout.None());
        Set<String> labelSources = Stream.concat(
                        request.labelNames().stream(), Stream.ofNullable(request.labelUpperBound()))
                .filter(plan.scope()::has)
                .flatMap(name -> plan.sources(name).stream())
                .collect(Collectors.toSet());
        List<String> warnings = new ArrayList<>();
        boolean fits = false;
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            Step how = step instanceof Step.Fitted fitted ? fitted.step() : step;
            if (!(how instanceof Step.TargetEncode
                    || (how instanceof Step.GroupStats stats
                            && (stats.outOfFold() != null
                                    || !Collections.disjoint(plan.summarizedSources(i), labelSources))))) {
                continue;
            }
            String place = StepCompiler.place(step, i);
            if (step instanceof Step.Fitted fitted
                    && tables(fitted).noneMatch(table -> table.stage() == KeyedTable.Stage.PENDING)) {
                if (!wasFittedOn(fitted, datasets)) {
                    warnings.add(
                            "%s keeps what it learnt of the labels of other files. If these hold some of the same rows, it gives their labels away."
                                    .formatted(place));
                    continue;
                }
                warnings.add(
                        "%s had learnt from the labels in these files, so it was fitted anew on this job's training rows."
                                .formatted(place));
            }
            steps.set(i, outOfFold(step));
            fits = true;
        }
        return new LabelSteps(List.copyOf(steps), fits, warnings);
    }

    /** The step as it is to be fitted. One that had a column for each class keeps those names for the steps after it. */
    private static Step outOfFold(Step step) {
        return switch (step) {
            case Step.GroupStats stats -> stats.orWith(OutOfFold.DEFAULT);
            case Step.Fitted fitted when fitted.step() instanceof Step.GroupStats stats -> outOfFold(stats);
            case Step.Fitted fitted -> {
                Map<String, Statistic> pending = new LinkedHashMap<>(fitted.columns());
                pending.replaceAll((_, table) -> ((KeyedTable) table).at(KeyedTable.Stage.PENDING));
                yield new Step.Fitted(fitted.step(), pending);
            }
            default -> step;
        };
    }

    private static boolean wasFittedOn(Step.Fitted step, List<Snapshot> datasets) {
        Set<Long> marks =
                tables(step).flatMap(table -> table.fittedOn().stream()).collect(Collectors.toSet());
        return datasets.stream().flatMapToLong(Snapshot::fileMarks).anyMatch(marks::contains);
    }

    private static Stream<KeyedTable> tables(Step.Fitted step) {
        return step.columns().values().stream().map(KeyedTable.class::cast);
    }
}
