package dev.coppice.service.jobs.transform;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.keyed.TargetEncodeStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.PipelinePlan;
import dev.coppice.messages.transform.TransformPlan;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.messages.transform.TransformResult;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.jobs.AbsentColumns;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.JobHandler;
import dev.coppice.service.jobs.OutputFolders;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.jobs.SavedPipelines;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;

/** {@code transform} jobs. The dataset, the saved pipeline and the job's end are committed together. */
@Singleton
final class TransformHandler implements JobHandler<TransformRequest> {
    private final Database database;
    private final SavedPipelines pipelines;
    private final OutputFolders folders;

    TransformHandler(Database database, SavedPipelines pipelines, OutputFolders folders) {
        this.database = database;
        this.pipelines = pipelines;
        this.folders = folders;
    }

    @Override
    public void check(TransformRequest request, PinnedInputs pinned) {
        List<Step> steps = pipelines.check(request, pinned.inputs());
        TargetEncodeStep.requireLabels(requireNonNullElse(request.steps(), List.of()));
        Snapshot source = pinned.dataset(request.dataset());
        AbsentColumns.check(
                source,
                Plan.compile(source.schema(), Segment.of(steps).getFirst().steps(), new Holdout.None()),
                null);
        JobOutput output = request.output();
        if (output == null) {
            return;
        }
        Function<String, Schema> schemas = dataset -> pinned.dataset(dataset).schema();
        for (Column column :
                Segment.output(schemas.apply(request.dataset()), steps, schemas).columns()) {
            if (column.type() == ColumnType.UNSUPPORTED) {
                throw invalidRequest(
                        "Cannot write the column '%s': its type is not supported. Drop it, or register it as a string with 'types'."
                                .formatted(column.name()));
            }
        }
        if (output.wantsFileForFile() && steps.stream().anyMatch(Step.WholeTable.class::isInstance)) {
            throw invalidRequest(
                    "'output.perFile' cannot follow a whole-table step, which mixes the rows of all files. Leave it out.");
        }
        folders.check(output, request);
    }

    @Override
    public void run(TransformRequest request, JobAttempt attempt) {
        PipelinePlan pipeline = pipelines.begin(request, attempt);
        try (OutputFolders.Folder folder = request.output() == null ? null : folders.open(request.output(), attempt)) {
            TransformPlan.Done done = attempt.ask(new DriverRequest.Transform(new TransformPlan(
                    request, attempt.pinned().inputs(), pipeline, folder == null ? null : folder.location())));
            Snapshot output = folder == null ? null : folder.finish(requireNonNull(done.output()));
            var _ = database.atomically(() -> {
                if (folder != null) {
                    folder.register(requireNonNull(output));
                }
                TransformResult result =
                        done.result().committed(pipelines.commit(request, attempt, done.saved()), attempt.seconds());
                attempt.succeed(result);
                return result;
            });
        }
    }
}
