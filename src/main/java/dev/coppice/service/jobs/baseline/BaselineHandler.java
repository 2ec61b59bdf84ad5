package dev.coppice.service.jobs.baseline;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.ModelInputs;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.baseline.BaselinePlan;
import dev.coppice.messages.baseline.BaselineRequest;
import dev.coppice.messages.baseline.BaselineResult;
import dev.coppice.messages.scoring.ScoreResult;
import dev.coppice.service.catalog.BaselineCatalog;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.DatasetBaseline;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.JobHandler;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.serving.Baselines;
import dev.coppice.service.serving.StoredModel;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** {@code baseline} jobs. The version is pinned at submission; its baseline and the job's end are committed together. */
@Singleton
final class BaselineHandler implements JobHandler<BaselineRequest> {
    private final Database database;
    private final BaselineCatalog catalog;
    private final Baselines baselines;

    BaselineHandler(Database database, BaselineCatalog catalog, Baselines baselines) {
        this.database = database;
        this.catalog = catalog;
        this.baselines = baselines;
    }

    @Override
    public Optional<String> model(BaselineRequest request) {
        return Optional.of(request.model());
    }

    @Override
    public void check(BaselineRequest request, PinnedInputs pinned) {
        var _ = plan(request, pinned);
    }

    @Override
    public void run(BaselineRequest request, JobAttempt attempt) {
        ModelVersion version = attempt.pinned().model().orElseThrow().version();
        BaselinePlan.Done done = attempt.ask(new DriverRequest.TakeBaseline(plan(request, attempt.pinned())));
        var _ = database.atomically(() -> {
            catalog.put(version, new DatasetBaseline(attempt.job().id(), request.dataset(), done.baseline()));
            attempt.succeed(new BaselineResult(
                    version.model(),
                    version.version(),
                    request.dataset(),
                    done.sampledRows(),
                    done.report().badRows(),
                    done.device(),
                    done.workers(),
                    new ScoreResult.Seconds(attempt.seconds()),
                    done.warnings()));
            return done;
        });
        baselines.follow();
    }

    private static BaselinePlan plan(BaselineRequest request, PinnedInputs pinned) {
        StoredModel stored = pinned.model().orElseThrow();
        ModelInputs.Binding bound = stored.model().inputs().bind(pinned.dataset(request.dataset()), null);
        Plan rows = Plan.compile(bound.snapshot().schema(), List.of(), new Holdout.None());
        var _ = bound.snapshot()
                .select(Program.of(rows.example(bound.recipe())).inputs().names());
        return new BaselinePlan(
                bound.snapshot(),
                stored.version().bundle(),
                bound.recipe(),
                requireNonNullElse(request.device(), Device.AUTO),
                requireNonNullElse(request.workers(), 1));
    }
}
