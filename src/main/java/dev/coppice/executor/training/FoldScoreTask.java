package dev.coppice.executor.training;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.scoring.ModelScorer;
import dev.coppice.executor.transform.OutputShare;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.xgboost.Measure;
import java.util.List;
import java.util.Map;

/** Writes a worker's share of the rows that one fold held out, with the predictions of that fold's model. */
public record FoldScoreTask() implements Task<FoldScoreTask.Input, OutputShare.Done> {
    /** {@code fold} is counted from 1. */
    public record Input(
            Snapshot snapshot, OutputShare share, Holdout holdout, int fold, Location bundle, Device device) {}

    @Override
    public OutputShare.Done run(Input input, TaskContext context) {
        Model model = new Model(ModelBundle.read(context.storage(), input.bundle()));
        Manifest manifest = model.manifest();
        Scan scan = new Scan(
                input.snapshot(),
                input.share().splits(),
                List.of(new Step.Derive(Map.of(Validation.FOLD_COLUMN, Integer.toString(input.fold())))),
                new Holdout.Only(input.holdout(), manifest.steps()),
                List.of(input.bundle()));
        List<String> columns = scan.compile().output().columns().stream()
                .filter(column -> column.type() != ColumnType.UNSUPPORTED)
                .map(Column::name)
                .toList();
        Recipe recipe = new Recipe(manifest.columns(), Map.of(), manifest.steps(), manifest.features(), null, Map.of());
        try (FrameExecutor executor = context.executor(input.device());
                ModelScorer scorer = new ModelScorer(model, recipe, Measure.usual(model), input.device())) {
            return input.share().write(executor, scan, columns, scorer, context);
        }
    }
}
