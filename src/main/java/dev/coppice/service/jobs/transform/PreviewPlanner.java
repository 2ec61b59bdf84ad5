package dev.coppice.service.jobs.transform;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.keyed.TargetEncodeStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.preview.PreviewRequest;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.PipelineCatalog;
import dev.coppice.service.catalog.PipelineVersion;
import dev.coppice.service.jobs.AbsentColumns;
import dev.coppice.service.jobs.SavedPipelines;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks the steps of a preview as those of a {@code transform} job are checked. It pins nothing. */
@Singleton
public final class PreviewPlanner {
    private final DatasetCatalog datasets;
    private final PipelineCatalog catalog;
    private final SavedPipelines pipelines;

    PreviewPlanner(DatasetCatalog datasets, PipelineCatalog catalog, SavedPipelines pipelines) {
        this.datasets = datasets;
        this.catalog = catalog;
        this.pipelines = pipelines;
    }

    public DriverRequest.PreviewSteps plan(String dataset, PreviewRequest preview) {
        Snapshot source = datasets.get(dataset).snapshot();
        List<Step> own = requireNonNullElse(preview.steps(), List.of());
        Map<String, Snapshot> inputs = new HashMap<>(Map.of(dataset, source));
        for (int i = 0; i < own.size(); i++) {
            String place = StepCompiler.place(own.get(i), i);
            PreviewRequest.datasetsOf(own.get(i))
                    .forEach(name -> inputs.computeIfAbsent(name, _ -> other(name, place)));
        }
        PipelineVersion saved = saved(preview.pipeline());
        JobOutput output = new JobOutput("preview", null, null, null, null, null);
        TransformRequest request = new TransformRequest(
                "transform",
                dataset,
                saved == null ? null : saved.reference(),
                own,
                null,
                output,
                null,
                null,
                null,
                null);
        List<Step> steps = pipelines.check(request, inputs);
        TargetEncodeStep.requireLabels(own);
        AbsentColumns.check(
                source,
                Plan.compile(source.schema(), Segment.of(steps).getFirst().steps(), new Holdout.None()),
                null);
        Schema columns = Segment.output(
                source.schema(), steps, name -> requireNonNull(inputs.get(name)).schema());
        List<String> unsupported = columns.columns().stream()
                .filter(column -> column.type() == ColumnType.UNSUPPORTED)
                .map(Column::name)
                .toList();
        if (unsupported.size() == columns.size()) {
            throw invalidRequest("No column that is left has a supported type. Register one as a string with 'types'.");
        }
        return new DriverRequest.PreviewSteps(
                request,
                inputs,
                new FittedPipeline(
                        steps,
                        saved == null ? List.of() : List.of(saved.pipeline().archive())),
                steps.size() - own.size(),
                unsupported,
                preview.rows());
    }

    private Snapshot other(String name, String place) {
        try {
            return datasets.get(name).snapshot();
        } catch (CoppiceException e) {
            throw ofRequest(e, "Cannot read " + place + (place.endsWith("union") ? ".datasets: " : ".dataset: "));
        }
    }

    private @Nullable PipelineVersion saved(@Nullable String reference) {
        try {
            return reference == null ? null : catalog.get(reference);
        } catch (CoppiceException e) {
            throw ofRequest(e, "");
        }
    }

    /** The route exists; it is the request that is wrong. */
    private static CoppiceException ofRequest(CoppiceException failure, String prefix) {
        return failure.code() == ErrorCode.NOT_FOUND ? invalidRequest(prefix + failure.getMessage()) : failure;
    }
}
