package dev.coppice.executor.scoring;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.transform.OutputShare;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Scores;
import dev.coppice.messages.scoring.Explain;
import dev.coppice.messages.scoring.ScorePlan;
import java.util.List;

/** One worker's part in a {@code score} job: it loads the model once, and writes its share of the rows with their predictions. */
public record ScoreTask() implements Task<ScoreTask.Input, ScoreTask.Output> {
    public record Input(ScorePlan scorePlan, OutputShare share, Device device) {}

    public record Output(OutputShare.Done done, Scores.Sums sums) {}

    @Override
    public Output run(Input input, TaskContext context) {
        ScorePlan scorePlan = input.scorePlan();
        Scan scan = new Scan(
                scorePlan.snapshot(),
                input.share().splits(),
                List.of(),
                new Holdout.None(),
                List.of(scorePlan.bundle()));
        Model model = new Model(ModelBundle.read(context.storage(), scorePlan.bundle()));
        Measure measure = Measure.usual(model);
        try (FrameExecutor executor = context.executor(input.device());
                ModelScorer scorer = new ModelScorer(model, scorePlan.recipe(), measure, input.device())) {
            Scorer written = scorePlan.explain() instanceof Explain.None
                    ? scorer
                    : new ExplainingScorer(scorer, model, scorePlan.explain(), input.device(), context::throwIfStopped);
            return new Output(input.share().write(executor, scan, scorePlan.keep(), written, context), scorer.sums());
        }
    }
}
