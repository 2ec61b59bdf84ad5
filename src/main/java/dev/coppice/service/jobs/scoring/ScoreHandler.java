package dev.coppice.service.jobs.scoring;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelInputs;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.scoring.Explain;
import dev.coppice.messages.scoring.ScorePlan;
import dev.coppice.messages.scoring.ScoreRequest;
import dev.coppice.messages.scoring.ScoreResult;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.JobHandler;
import dev.coppice.service.jobs.OutputFolders;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.serving.StoredModel;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code score} jobs. The version is pinned at submission; the dataset and the job's end are committed together. */
@Singleton
final class ScoreHandler implements JobHandler<ScoreRequest> {
    private final Database database;

    private final OutputFolders folders;

    ScoreHandler(Database database, OutputFolders folders) {
        this.database = database;

        this.folders = folders;
    }

    @Override
    public Optional<String> model(ScoreRequest request) {
        return Optional.of(request.model());
    }

    @Override
    public void check(ScoreRequest request, PinnedInputs pinned) {
        plan(request, pinned);
        folders.check(request.output(), request);
    }

    @Override
    public void run(ScoreRequest request, JobAttempt attempt) {
        ModelVersion version = attempt.pinned().model().orElseThrow().version();
        ScorePlan scorePlan = plan(request, attempt.pinned());
        try (OutputFolders.Folder folder = folders.open(request.output(), attempt)) {
            ScorePlan.Done done = attempt.ask(new DriverRequest.Score(scorePlan, folder.location()));
            Snapshot output = folder.finish(done.output());
            var _ = database.atomically(() -> {
                folder.register(output);
                attempt.succeed(new ScoreResult(
                        version.model(),
                        version.version(),
                        request.output().dataset(),
                        done.rows(),
                        done.output().files().size(),
                        done.report().badRows(),
                        done.report().textRowsIfAny(),
                        done.metrics(),
                        done.device(),
                        done.workers(),
                        new ScoreResult.Seconds(attempt.seconds()),
                        done.warnings()));
                return done;
            });
        }
    }

    private static ScorePlan plan(ScoreRequest request, PinnedInputs pinned) {
        StoredModel stored = pinned.model().orElseThrow();
        Snapshot snapshot = pinned.dataset(request.dataset());
        Plan rows = Plan.compile(snapshot.schema(), List.of(), new Holdout.None());
        Model model = stored.model();
        List<Column> keep =
                request.keep() == null || request.keep().isEmpty() ? List.of() : rows.match(request.keep(), "keep");
        Explain explain = requireNonNullElse(request.explain(), new Explain.None());
        ColumnChecks.check(model, keep, explain);
        if (request.label() != null && model.centres().isPresent()) {
            throw invalidRequest(
                    "Cannot measure a k-means model against 'label'. Name that column in 'keep' to compare it with the clusters.");
        }
        ModelInputs.Binding bound = model.inputs().bind(snapshot, null);
        Plan reread = Plan.compile(bound.snapshot().schema(), List.of(), new Holdout.None());
        Recipe recipe = recipe(request, model.manifest(), bound.recipe(), reread);
        var _ = bound.snapshot()
                .select(Stream.concat(
                                Program.of(reread.example(recipe)).inputs().names().stream(),
                                keep.stream().map(Column::name))
                        .distinct()
                        .toList());
        return new ScorePlan(
                bound.snapshot(),
                stored.version().bundle(),
                recipe,
                keep.stream().map(Column::name).toList(),
                explain,
                request.output(),
                requireNonNullElse(request.device(), Device.AUTO),
                requireNonNullElse(request.workers(), 1));
    }

    private static Recipe recipe(ScoreRequest request, Manifest manifest, Recipe bare, Plan rows) {
        rows.example(bare);
        Provenance.Training training = manifest.provenance().training();
        StoredRequest trained = training == null ? null : training.request();
        if (trained != null && trained.field("group", String.class) != null) {
            Checks.that(
                    request.label() == null,
                    "Cannot measure a ranker against 'label': a score job does not bring a group's rows together. Give the training job a 'test' dataset.");
            return bare;
        }
        String label = request.label();
        Checks.that(
                label == null || manifest.labels().size() < 2,
                "Cannot measure a model of several labels against one 'label'. Leave it out, to use its own.");
        List<String> labels = label == null ? manifest.labels() : List.of(label);
        if (labels.isEmpty()) {
            return bare;
        }
        // A label that the model has never seen comes straight from the dataset.
        List<Column> columns = new ArrayList<>(bare.columns().columns());
        if (label != null && manifest.columns().find(label).isEmpty()) {
            rows.output().find(label).ifPresent(columns::add);
        }
        Classes classes = manifest.classes();
        Recipe labelled = new Recipe(
                new Schema(columns),
                manifest.rename(),
                manifest.steps(),
                manifest.features(),
                new Label(labels, classes == null ? null : classes.byCode(), Map.of())
                        .with(
                                SideColumn.UPPER_BOUND,
                                trained == null ? null : trained.field("labelUpperBound", String.class)),
                bare.rules());
        try {
            rows.example(labelled);
            return labelled;
        } catch (CoppiceException e) {
            if (request.label() == null && e.code() == ErrorCode.UNKNOWN_COLUMN) {
                return bare;
            }
            throw e;
        }
    }
}
